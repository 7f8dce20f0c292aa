// Keeps a canvas at its size on the page while the app draws on it, and gives it back blank.

/**
 * Returns a function that has one frame drawn on the canvas.
 * @param {HTMLCanvasElement} canvas
 * @param {AbortSignal} signal Gives the canvas back.
 */
export function borrowCanvas(canvas, signal) {
  const pixels = { width: canvas.width, height: canvas.height };
  /** The page's own values of the styles that the app has set. */
  let ownStyles = { cursor: canvas.style.cursor };
  let hasContext = false;
  signal.addEventListener("abort", () => {
    // The last frame would pass for a live app. Setting the size wipes a 2D canvas, but not one with WebGPU.
    if (hasContext) canvas.getContext("webgpu")?.unconfigure();
    Object.assign(canvas, pixels);
    Object.assign(canvas.style, ownStyles);
  });

  /** @param {(width: number, height: number) => string} frame Draws so many pixels, and returns the CSS cursor. */
  return (frame) => {
    hasContext = true;
    const { clientWidth, clientHeight } = canvas;
    const { width, height } = getComputedStyle(canvas);
    const cursor = frame(Math.round(clientWidth * devicePixelRatio), Math.round(clientHeight * devicePixelRatio));
    // A canvas with no CSS size takes that of its pixels, and so would grow with every frame. That cannot be found out
    // beforehand, since the canvas may be hidden until later.
    if (canvas.clientWidth !== clientWidth) {
      ownStyles = { ...{ width: canvas.style.width, height: canvas.style.height }, ...ownStyles };
      Object.assign(canvas.style, { width, height });
    }
    canvas.style.cursor = cursor;
  };
}
