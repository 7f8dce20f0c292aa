// Prints the browser's rate beside the native one on the same driver, Chromium's SwiftShader, and
// tries the Benchmark button. It also checks the size of the download, so dist/ must be optimised.
// `cargo xtask acceptance` runs it.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";
import { native, openSite, root, until } from "./support.js";

// Only the sites that show a link's preview fetch its picture.
const files = readdirSync(join(root, "dist")).filter((name) => name !== "preview.png");
const bytes = files.reduce((sum, name) => sum + brotliCompressSync(readFileSync(join(root, "dist", name))).length, 0);
console.log(`a first visit downloads at most ${bytes} bytes with brotli`);
assert.ok(bytes <= 2_000_000, "the download is over 2 MB");

const driver = execSync("dpkg -L chromium chromium-common").toString().split("\n").find((file) => file.endsWith("vk_swiftshader_icd.json"));
const GENERATIONS = 1600;
const site = await openSite();
await site.visit("?size=4096&soup=0.5&seed=1&zoom=8", async (page) => {
  const first = await page.evaluate(() => teralife.step(8));
  const last = await page.evaluate((generations) => teralife.step(generations), GENERATIONS);
  const browser = (4096 ** 2 * GENERATIONS) / (last.step_seconds - first.step_seconds);
  const run = (generations) => native(`run --size 4096 --soup 0.5 --seed 1 --generations ${generations} --engine gpu --json`, { env: { ...process.env, VK_ICD_FILENAMES: driver } });
  const [short, long] = [run(8), run(8 + GENERATIONS)];
  assert.equal(long.checksum, last.checksum);
  const own = (4096 ** 2 * GENERATIONS) / (long.step_seconds - short.step_seconds);
  console.log(`browser ${(browser / 1e9).toFixed(2)} G, native ${(own / 1e9).toFixed(2)} G on ${long.adapter}: ${Math.round((100 * browser) / own)}%`);

  await page.keyboard.press("Shift+B");
  console.log(await until(() => page.evaluate(() => navigator.clipboard.readText()), (text) => text.includes("glider gun"), 1200));
});
await site.close();
