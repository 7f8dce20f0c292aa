// Fetches and compiles the app, and finds out what this browser offers.
import init from "./engine.js";
import { scriptInMemory } from "./workers.js";

/**
 * Everything that the app needs from the network.
 * @typedef {{module: WebAssembly.Module, workerScript: string}} Engine
 */

const RETRY = "Check the connection, and reload.";

/** Returns why WebGPU cannot be used here, or `undefined` if it can. */
export async function whyNoGpu() {
  const advice = "Leave out engine=gpu, or try a recent Chrome, Edge, Firefox or Safari with graphics acceleration turned on.";
  if (!isSecureContext) return "Browsers offer WebGPU only to secure pages. Leave out engine=gpu, or open this one over https://.";
  if (!navigator.gpu) return `The GPU engine needs WebGPU, which this browser does not have. ${advice}`;
  const adapter = await navigator.gpu.requestAdapter().catch(() => null);
  return adapter ? undefined : `The GPU engine needs WebGPU, and this browser found no GPU that it can use. ${advice}`;
}

/**
 * @param {URL} url
 * @param {(message: string, fraction: number) => void} report Is told how much has come.
 */
async function download(url, report) {
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok || !response.body) {
    throw new Error(`teralife could not be downloaded${response ? ` (${response.status})` : ""}. ${RETRY}`);
  }
  // The length of a compressed response does not tell how many bytes it will expand to.
  const length = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
  const reader = response.body.getReader();
  const next = () => reader.read().catch(() => Promise.reject(new Error(`The download of teralife was cut short. ${RETRY}`)));
  const parts = [];
  for (let part = await next(), loaded = 0; !part.done; part = await next()) {
    parts.push(part.value);
    loaded += part.value.length;
    report(`Loading teralife: ${(loaded / 1e6).toFixed(1)} MB`, loaded / (length || loaded + 2e6));
  }
  return new Blob(parts);
}

/**
 * @param {(message: string, fraction: number) => void} report
 * @returns {Promise<Engine>}
 */
async function compile(report) {
  // The browser has just imported this, so as a rule it comes from the cache.
  const bindings = await download(new URL("engine.js", import.meta.url), () => {});
  const wasm = await download(new URL("engine_bg.wasm", import.meta.url), report);
  try {
    const module = await WebAssembly.compile(await wasm.arrayBuffer());
    await init({ module_or_path: module });
    return { module, workerScript: scriptInMemory(await bindings.text()) };
  } catch (error) {
    if (!(error instanceof WebAssembly.CompileError || error instanceof WebAssembly.LinkError)) throw error;
    console.warn(error);
    throw new Error("The download of teralife is damaged, or this browser is too old to run it. Reload, or update the browser.");
  }
}

/** @type {Promise<Engine> | undefined} */
let loading;

/**
 * Loads the module once for all the canvases on a page. After a failure, the next call tries again.
 * @param {(message: string, fraction: number) => void} report
 */
export function load(report) {
  loading ??= compile(report).catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}
