// The module that other pages use. teralife.d.ts documents it.
import { launch } from "./host.js";

/** @type {typeof import("./teralife.d.ts").mount} */
export function mount(canvas, options = {}) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null);
  return launch(canvas, `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`, false);
}
