// Starts Web Workers as they are needed, links each to all the others, and notices when one dies.

/**
 * @typedef {object} Member
 * @property {Worker} worker
 * @property {{resolve: (words: Uint32Array) => void, reject: () => void}[]} waiting Its jobs, the oldest first.
 */

/** More only wait for each other. */
const MOST_WORKERS = 16;

/** One for each core, less one for the page where there are several. */
export function workerCount() {
  const cores = navigator.hardwareConcurrency || 1;
  return Math.min(cores > 4 ? cores - 1 : cores, MOST_WORKERS);
}

/** @type {string | undefined} */
let script;

function startWorker() {
  const url = new URL("worker.js", import.meta.url);
  // A worker's own script must have the page's origin, but what that imports need not.
  const importer = () => new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" });
  script ??= url.origin === location.origin ? url.href : URL.createObjectURL(importer());
  return new Worker(script, { type: "module" });
}

/**
 * `Workers` in src/platform/web/workers.rs.
 * @param {WebAssembly.Module} module
 * @param {() => void} onLoss Called when a worker has died, and all have been dismissed.
 * @param {AbortSignal} signal Dismisses them for good.
 */
export function workersFor(module, onLoss, signal) {
  /** @type {Member[]} */
  let members = [];
  let losses = 0;

  const dismiss = () => {
    for (const { worker, waiting } of members) {
      worker.terminate();
      for (const job of waiting) job.reject();
    }
    members = [];
    losses += 1;
  };
  signal.addEventListener("abort", dismiss);

  const hire = () => {
    /** @type {Member} */
    const member = { worker: startWorker(), waiting: [] };
    const { worker } = member;
    const lock = `teralife.${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
    const lose = () => {
      if (!members.includes(member)) return;
      dismiss();
      onLoss();
    };
    worker.onerror = (event) => {
      event.preventDefault();
      console.warn("a worker has stopped:", event.message ?? "it could not be loaded");
      lose();
    };
    worker.onmessageerror = lose;
    worker.onmessage = ({ data }) => {
      // A worker that is ended from outside sends no event, but lets go of its lock.
      if (data === "locked") navigator.locks.request(lock, lose).catch(() => {});
      else member.waiting.shift()?.resolve(data);
    };
    worker.postMessage({ module, lock });
    for (const [index, other] of members.entries()) {
      const { port1, port2 } = new MessageChannel();
      other.worker.postMessage({ peer: members.length, port: port1 }, [port1]);
      worker.postMessage({ peer: index, port: port2 }, [port2]);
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
        try {
          while (members.length <= index) hire();
        } catch (error) {
          console.warn(error);
          dismiss();
          queueMicrotask(onLoss);
          throw error;
        }
        members[index]?.waiting.push({ resolve, reject });
        members[index]?.worker.postMessage({ head, words }, [words.buffer]);
      }),
  };
}
