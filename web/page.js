// Starts the app on our own page, where it fills the window, follows the address bar and keeps recent drawings.
import { launch } from "./host.js";

document.querySelector("#starting")?.remove();
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
launch(canvas, () => location.search + location.hash, true).then(
  (teralife) => Object.assign(window, { teralife }),
  // The page already shows what went wrong.
  (/** @type {Error} */ error) => console.warn(error.message),
);
