// Drives the app: polls it when it is woken, and draws when it has something new.
import { borrowCanvas } from "./canvas.js";
import { start } from "./engine.js";
import { listen } from "./events.js";
import { load, whyNoGpu } from "./loading.js";
import { servicesFor } from "./services.js";
import { statusFor } from "./status.js";
import { restoreOwnDrawing, storage } from "./storage.js";
import { workerCount, workersFor } from "./workers.js";

/** @typedef {import("./engine.js").Instance} Instance */

/** The page gives up if it loses its device or a worker more often than this in a minute. */
const MOST_LOSSES = 3;

/** @type {WeakSet<HTMLCanvasElement>} */
const inUse = new WeakSet();

/** @param {unknown} error */
function toUserError(error) {
  if (error instanceof RangeError || error instanceof WebAssembly.RuntimeError) {
    return new Error("teralife ran out of memory, or met a bug. Close other tabs, reload, and try a smaller torus.");
  }
  return error instanceof Error ? error : new Error(String(error));
}

/**
 * Describes the browser to the app. The result is `Environment` in src/platform/web/mod.rs, as JSON.
 * @param {string} link
 * @param {boolean} ownsPage
 */
async function describeEnvironment(link, ownsPage) {
  const isTouch = matchMedia("(pointer: coarse)").matches;
  // Tests use these two to cut a small torus into bands or shards. They are not part of the interface.
  const [bandRows, workers] = ["teralifeTestBandRows", "teralifeTestWorkers"].map((name) => Number(Reflect.get(window, name)) || undefined);
  return JSON.stringify({
    address: ownsPage ? location.origin + location.pathname : new URL(".", import.meta.url).href,
    link,
    whyNoGpu: await whyNoGpu(),
    isMac: /^(Mac|iP)/.test(navigator.platform),
    isTouch,
    isPhone: isTouch && Math.min(screen.width, screen.height) < 600,
    mostWorkers: workers ?? workerCount(),
    usesAllWorkers: workers !== undefined,
    bandRows,
  });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {() => string} makeLink Gives the query and fragment that name the first world, or throws.
 * @param {boolean} ownsPage
 * @returns {Promise<import("./teralife.d.ts").Teralife>}
 */
export async function launch(canvas, makeLink, ownsPage) {
  if (!(canvas instanceof HTMLCanvasElement)) throw new TypeError("mount takes a canvas element");
  if (inUse.has(canvas)) throw new Error("this canvas already has a teralife: destroy that first");
  inUse.add(canvas);
  const status = statusFor(canvas);
  const ended = new AbortController();
  const { signal } = ended;
  const drawOnCanvas = borrowCanvas(canvas, signal);
  /** @type {Instance | undefined} */
  let instance;
  /** @type {Set<(reason: Error) => void>} */
  const waiting = new Set();
  /** @param {unknown} cause */
  const fail = (cause) => {
    if (signal.aborted) return;
    const error = toUserError(cause);
    status.show(error.message);
    ended.abort(error);
  };
  signal.addEventListener("abort", () => {
    inUse.delete(canvas);
    waiting.forEach((reject) => reject(signal.reason));
    // The app may be the caller, and cannot be freed during its own call. After a panic, freeing it may throw.
    Promise.resolve().then(() => instance?.free()).catch(console.warn);
  });

  // Unlike a promise, a message lets the browser handle input between two polls.
  const channel = new MessageChannel();
  let [isWoken, isReplacingDevice, timer, frame] = [false, false, 0, 0];
  /** @type {number[]} */
  let losses = [];
  const wake = () => {
    if (!isWoken) channel.port2.postMessage(null);
    isWoken = true;
  };
  /**
   * @template T
   * @param {(app: Instance) => T} use
   */
  const guarded = (use) => {
    try {
      return instance && !signal.aborted ? use(instance) : undefined;
    } catch (error) {
      fail(error);
      return undefined;
    }
  };
  /** @type {typeof guarded} */
  const withApp = (use) => {
    wake();
    return guarded(use);
  };
  const draw = () => {
    frame = 0;
    guarded((app) => drawOnCanvas((width, height) => app.frame(width, height, devicePixelRatio)));
    wake();
  };
  const redraw = () => (frame ||= requestAnimationFrame(draw));
  /** Records the loss of a device or a worker, and returns whether there have been too many. */
  const countLoss = () => {
    losses = [...losses.filter((when) => when > Date.now() - 60_000), Date.now()];
    return losses.length > MOST_LOSSES;
  };
  const loseWorker = () => {
    if (countLoss()) fail(new Error("The workers that run teralife keep stopping. Close other tabs, reload, and try a smaller torus."));
    wake();
  };
  /** @param {Instance} app */
  const replaceDevice = async (app) => {
    isReplacingDevice = true;
    try {
      if (countLoss()) throw new Error("it keeps failing");
      await app.replace_device(canvas);
      isReplacingDevice = false;
      wake();
    } catch (error) {
      console.warn(error);
      fail(new Error("The GPU was lost, and could not be restarted. Close other tabs that use it, and reload."));
    }
  };
  channel.port1.onmessage = () => {
    isWoken = false;
    guarded((app) => {
      const [toPoll = Infinity, toFrame = Infinity] = app.poll();
      if (app.is_lost() && !isReplacingDevice) replaceDevice(app);
      if (toFrame === 0 && !isReplacingDevice) redraw();
      const next = Math.min(toPoll, toFrame || Infinity);
      clearTimeout(timer);
      if (next < Infinity) timer = setTimeout(wake, Math.ceil(next));
    });
  };

  /**
   * @param {(app: Instance) => Promise<string>} ask
   * @returns {Promise<string>}
   */
  const call = (ask) =>
    new Promise((resolve, reject) => {
      signal.throwIfAborted();
      waiting.add(reject);
      withApp(ask)?.then(resolve, reject).finally(() => waiting.delete(reject));
    });
  const stats = () => call((app) => app.stats()).then(JSON.parse);
  const isTyping = () => guarded((app) => app.is_typing()) ?? false;
  /** The app handles input only when it draws a frame, so this draws one now. */
  const takeInput = () => {
    cancelAnimationFrame(frame);
    draw();
  };
  const caughtUp = async () => {
    // The caller may be the app itself, which cannot be entered twice.
    await Promise.resolve();
    takeInput();
    // An app that has stopped shows why by itself.
    if (!isTyping()) await call((app) => app.ready()).catch(() => {});
  };

  const services = servicesFor(canvas, withApp, caughtUp);
  try {
    status.show("Loading teralife", 0);
    const link = makeLink();
    const [engine, environment] = await Promise.all([load(status.show), describeEnvironment(link, ownsPage)]);
    status.show("Starting teralife", 1);
    const workers = workersFor(engine, loseWorker, signal);
    instance = await start(canvas, { ...services, wake, fail }, workers, ownsPage ? storage : undefined, environment);
    signal.throwIfAborted();
    // On our own page, the app asks before it makes a huge torus, and opens some world even if the link is wrong. For
    // an embedding script, a wrong link rejects the promise instead.
    if (ownsPage) instance.follow(link);
    const opened = call((app) => (ownsPage ? app.ready() : app.embed(link)));
    status.hide();
    instance.offer_drawing();

    const send = (/** @type {import("./events.js").Input} */ input) => withApp((app) => app.input(JSON.stringify(input))) ?? false;
    listen(canvas, ownsPage, { send, takeInput, isTyping, open: services.open, paste: services.pasteFrom }, signal);
    const resized = new ResizeObserver(redraw);
    resized.observe(canvas);
    signal.addEventListener("abort", () => resized.disconnect());
    const watchRatio = () => {
      redraw();
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchRatio, { once: true, signal });
    };
    watchRatio();
    const watchVisibility = () => withApp((app) => app.set_hidden(document.hidden));
    document.addEventListener("visibilitychange", watchVisibility, { signal });
    watchVisibility();
    /** @param {BeforeUnloadEvent} event */
    const askBeforeLosing = (event) => {
      takeInput();
      if (!restoreOwnDrawing() || guarded((app) => app.would_lose_edits())) event.preventDefault();
    };
    if (ownsPage) {
      addEventListener("hashchange", () => withApp((app) => app.follow(location.search + location.hash)), { signal });
      addEventListener("beforeunload", askBeforeLosing, { signal });
      // These listeners stay after the app has stopped, because the tab's drawing then matters most.
      addEventListener("storage", restoreOwnDrawing);
      addEventListener("pagehide", restoreOwnDrawing);
      restoreOwnDrawing();
    }
    // The app is ready once the first world exists and the layout has settled, which takes a few frames.
    await opened;
    for (let frames = 0; frames < 3 && !document.hidden; frames++) await new Promise(requestAnimationFrame);
  } catch (error) {
    fail(error);
    throw signal.reason;
  }
  return {
    load: (text) =>
      typeof text === "string"
        ? call((app) => app.load(text)).then(JSON.parse)
        : Promise.reject(new TypeError("load takes a pattern's text, as a string")),
    step: (generations) =>
      Number.isSafeInteger(generations) && generations >= 0
        ? call((app) => app.step(generations)).then(JSON.parse)
        : Promise.reject(new RangeError("step takes a whole number of generations, from 0")),
    stats,
    rle: () => call((app) => app.rle()),
    destroy: () => ended.abort(new Error("this teralife has been destroyed")),
  };
}
