// Our own page: the app fills it, follows its address, and keeps recent drawings.
import { launch } from "./host.js";

document.querySelector("#starting")?.remove();
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
launch(canvas, () => location.search + location.hash, true).then(
  (teralife) => Object.assign(window, { teralife }),
  // The page already shows what went wrong.
  (/** @type {Error} */ error) => console.warn(error.message),
);
