// Keeps the recent drawings and the settings in local storage, which all tabs share. An embedded app has neither.
//
// Each tab also has a copy of its current drawing in session storage, which is private to the tab and outlasts a
// reload. If another tab pushes that drawing out of the list, this tab puts it back.

const DRAWING_PREFIX = "teralife.drawing";
const OWN_DRAWING = "teralife.held";
const SETTINGS = "teralife.settings";

/**
 * Returns the storage name for a key. The first release kept one drawing under the bare name, which has the key 0.
 * @param {number} key
 */
const itemName = (key) => (key === 0 ? DRAWING_PREFIX : `${DRAWING_PREFIX}.${key}`);

/** @returns {{key: number, rle: string} | null} */
function ownDrawing() {
  try {
    return JSON.parse(sessionStorage.getItem(OWN_DRAWING) ?? "null");
  } catch {
    // A browser that forbids storage holds nothing.
    return null;
  }
}

/** Puts this tab's drawing back in the list if it has gone. Returns false if there is no room for it. */
export function restoreOwnDrawing() {
  const own = ownDrawing();
  try {
    if (own && localStorage.getItem(itemName(own.key)) === null) storage.write(own.key, own.rle);
    return true;
  } catch {
    return false;
  }
}

/**
 * This object implements `Storage` in src/platform/web/storage.rs. Its calls for drawings throw if the browser forbids
 * storage.
 */
export const storage = {
  keys() {
    const keyOf = (/** @type {string} */ item) => Number(item.slice(DRAWING_PREFIX.length + 1));
    return Object.keys(localStorage)
      .filter((item) => Number.isSafeInteger(keyOf(item)) && keyOf(item) >= 0 && itemName(keyOf(item)) === item)
      .map(keyOf);
  },
  /** @param {number} key */
  size: (key) => localStorage.getItem(itemName(key))?.length ?? 0,
  /** @param {number} key */
  read(key) {
    const own = ownDrawing();
    return own?.key === key ? own.rle : localStorage.getItem(itemName(key));
  },
  /**
   * @param {number} key
   * @param {string} rle
   */
  write: (key, rle) => localStorage.setItem(itemName(key), rle),
  /** @param {number} key */
  remove: (key) => localStorage.removeItem(itemName(key)),
  /**
   * @param {number} key
   * @param {string} rle
   */
  hold(key, rle) {
    // If there is no room for the new copy, the old one must not pass for the latest.
    sessionStorage.removeItem(OWN_DRAWING);
    sessionStorage.setItem(OWN_DRAWING, JSON.stringify({ key, rle }));
  },
  held: () => ownDrawing()?.key,
  readSettings() {
    try {
      return localStorage.getItem(SETTINGS);
    } catch {
      return null;
    }
  },
  /** @param {string} text */
  writeSettings(text) {
    try {
      localStorage.setItem(SETTINGS, text);
    } catch {
      // If storage is full or forbidden, the settings last only until the page is closed.
    }
  },
};
