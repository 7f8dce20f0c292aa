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
const BROWSER_KEYS = /^(F5|F11|F12)$/;

/**
 * Returns the key's name. If the layout types another alphabet, this is the Latin letter on the same key.
 * @param {KeyboardEvent} event
 */
const nameOf = ({ key, code }) => (/^[ -~]+$/.test(key) ? key : (/^Key(.)$/.exec(code)?.[1] ?? key));

/**
 * @param {HTMLCanvasElement} canvas
 * @param {boolean} ownsPage Whether the app has the focus whenever its page does.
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
  // Inside an iframe, our own page behaves like an embedded app, and must first get the focus.
  const pageHasFocus = () => window.top === window || document.hasFocus();
  const hasFocus = () => (ownsPage ? pageHasFocus() : canvas.matches(":focus") || field.matches(":focus"));

  // While the app lacks the focus, touches scroll and zoom the page. The browser reads `touch-action` before a touch
  // begins, so it is updated whenever the focus moves.
  const { touchAction } = canvas.style;
  const updateTouchAction = () => (canvas.style.touchAction = hasFocus() ? "none" : "manipulation");
  updateTouchAction();
  for (const target of [window, canvas, field]) {
    for (const type of ["focus", "blur"]) target.addEventListener(type, updateTouchAction, options);
  }
  signal.addEventListener("abort", () => (canvas.style.touchAction = touchAction));
  /** @type {PointerEvent | undefined} The last press on the canvas, which goes on to reach the document. */
  let press;
  /** @param {PointerEvent} event */
  const blurIfElsewhere = (event) => {
    // A swipe elsewhere does not move the focus, and on iOS neither does a tap on plain text.
    if (event.pointerType === "mouse" || event === press) return;
    canvas.blur();
    field.blur();
  };
  document.addEventListener("pointerdown", blurIfElsewhere, { signal });

  /** @param {MouseEvent} event */
  const positionOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left - canvas.clientLeft, y: event.clientY - top - canvas.clientTop };
  };
  // When several buttons are held, the browser reports only the first press and the last release.
  let button = 0;
  let wasTouched = false;
  /** @param {PointerEvent} event */
  const forward = (event) => {
    const phase = TOUCH_PHASES.indexOf(event.type);
    const isTouch = event.pointerType === "touch";
    if (isTouch) app.send({ type: "touch", id: event.pointerId, phase, ...positionOf(event) });
    if (!event.isPrimary) return;
    const moves = phase === 1 ? (event.getCoalescedEvents?.() ?? []) : [];
    for (const move of phase === 3 ? [] : [...moves, event]) app.send({ type: "move", ...positionOf(move) });
    if (phase === 0) button = event.button;
    if (phase !== 1) app.send({ type: "button", button, down: phase === 0, ...positionOf(event) });
    if (isTouch && phase > 1) app.send({ type: "leave" });
    wasTouched = isTouch;
  };
  /** @param {boolean} hadFocus */
  const takeFocus = (hadFocus) => {
    if (!hadFocus) app.send({ type: "focus" });
    canvas.focus({ preventScroll: true });
    updateTouchAction();
  };
  /**
   * The down and up events of a touch that may scroll the page. The app gets them only if the touch proves to be a tap.
   * @type {PointerEvent[] | undefined}
   */
  let pendingTap;
  /** @param {PointerEvent} event */
  const onPointer = (event) => {
    const isDown = event.type === "pointerdown";
    const canScroll = event.pointerType !== "mouse";
    if (isDown) {
      press = event;
      pendingTap = canScroll && canvas.style.touchAction !== "none" ? [] : undefined;
    }
    if (pendingTap && canScroll) {
      if (isDown || event.type === "pointerup") pendingTap.push(event);
      return;
    }
    if (isDown) {
      takeFocus(hasFocus());
      canvas.setPointerCapture(event.pointerId);
    }
    forward(event);
  };
  for (const type of TOUCH_PHASES) canvas.addEventListener(type, (event) => onPointer(/** @type {PointerEvent} */ (event)), options);
  // Only a tap ends in a click event, and a page may open the on-screen keyboard only during that event.
  const click = () => {
    if (pendingTap?.length === 2) {
      takeFocus(false);
      pendingTap.forEach(forward);
      pendingTap = undefined;
    }
    if (!wasTouched) return;
    app.takeInput();
    if (app.isTyping()) field.focus({ preventScroll: true });
  };
  canvas.addEventListener("click", click, options);
  canvas.addEventListener("pointerleave", () => app.send({ type: "leave" }), options);
  canvas.addEventListener("contextmenu", (event) => event.preventDefault(), options);
  window.addEventListener("blur", () => app.send({ type: "blur" }), options);

  /** @param {WheelEvent} event */
  const wheel = (event) => {
    if (!hasFocus()) return;
    event.preventDefault();
    const pixels = [1, 33, 100][event.deltaMode] ?? 1;
    app.send({ type: "move", ...positionOf(event) });
    // A trackpad's pinch comes as the wheel with Ctrl.
    if (event.ctrlKey) app.send({ type: "zoom", factor: Math.exp(-Math.max(-50, Math.min(50, event.deltaY * pixels)) / 100) });
    else app.send({ type: "wheel", x: -event.deltaX * pixels, y: -event.deltaY * pixels });
  };
  canvas.addEventListener("wheel", wheel, options);

  /** @param {KeyboardEvent} event */
  const key = (event) => {
    const ctrl = event.ctrlKey || event.metaKey;
    const name = nameOf(event);
    // Ctrl+V is left to the browser, because the paste event that follows needs no permission.
    if (!hasFocus() || BROWSER_KEYS.test(event.key) || (ctrl && name.toLowerCase() === "v")) return;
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
