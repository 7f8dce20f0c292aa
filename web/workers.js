// Starts Web Workers as they are needed, links each to all the others, and notices when one dies.
import { serve } from "./serve.js";

/**
 * @typedef {object} Member
 * @property {Promise<Worker>} started Messages to it wait on this, and so stay in order.
 * @property {{resolve: (words: Uint32Array) => void, reject: () => void}[]} waiting Its jobs, the oldest first.
 */

/** More only wait for each other. */
const MOST_WORKERS = 16;

/** One for each core, less one for the page where there are several. */
export function workerCount() {
  const cores = navigator.hardwareConcurrency || 1;
  return Math.min(cores > 4 ? cores - 1 : cores, MOST_WORKERS);
}

/**
 * The address of a worker's whole script in memory, so that starting one needs no network.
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
 * `Workers` in src/platform/web/workers.rs.
 * @param {import("./loading.js").Engine} engine
 * @param {() => void} onLoss Called when a worker has died, and all have been dismissed.
 * @param {AbortSignal} signal Dismisses them for good.
 */
export function workersFor({ module, workerScript }, onLoss, signal) {
  /** @type {Member[]} */
  let members = [];
  let losses = 0;

  /**
   * @param {Member} member
   * @param {(worker: Worker) => void} use Is not called if the worker never starts, which `hire` reports.
   */
  const withWorker = (member, use) => void member.started.then(use, () => {});

  const dismiss = () => {
    for (const member of members) {
      withWorker(member, (worker) => worker.terminate());
      for (const job of member.waiting) job.reject();
    }
    members = [];
    losses += 1;
  };
  signal.addEventListener("abort", dismiss);

  const hire = () => {
    // A content security policy may allow workers only from the site itself.
    const started = startWorker(workerScript).catch(() => startWorker(new URL("worker.js", import.meta.url)));
    /** @type {Member} */
    const member = { started, waiting: [] };
    const lock = `teralife.${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
    /** @param {unknown} why */
    const lose = (why) => {
      if (!members.includes(member)) return;
      console.warn("a worker has stopped:", why);
      dismiss();
      onLoss();
    };
    /** @param {Worker} worker */
    const setUp = (worker) => {
      worker.onerror = (event) => {
        event.preventDefault();
        lose(event.message);
      };
      worker.onmessageerror = () => lose("its answer could not be read");
      worker.onmessage = ({ data }) => {
        // A worker that is ended from outside sends no event, but lets go of its lock.
        if (data === "locked") navigator.locks.request(lock, () => lose("it was ended")).catch(() => {});
        else member.waiting.shift()?.resolve(data);
      };
      worker.postMessage({ module, lock });
    };
    started.then(setUp).catch(lose);
    const peer = members.length;
    for (const [index, other] of members.entries()) {
      const { port1, port2 } = new MessageChannel();
      withWorker(other, (worker) => worker.postMessage({ peer, port: port1 }, [port1]));
      withWorker(member, (worker) => worker.postMessage({ peer: index, port: port2 }, [port2]));
    }
    members.push(member);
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
        while (members.length <= index) hire();
        const member = /** @type {Member} */ (members[index]);
        member.waiting.push({ resolve, reject });
        withWorker(member, (worker) => worker.postMessage({ head, words }, [words.buffer]));
      }),
  };
}
