// Cuts the app's fonts down to the characters that most visitors see, and writes them to the folder that is its
// argument. crates/core/src/font.rs includes them, and the browser draws any other character (web/glyphs.js).
import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import subsetFont from "subset-font";

const range = (first, last) => String.fromCodePoint(...Array.from({ length: last - first + 1 }, (_, index) => first + index));
const LATIN_1 = range(0x20, 0x7e) + range(0xa0, 0xff);
const LATIN_EXTENDED_A = range(0x100, 0x17f);
const PUNCTUATION = "–—‘’“”•…‹›−≈≤≥∞√⁰⁴⁵⁶⁷⁸⁹";
/** The text font lacks these. Pictures in a pattern's comments use the shapes, which must keep to their columns. */
const SYMBOLS = "←↑→↓■□●○░█";

/** Returns a TrueType font with new names, by adding a `name` table at its end. */
function renamed(font, names) {
  const numbers = (...values) => Buffer.from(Uint16Array.from(values).buffer).swap16();
  const texts = names.map((name) => Buffer.from(name, "utf16le").swap16());
  // Each record says: Windows, Unicode, English, which name this is, its length and its offset.
  const records = texts.map((text, id) => numbers(3, 1, 0x409, id, text.length, Buffer.concat(texts.slice(0, id)).length));
  const table = Buffer.concat([numbers(0, names.length, 6 + 12 * names.length), ...records, ...texts]);
  const result = Buffer.concat([font, table]);
  const entry = result.indexOf("name");
  result.writeUInt32BE(font.length, entry + 8);
  result.writeUInt32BE(table.length, entry + 12);
  return result;
}

const metadata = execSync("cargo metadata --locked --format-version 1 --filter-platform wasm32-unknown-unknown", { maxBuffer: 1 << 28 });
const crate = JSON.parse(metadata).packages.find(({ name }) => name === "epaint_default_fonts");
const read = (name) => readFileSync(join(crate.manifest_path, "../fonts", name));

// egui uses no optional feature, such as small capitals, and no table of sizes in pixels.
const options = { keepFeatures: ["ccmp", "kern", "liga"], dropTables: ["VDMX", "hdmx"] };
const text = await subsetFont(read("Ubuntu-Light.ttf"), LATIN_1 + LATIN_EXTENDED_A + PUNCTUATION, options);
const monospace = await subsetFont(read("Hack-Regular.ttf"), LATIN_1 + PUNCTUATION + SYMBOLS, { ...options, noHinting: true });
// Ubuntu's licence prescribes this name for a changed font, and both licences must go with the fonts.
const [copyright, name] = ["Copyright 2011 Canonical Ltd. Licensed under the Ubuntu Font Licence 1.0", "Ubuntu Light derivative teralife"];
const files = {
  "text.ttf": renamed(text, [copyright, name]),
  "monospace.ttf": monospace,
  "font-licences.txt": Buffer.from([name, copyright, read("UFL.txt"), "Hack", read("Hack-Regular.txt")].join("\n\n")),
};

mkdirSync(process.argv[2], { recursive: true });
for (const [name, bytes] of Object.entries(files)) {
  const path = join(process.argv[2], name);
  // Cargo would compile everything again for a file that is merely newer.
  if (!existsSync(path) || !readFileSync(path).equals(bytes)) writeFileSync(path, bytes);
}
