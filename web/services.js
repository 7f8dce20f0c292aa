// The browser's services that the app uses: the clipboard, files, fonts and a 2D canvas.
import { drawGlyph } from "./glyphs.js";
import { offerText } from "./status.js";

/**
 * Implements most of `Page` in src/platform/web/mod.rs.
 * @param {HTMLCanvasElement} canvas
 * @param {(use: (app: import("./engine.js").Instance) => void) => void} withApp
 * @param {() => Promise<unknown>} caughtUp Resolves once the app has acted on all input so far.
 */
export function servicesFor(canvas, withApp, caughtUp) {
  /** @type {Map<number, Blob[]>} */
  const downloads = new Map();
  const context = () => canvas.getContext("2d", { alpha: false });
  /** @param {string} text */
  const showError = (text) => withApp((app) => app.show_error(text));
  /** @param {File} file */
  const open = async (file) => {
    if (file.size > 1e9) return showError(`${file.name} is over 1 GB, too large for a page: open it in the desktop app`);
    try {
      const bytes = new Uint8Array(await file.arrayBuffer());
      withApp((app) => app.open(bytes, file.name));
    } catch {
      showError(`${file.name} could not be read`);
    }
  };
  /** The app's latest copy, and whether the browser is still putting it on the clipboard. */
  let copied = { text: "", isPending: false };
  /**
   * Pastes the clipboard's text. If the app has just copied something that has not reached the clipboard, it pastes
   * that.
   * @param {string | Promise<string>} clipboard
   */
  const pasteFrom = async (clipboard) => {
    const known = copied;
    const wasPending = copied.isPending;
    const [text] = await Promise.all([clipboard, caughtUp()]);
    withApp((app) => app.paste(wasPending || copied !== known ? copied.text : text));
  };
  return {
    open,
    pasteFrom,
    drawGlyph,
    /**
     * @param {string} text
     * @param {string} [notice] Is shown if the copy works. Without one, a failure is not reported either.
     */
    async copy(text, notice) {
      const copy = { text, isPending: true };
      copied = copy;
      // An insecure page has no clipboard at all.
      const isCopied = await Promise.resolve().then(() => navigator.clipboard.writeText(text)).then(() => true, () => false);
      copy.isPending = false;
      if (notice && isCopied) withApp((app) => app.notify(notice));
      else if (notice) offerText(text);
    },
    paste: () =>
      pasteFrom(Promise.resolve().then(() => navigator.clipboard.readText())).catch(() =>
        showError("The browser would not give the clipboard: use its own Paste, or Ctrl+V"),
      ),
    takesPixels: () => context() !== null,
    /**
     * @param {Uint8Array<ArrayBuffer>} rgba Valid only during the call.
     * @param {number} width
     * @param {number} height
     */
    show(rgba, width, height) {
      if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
      context()?.putImageData(new ImageData(new Uint8ClampedArray(rgba.buffer, rgba.byteOffset, rgba.length), width, height), 0, 0);
    },
    pick() {
      const picker = Object.assign(document.createElement("input"), { type: "file" });
      picker.onchange = () => picker.files?.[0] && open(picker.files[0]);
      picker.click();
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
