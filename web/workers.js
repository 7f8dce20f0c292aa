// Starts Web Workers as they are needed, links each to all the others, and notices when one dies.
import { serve } from "./serve.js";

/**
 * @typedef {object} WorkerHandle
 * @property {Promise<Worker>} started Every message waits for this promise, so messages stay in order.
 * @property {{resolve: (words: Uint32Array) => void, reject: () => void}[]} waiting Its unanswered jobs, the oldest first.
 */

/** More workers than this would mostly wait for each other. */
const MOST_WORKERS = 16;

/** Returns one worker for each core. With more than four cores, one is left for the page. */
export function workerCount() {
  const cores = navigator.hardwareConcurrency || 1;
  return Math.min(cores > 4 ? cores - 1 : cores, MOST_WORKERS);
}

/**
 * Returns a blob URL for a worker's whole script, so that starting a worker needs no network.
 * @param {string} bindings The text of engine.js.
 */
export function scriptInMemory(bindings) {
  return URL.createObjectURL(new Blob([bindings, `\n;(${serve})(initSync, Inbox);`], { type: "text/javascript" }));
}

/**
 * @param {string | URL} script
 * @returns {Promise<Worker>} Resolves once the script has run.
 */
function startWorker(script) {
  return new Promise((resolve, reject) => {
    const worker = new Worker(script, { type: "module" });
    worker.onmessage = () => resolve(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      worker.terminate();
      reject(new Error(event.message ?? "its script could not be loaded"));
    };
  });
}

/**
 * Implements `Workers` in src/platform/web/workers.rs.
 * @param {import("./loading.js").Engine} engine
 * @param {() => void} onLoss Called when a worker has died, and all the others have been stopped.
 * @param {AbortSignal} signal Stops all workers for good.
 */
export function workersFor({ module, workerScript }, onLoss, signal) {
  /** @type {WorkerHandle[]} */
  let handles = [];
  let losses = 0;

  /**
   * @param {WorkerHandle} handle
   * @param {(worker: Worker) => void} use Is not called if the worker never starts, which `addWorker` reports.
   */
  const withWorker = (handle, use) => void handle.started.then(use, () => {});

  const stopAll = () => {
    for (const handle of handles) {
      withWorker(handle, (worker) => worker.terminate());
      for (const job of handle.waiting) job.reject();
    }
    handles = [];
    losses += 1;
  };
  signal.addEventListener("abort", stopAll);

  const addWorker = () => {
    // A content security policy may allow workers only from the site itself.
    const started = startWorker(workerScript).catch(() => startWorker(new URL("worker.js", import.meta.url)));
    /** @type {WorkerHandle} */
    const handle = { started, waiting: [] };
    const lock = `teralife.${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
    /** @param {unknown} why */
    const onStopped = (why) => {
      if (!handles.includes(handle)) return;
      console.warn("a worker has stopped:", why);
      stopAll();
      onLoss();
    };
    /** @param {Worker} worker */
    const setUp = (worker) => {
      worker.onerror = (event) => {
        event.preventDefault();
        onStopped(event.message);
      };
      worker.onmessageerror = () => onStopped("its answer could not be read");
      worker.onmessage = ({ data }) => {
        // A worker that is ended from outside sends no event, but it does release its lock.
        if (data === "locked") navigator.locks.request(lock, () => onStopped("it was ended")).catch(() => {});
        else handle.waiting.shift()?.resolve(data);
      };
      worker.postMessage({ module, lock });
    };
    started.then(setUp).catch(onStopped);
    const peer = handles.length;
    for (const [index, other] of handles.entries()) {
      const { port1, port2 } = new MessageChannel();
      withWorker(other, (worker) => worker.postMessage({ peer, port: port1 }, [port1]));
      withWorker(handle, (worker) => worker.postMessage({ peer: index, port: port2 }, [port2]));
    }
    handles.push(handle);
  };

  return {
    losses: () => losses,
    /**
     * @param {number} index
     * @param {string} head
     * @param {Uint32Array<ArrayBuffer>} words
     * @returns {Promise<Uint32Array>}
     */
    ask: (index, head, words) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        while (handles.length <= index) addWorker();
        const handle = /** @type {WorkerHandle} */ (handles[index]);
        handle.waiting.push({ resolve, reject });
        withWorker(handle, (worker) => worker.postMessage({ head, words }, [words.buffer]));
      }),
  };
}
