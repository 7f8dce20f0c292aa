// The module that other pages use. teralife.d.ts documents it.
import { launch } from "./host.js";

/**
 * Any option may be a string, as it is in a link. These are the other types that each may have.
 * @type {Record<keyof import("./teralife.d.ts").Options, string[]>}
 */
const OPTIONS = {
  surface: [],
  size: ["number", "bigint"],
  rule: [],
  soup: ["number"],
  seed: ["number", "bigint"],
  update_probability: ["number"],
  noise: ["number"],
  chance_seed: ["number", "bigint"],
  pattern: [],
  rle: [],
  generation: ["number", "bigint"],
  x: ["number", "bigint"],
  y: ["number", "bigint"],
  zoom: ["number"],
  view: [],
  autoplay: ["boolean", "number"],
  engine: [],
};

/**
 * Checks an option's type, and returns it as the text of a link's parameter. src/app/link.rs checks the value.
 * @param {string} key
 * @param {unknown} value
 */
function textOf(key, value) {
  const types = new Map(Object.entries(OPTIONS)).get(key);
  if (!types) throw new TypeError(`mount has no option ${JSON.stringify(key)}: it takes ${Object.keys(OPTIONS).join(", ")}`);
  if (typeof value !== "string" && !types.includes(typeof value)) {
    throw new TypeError(`mount's option ${key} must be a ${types[0] ?? "string"}`);
  }
  if (types.includes("bigint") && Number.isInteger(value) && !Number.isSafeInteger(value)) {
    throw new TypeError(`mount's option ${key} is too large for a number to hold exactly: give it as a string or a bigint`);
  }
  return String(value);
}

/** @param {import("./teralife.d.ts").Options} options */
function linkOf(options) {
  // A Map or a promise has no entries of its own, and would pass for no options at all.
  if (Object.prototype.toString.call(options) !== "[object Object]") {
    throw new TypeError('mount takes its options as an object, such as { pattern: "glider" }');
  }
  const given = Object.entries(options).filter(([, value]) => value !== undefined && value !== null);
  return `?${new URLSearchParams(given.map(([key, value]) => [key, textOf(key, value)]))}`;
}

/** @type {typeof import("./teralife.d.ts").mount} */
export function mount(canvas, options = {}) {
  return launch(canvas, () => linkOf(options), false);
}
