// What the app asks of the browser: the clipboard, files and storage.

const KEPT = "teralife.drawing";

/** The drawing from an earlier visit, if storage is allowed and has one. */
export function keptDrawing() {
  try {
    return localStorage.getItem(KEPT);
  } catch {
    return null;
  }
}

/**
 * Most of `Page` in src/platform/web/mod.rs.
 * @param {(use: (app: import("./engine.js").Instance) => void) => void} withApp
 * @param {boolean} keeps Whether to keep the drawing for the next visit.
 */
export function servicesFor(withApp, keeps) {
  /** @type {Map<number, Blob[]>} */
  const downloads = new Map();
  /** @param {string} text */
  const complain = (text) => withApp((app) => app.complain(text));
  /** @param {File} file */
  const open = async (file) => {
    if (file.size > 1e9) return complain(`${file.name} is over 1 GB, too large for a page: open it in the desktop app`);
    try {
      const bytes = new Uint8Array(await file.arrayBuffer());
      withApp((app) => app.open(bytes, file.name));
    } catch {
      complain(`${file.name} could not be read`);
    }
  };
  return {
    open,
    /** @param {string} text */
    copy: (text) => navigator.clipboard.writeText(text).catch(() => withApp((app) => app.show_text(text))),
    paste: () =>
      navigator.clipboard.readText().then(
        (text) => withApp((app) => app.paste(text)),
        () => complain("The browser would not give the clipboard: press Ctrl+V instead"),
      ),
    pick() {
      const picker = Object.assign(document.createElement("input"), { type: "file" });
      picker.onchange = () => picker.files?.[0] && open(picker.files[0]);
      picker.click();
    },
    /** @param {string} rle */
    keep(rle) {
      try {
        if (keeps) localStorage.setItem(KEPT, rle);
      } catch (error) {
        console.warn("teralife cannot keep the drawing:", error);
      }
    },
    /**
     * @param {number} id
     * @param {Uint8Array<ArrayBuffer>} bytes Valid only during the call; a blob copies them.
     */
    append(id, bytes) {
      const parts = downloads.get(id) ?? [];
      parts.push(new Blob([bytes]));
      downloads.set(id, parts);
    },
    /**
     * @param {number} id
     * @param {string} [name]
     */
    download(id, name) {
      if (name) {
        const href = URL.createObjectURL(new Blob(downloads.get(id), { type: "application/octet-stream" }));
        Object.assign(document.createElement("a"), { href, download: name }).click();
        setTimeout(() => URL.revokeObjectURL(href), 60_000);
      }
      downloads.delete(id);
    },
  };
}
