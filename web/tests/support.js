// Serves dist/ from a sub-path with no special headers, and opens it in a real Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm", ".svg": "image/svg+xml", ".png": "image/png" };
const QUIET = "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
const WEBGPU = "--enable-unsafe-webgpu --enable-features=Vulkan --use-vulkan=swiftshader --use-angle=swiftshader";

/** Options for a visit that does not need a desktop's layout. With no real GPU, a frame's time grows with its pixels. */
export const SMALL = { viewport: { width: 500, height: 420 } };

/** Runs the native command, and parses what it prints. */
export function native(args, options = {}) {
  const command = process.env.TERALIFE ?? join(root, "target/debug/teralife");
  return JSON.parse(execFileSync(command, args.split(" "), { maxBuffer: 1 << 28, stdio: "pipe", ...options }));
}

/** While `network.isUp` is false, every request fails. */
export async function serve() {
  const network = { isUp: true };
  const server = createServer((request, response) => {
    if (!network.isUp) return request.socket.destroy();
    const name = /^\/some\/where\/([\w.-]*)(\?|$)/.exec(request.url)?.[1];
    const file = join(root, "dist", name || "index.html");
    if (name === undefined || !existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { "content-type": TYPES[extname(file)] ?? "text/plain" }).end(readFileSync(file));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { server, network, url: `http://127.0.0.1:${server.address().port}/some/where/` };
}

/** The path in the environment's `variable`, or else that of the first of `names` on PATH. */
export function findProgram(variable, names) {
  const candidates = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const path = process.env[variable] ?? candidates.find(existsSync);
  assert.ok(path, `${names[0]} is not on PATH; ${variable} may name it`);
  return path;
}

export async function openSite({ webgpu = true } = {}) {
  const { server, network, url } = await serve();
  const executablePath = findProgram("CHROMIUM", ["chromium"]);
  const browser = await chromium.launch({ executablePath, args: `${QUIET} ${webgpu ? WEBGPU : "--disable-gpu"}`.split(" ") });
  return {
    url,
    network,
    engine: webgpu ? "gpu" : "cpu",
    /** Runs `body` on a fresh page. An uncaught error, or a request to anywhere else, fails. */
    async visit(link, body, { ready = true, script, ...options } = {}) {
      const context = await browser.newContext({ viewport: { width: 900, height: 600 }, permissions: ["clipboard-read", "clipboard-write"], ...options });
      const faults = [];
      context.on("weberror", (error) => faults.push(error.error().message));
      context.on("request", (request) => request.url().startsWith(url) || request.url().startsWith("blob:") || faults.push(request.url()));
      context.setDefaultTimeout(90_000);
      try {
        const page = await context.newPage();
        if (script) await page.addInitScript(script);
        await page.goto(url + link);
        if (ready) await untilReady(page);
        await body(page);
        assert.deepEqual(faults, []);
      } finally {
        await context.close();
      }
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/**
 * Gives a `test` whose body gets a site, and runs twice: with WebGPU, and with no adapter. Software WebGPU is slow, so
 * `test.anyEngine` is for what is the same on both. It takes WebGPU only where the variable `EVERY_ENGINE` is set.
 */
export async function onBothEngines() {
  const sites = [await openSite(), await openSite({ webgpu: false })];
  after(() => Promise.all(sites.map((site) => site.close())));
  const on = (sites) => (name, body) => sites.forEach((site) => test(`${site.engine}: ${name}`, () => body(site)));
  return Object.assign(on(sites), { anyEngine: on(process.env.EVERY_ENGINE ? sites : sites.slice(1)) });
}

/** Polls `read` until `holds` is true of its result, and returns that. */
export async function until(read, holds = Boolean, seconds = 90) {
  for (const end = Date.now() + 1000 * seconds; ; await new Promise((resolve) => setTimeout(resolve, 40))) {
    const value = await read();
    if (holds(value)) return value;
    assert.ok(Date.now() < end, `gave up waiting for ${holds}; last saw ${JSON.stringify(value)}`);
  }
}

export const untilReady = (page) => until(() => page.evaluate(() => "teralife" in window));
/** @param {import("playwright-core").Page} page */
export const cells = async (page) => (await page.evaluate(() => teralife.rle())).split("\n").slice(-2).join("");
export const stats = (page) => page.evaluate(() => teralife.stats());
export const untilStats = (page, holds) => until(() => stats(page), holds);

/**
 * Waits until the app has taken all input so far, acted on it, and drawn the result.
 * @param {import("playwright-core").Page} page
 */
export const settle = (page) =>
  page.evaluate(async () => {
    // Input is taken by a frame, and its result is drawn by a later one.
    for (let round = 0; round < 2; round++) {
      for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
      await teralife.stats();
    }
  });

export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());
export const alertText = (page) => page.getByRole("alert").textContent();
export const shape = (width, height) => (bounds) => bounds?.width === width && bounds?.height === height;

/** The colours of a live cell, and of a new one where cells are coloured by age, as on a first visit. */
const ALIVE = [235, 240, 245];
export const NEWBORN = [255, 240, 150];

/** The rectangle, in CSS pixels, around the cells of this `colour` that show within `clip`. */
export async function liveBounds(page, clip, colour = ALIVE) {
  const { data, width, height } = PNG.sync.read(Buffer.from(await page.screenshot({ clip, scale: "css" })));
  const points = [];
  for (let index = 0; index < width * height; index++) {
    if (colour.every((value, channel) => data[4 * index + channel] === value)) points.push(index);
  }
  if (points.length === 0) return null;
  const [left, right] = [Math.min, Math.max].map((pick) => points.reduce((best, index) => pick(best, index % width), points[0] % width));
  const [top, bottom] = [points[0], points.at(-1)].map((index) => Math.floor(index / width));
  return { x: clip.x + left, y: clip.y + top, width: right - left + 1, height: bottom - top + 1 };
}

/**
 * Moves a finger through `points`, and lifts it. A frame follows each move, however slow this machine is.
 * @param {import("playwright-core").Page} page
 * @param {{x: number, y: number}[]} points
 * @param {{atOnce?: boolean}} options With `atOnce`, the first move follows the touch with no wait.
 */
export async function swipe(page, points, { atOnce = false } = {}) {
  const session = await page.context().newCDPSession(page);
  for (const [index, point] of [...points, undefined].entries()) {
    const type = index === 0 ? "touchStart" : point ? "touchMove" : "touchEnd";
    await session.send("Input.dispatchTouchEvent", { type, touchPoints: point ? [point] : [] });
    if (index > 0 || !atOnce) await settle(page);
  }
}

/** Keeps a screenshot for people to look at. */
export function keep(page, name) {
  mkdirSync(join(root, "target/screenshots"), { recursive: true });
  return page.screenshot({ path: join(root, "target/screenshots", `${name}.png`) });
}
