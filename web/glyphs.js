// Draws the characters that the app's own fonts lack, such as Chinese or emoji, in the browser's fonts.

/** @type {CanvasRenderingContext2D | null | undefined} */
let context;

/**
 * The result is `Glyph` in src/platform/web/glyphs.rs.
 * @param {string} text One character, with any marks that belong to it.
 * @param {number} size In pixels.
 * @param {boolean} isMonospace
 */
export function drawGlyph(text, size, isMonospace) {
  context ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!context) return undefined;
  const style = { font: `${size}px ${isMonospace ? "monospace" : "sans-serif"}`, fillStyle: "white" };
  const box = Object.assign(context, style).measureText(text);
  // A margin of one pixel leaves room for the smoothed edges.
  const [left, top] = [Math.ceil(box.actualBoundingBoxLeft) + 1, Math.ceil(box.actualBoundingBoxAscent) + 1];
  const [width, height] = [left + Math.ceil(box.actualBoundingBoxRight) + 1, top + Math.ceil(box.actualBoundingBoxDescent) + 1];
  // Resizing a canvas resets its style.
  Object.assign(context.canvas, { width, height });
  Object.assign(context, style).fillText(text, left, top);
  const rgba = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
  return { rgba, width, height, left, top, advance: box.width };
}
