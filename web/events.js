// Listens to the mouse, fingers and keys, and passes them on in the form that
// src/platform/web/input.rs reads.

/**
 * @typedef {{type: string} & Record<string, string | number | boolean>} Input
 * @typedef {object} Receiver
 * @property {(input: Input) => boolean} send Returns whether the app uses that key.
 * @property {() => void} takeInput Has the app act now on what it has been sent.
 * @property {() => boolean} isTyping
 * @property {(text: string) => void} paste
 * @property {(file: File) => void} open
 */

const TOUCH_PHASES = ["pointerdown", "pointermove", "pointerup", "pointercancel"];
const BROWSERS_OWN = /^(F5|F11|F12)$/;

/**
 * The key's name. Under a layout for another alphabet, that is the Latin letter in the same place.
 * @param {KeyboardEvent} event
 */
const nameOf = ({ key, code }) => (/^[ -~]+$/.test(key) ? key : (/^Key(.)$/.exec(code)?.[1] ?? key));

/**
 * @param {HTMLCanvasElement} canvas
 * @param {boolean} ownsPage Whether to take the keys and the wheel even without the focus.
 * @param {Receiver} app
 * @param {AbortSignal} signal Ends the listening.
 */
export function listen(canvas, ownsPage, app, signal) {
  const options = { signal, passive: false };
  // A phone shows its keyboard only for a real text field.
  const field = document.createElement("input");
  Object.assign(field, { tabIndex: -1, autocapitalize: "off", ariaHidden: "true" });
  field.style.cssText = "position:fixed;top:0;left:0;width:1px;height:1px;opacity:0;pointer-events:none;font-size:16px";
  canvas.after(field);
  signal.addEventListener("abort", () => field.remove());
  canvas.tabIndex = 0;
  canvas.style.touchAction = "none";
  const hasFocus = () => ownsPage || canvas.matches(":focus") || field.matches(":focus");

  /** @param {MouseEvent} event */
  const place = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left - canvas.clientLeft, y: event.clientY - top - canvas.clientTop };
  };
  // Of several buttons, only the first to go down and the last to come up make an event.
  let button = 0;
  let wasTouched = false;
  /** @param {PointerEvent} event */
  const point = (event) => {
    const phase = TOUCH_PHASES.indexOf(event.type);
    const isTouch = event.pointerType === "touch";
    if (phase === 0) {
      if (!hasFocus()) app.send({ type: "focus" });
      canvas.focus({ preventScroll: true });
      canvas.setPointerCapture(event.pointerId);
    }
    if (isTouch) app.send({ type: "touch", id: event.pointerId, phase, ...place(event) });
    if (!event.isPrimary) return;
    const moves = phase === 1 ? (event.getCoalescedEvents?.() ?? []) : [];
    for (const move of phase === 3 ? [] : [...moves, event]) app.send({ type: "move", ...place(move) });
    if (phase === 0) button = event.button;
    if (phase !== 1) app.send({ type: "button", button, down: phase === 0, ...place(event) });
    if (isTouch && phase > 1) app.send({ type: "leave" });
    wasTouched = isTouch;
  };
  for (const type of TOUCH_PHASES) canvas.addEventListener(type, (event) => point(/** @type {PointerEvent} */ (event)), options);
  // Only a tap ends in a click, and only during one may a page raise the keyboard.
  const raiseKeyboard = () => {
    app.takeInput();
    if (app.isTyping()) field.focus({ preventScroll: true });
  };
  canvas.addEventListener("click", () => wasTouched && raiseKeyboard(), options);
  canvas.addEventListener("pointerleave", () => app.send({ type: "leave" }), options);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  window.addEventListener("blur", () => app.send({ type: "blur" }), options);

  /** @param {WheelEvent} event */
  const wheel = (event) => {
    if (!hasFocus()) return;
    event.preventDefault();
    const pixels = [1, 33, 100][event.deltaMode] ?? 1;
    app.send({ type: "move", ...place(event) });
    // A trackpad's pinch comes as the wheel with Ctrl.
    if (event.ctrlKey) app.send({ type: "zoom", factor: Math.exp(-Math.max(-50, Math.min(50, event.deltaY * pixels)) / 100) });
    else app.send({ type: "wheel", x: -event.deltaX * pixels, y: -event.deltaY * pixels });
  };
  canvas.addEventListener("wheel", wheel, options);

  /** @param {KeyboardEvent} event */
  const key = (event) => {
    const ctrl = event.ctrlKey || event.metaKey;
    const name = nameOf(event);
    // Pasting comes as an event of its own, which needs no permission.
    if (!hasFocus() || BROWSERS_OWN.test(event.key) || (ctrl && name.toLowerCase() === "v")) return;
    const { key, repeat, shiftKey: shift, altKey: alt } = event;
    const isOurs = app.send({ type: "key", key, name, down: event.type === "keydown", repeat, ctrl, shift, alt });
    if (isOurs || (app.isTyping() && !ctrl && key.length === 1)) event.preventDefault();
  };
  window.addEventListener("keydown", key, options);
  window.addEventListener("keyup", key, options);
  const typed = () => {
    app.send({ type: "text", text: field.value });
    field.value = "";
  };
  field.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || typed(), options);
  field.addEventListener("compositionend", typed, options);

  /**
   * @param {Event} event
   * @param {DataTransfer | null} data
   */
  const receive = (event, data) => {
    event.preventDefault();
    if (data?.files[0]) app.open(data.files[0]);
    else app.paste(data?.getData("text/plain") ?? "");
  };
  document.addEventListener("paste", (event) => hasFocus() && receive(event, event.clipboardData), options);
  canvas.addEventListener("dragover", (event) => event.preventDefault(), options);
  canvas.addEventListener("drop", (event) => receive(event, event.dataTransfer), options);
}
