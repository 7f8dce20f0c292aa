// The message loop of a Web Worker that steps shards of the torus. src/engine/sharded/worker.rs does the stepping.

/** @typedef {{head: string, words: Uint32Array<ArrayBuffer>}} Message */

/**
 * workers.js copies this function's text into a worker's script, so it may use nothing else of this module.
 * @param {typeof import("./engine.js").initSync} initSync
 * @param {typeof import("./engine.js").Inbox} Inbox
 */
export function serve(initSync, Inbox) {
  /** @type {import("./engine.js").Inbox | undefined} */
  let inbox;
  /** @type {Map<number, MessagePort>} */
  const peers = new Map();

  /** This object implements `Ports` in src/platform/web/workers.rs. */
  const ports = {
    /** @param {Uint32Array<ArrayBuffer>} words */
    answer: (words) => postMessage(words, { transfer: [words.buffer] }),
    /**
     * @param {number} peer
     * @param {string} head
     * @param {Uint32Array<ArrayBuffer>} words
     */
    send: (peer, head, words) => peers.get(peer)?.postMessage({ head, words }, [words.buffer]),
  };

  /** @param {Message} message */
  const receive = ({ head, words }) => inbox?.receive(head, words);

  /** @param {MessageEvent<{module: WebAssembly.Module, lock: string} | {peer: number, port: MessagePort} | Message>} event */
  onmessage = ({ data }) => {
    if ("module" in data) {
      initSync({ module: data.module });
      inbox = new Inbox(ports);
      // The worker holds this lock until it ends, so the page can tell that it has ended by waiting for the lock.
      navigator.locks?.request(data.lock, () => new Promise(() => postMessage("locked"))).catch(() => {});
    } else if ("port" in data) {
      peers.set(data.peer, data.port);
      data.port.onmessage = (event) => receive(event.data);
    } else {
      receive(data);
    }
  };
  postMessage("started");
}
