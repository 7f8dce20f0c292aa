// Keeps the recent drawings in local storage, which all tabs share.
//
// A tab also has a copy of the drawing that it holds in session storage, which is its own and
// outlasts a reload. If another tab pushes that drawing out of the list, this one puts it back.

const KEPT = "teralife.drawing";
const HELD = "teralife.held";

/**
 * The first release kept one drawing, under the bare name. It is read where it is, as the oldest.
 * @param {number} key
 */
const itemOf = (key) => (key === 0 ? KEPT : `${KEPT}.${key}`);

/** @returns {{key: number, rle: string} | null} */
function heldDrawing() {
  try {
    return JSON.parse(sessionStorage.getItem(HELD) ?? "null");
  } catch {
    // A browser that forbids storage holds nothing.
    return null;
  }
}

/** Puts this tab's drawing back in the list if it has gone. Returns false if there is no room for it. */
export function putBackHeld() {
  const held = heldDrawing();
  try {
    if (held && localStorage.getItem(itemOf(held.key)) === null) storage.write(held.key, held.rle);
    return true;
  } catch {
    return false;
  }
}

/** `Storage` in src/platform/web/storage.rs. A call throws if the browser forbids storage. */
export const storage = {
  keys() {
    const keyOf = (/** @type {string} */ item) => Number(item.slice(KEPT.length + 1));
    return Object.keys(localStorage)
      .filter((item) => Number.isSafeInteger(keyOf(item)) && keyOf(item) >= 0 && itemOf(keyOf(item)) === item)
      .map(keyOf);
  },
  /** @param {number} key */
  size: (key) => localStorage.getItem(itemOf(key))?.length ?? 0,
  /** @param {number} key */
  read(key) {
    const held = heldDrawing();
    return held?.key === key ? held.rle : localStorage.getItem(itemOf(key));
  },
  /**
   * @param {number} key
   * @param {string} rle
   */
  write: (key, rle) => localStorage.setItem(itemOf(key), rle),
  /** @param {number} key */
  remove: (key) => localStorage.removeItem(itemOf(key)),
  /**
   * @param {number} key
   * @param {string} rle
   */
  hold(key, rle) {
    // If there is no room for the new copy, the old one must not pass for the latest.
    sessionStorage.removeItem(HELD);
    sessionStorage.setItem(HELD, JSON.stringify({ key, rle }));
  },
  held: () => heldDrawing()?.key,
};
