// The module that other pages use. teralife.d.ts documents it.
import { launch } from "./host.js";

/** @type {(keyof import("./teralife.d.ts").Options)[]} */
const OPTIONS = ["surface", "size", "rule", "soup", "seed", "pattern", "rle", "generation", "x", "y", "zoom", "autoplay", "engine"];

/** @param {import("./teralife.d.ts").Options} options */
function linkOf(options) {
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null);
  const unknown = given.find(([key]) => !OPTIONS.some((option) => option === key));
  if (unknown) throw new TypeError(`mount has no option ${JSON.stringify(unknown[0])}: it takes ${OPTIONS.join(", ")}`);
  return `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** @type {typeof import("./teralife.d.ts").mount} */
export function mount(canvas, options = {}) {
  return launch(canvas, () => linkOf(options), false);
}
