// What the page shows outside the canvas, always as plain text: progress, errors and text to copy.

/** @type {WeakMap<HTMLCanvasElement, () => void>} */
const hiders = new WeakMap();

/**
 * Removes any message of an earlier mount, and returns functions that show and hide a message in place of `canvas`.
 * @param {HTMLCanvasElement} canvas
 */
export function statusFor(canvas) {
  hiders.get(canvas)?.();
  const { width, height } = canvas.getBoundingClientRect();
  const box = document.createElement("div");
  const text = box.appendChild(document.createElement("p"));
  const bar = box.appendChild(document.createElement("progress"));
  const display = canvas.style.display;
  box.style.cssText = `box-sizing:border-box;width:${width}px;max-width:100%;min-height:${height}px;padding:1em;
    display:grid;place-content:center;justify-items:center;background:#0e1117;color:#ebf0f5;font:16px/1.5 sans-serif`;
  text.style.cssText = "max-width:32em;overflow-wrap:anywhere";
  const hide = () => {
    if (!hiders.delete(canvas)) return;
    box.remove();
    canvas.style.display = display;
  };
  return {
    hide,
    /**
     * @param {string} message
     * @param {number} [fraction] How much has loaded; without it, the message is an error.
     */
    show(message, fraction) {
      text.textContent = message;
      box.role = fraction === undefined ? "alert" : "status";
      bar.hidden = fraction === undefined;
      bar.value = fraction ?? 0;
      canvas.before(box);
      canvas.style.display = "none";
      hiders.set(canvas, hide);
    },
  };
}

/**
 * Shows `text`, selected, for the user to copy by hand.
 * @param {string} text
 */
export function offerText(text) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.style.cssText = `box-sizing:border-box;width:36em;max-width:92vw;border:1px solid #3a3a3a;border-radius:6px;
    background:#1b1f28;color:#ebf0f5;font:16px/1.5 sans-serif`;
  dialog.append("The browser would not let teralife copy this. Copy it from here:");
  const box = dialog.appendChild(Object.assign(document.createElement("textarea"), { value: text, readOnly: true, rows: 5 }));
  box.style.cssText = "box-sizing:border-box;width:100%;margin:0.5em 0;font-size:16px";
  const close = dialog.appendChild(Object.assign(document.createElement("button"), { textContent: "Close" }));
  close.style.cssText = "min-height:44px;padding:0 1.5em;font:inherit";
  // A dialog that is only closed keeps the focus until the next frame, and would swallow a key.
  const dismiss = () => {
    dialog.close();
    dialog.remove();
  };
  close.onclick = dismiss;
  dialog.oncancel = dismiss;
  dialog.onclose = dismiss;
  // The app, which may be listening to the whole page, must not take these.
  for (const type of ["keydown", "keyup", "paste"]) dialog.addEventListener(type, (event) => event.stopPropagation());
  dialog.showModal();
  box.select();
}
