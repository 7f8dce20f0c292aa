// Prints the Web Workers' rates beside the native CPU engine's, and the longest task on the page's
// thread. dist/ must be optimised. `cargo xtask acceptance` runs it.
import assert from "node:assert/strict";
import { openSiteInFirefox } from "./firefox.js";
import { native, openSite, settle, stats } from "./support.js";

const TURNS = 5;
// The app counts every generation at the start of a run, which is most of the first case and little of the second.
const CASES = [
  { side: 4096, warmUp: 400, generations: 2400 },
  { side: 16384, warmUp: 160, generations: 1200 },
];
// On a processor with AVX-512, this holds the native engine to AVX2.
const SECOND_FASTEST = "--skip-instruction-sets 1";
const link = (side) => `?size=${side}&soup=0.5&seed=1`;

function spread(values) {
  const sorted = values.toSorted((a, b) => a - b).map((value) => value.toFixed(2));
  return `${sorted[sorted.length >> 1]} (${sorted[0]} to ${sorted.at(-1)})`;
}

/** Billions of cell updates a second, by the page's clock. */
async function rateOf(site, { side, warmUp, generations }, workers, checksum) {
  let rate;
  const timed = async ([untimed, more]) => {
    await teralife.step(untimed);
    const began = performance.now();
    return [await teralife.step(more), performance.now() - began];
  };
  const body = async (page) => {
    const [found, milliseconds] = await page.evaluate(timed, [warmUp, generations]);
    assert.equal(found.checksum, checksum);
    rate = (side ** 2 * generations) / milliseconds / 1e6;
  };
  await site.visit(`${link(side)}&zoom=8`, body, { script: `window.teralifeTestWorkers = ${workers}` });
  return rate;
}

async function compareRates(site, run) {
  const turns = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const own = native(`run --size ${run.side} --soup 0.5 --seed 1 --generations ${run.warmUp + run.generations} --engine cpu --threads 1 --json ${SECOND_FASTEST}`);
    turns.push([own.cell_updates_per_second / 1e9, await rateOf(site, run, 1, own.checksum), await rateOf(site, run, 2, own.checksum)]);
  }
  const rows = {
    "native, one thread on the second fastest instruction set, G": ([own]) => own,
    "one worker, G": ([, one]) => one,
    "two workers, G": ([, , two]) => two,
    "one worker against native": ([own, one]) => one / own,
    "two workers against one": ([, one, two]) => two / one,
  };
  for (const [name, figure] of Object.entries(rows)) console.log(`  ${run.side}², ${name}: ${spread(turns.map(figure))}`);
}

/** No task can have lasted longer than the longest wait between two timers. */
async function longestWait(milliseconds) {
  let longest = 0;
  for (let last = performance.now(), end = last + milliseconds; last < end; ) {
    await new Promise((resolve) => setTimeout(resolve));
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }
  return Math.round(longest);
}

async function timeTasks(site, view, address, viewport) {
  const body = async (page) => {
    for (const key of [...Array(24).fill("="), "g"]) await page.keyboard.press(key);
    await settle(page);
    const { generation } = await stats(page);
    const longest = await page.evaluate(longestWait, 10_000);
    const rate = ((await stats(page)).generation - generation) / 10;
    console.log(`  flat out, ${view}: no task over ${longest} ms, at ${Math.round(rate)} generations a second`);
  };
  await site.visit(address, body, { viewport });
}

for (const [browser, open] of Object.entries({ Chromium: () => openSite({ webgpu: false }), Firefox: openSiteInFirefox })) {
  console.log(`${browser} with no WebGPU`);
  const site = await open();
  for (const run of CASES) await compareRates(site, run);
  for (const viewport of [{ width: 900, height: 600 }, { width: 1920, height: 1080 }]) {
    await timeTasks(site, `zoomed in, ${viewport.width} wide`, `${link(4096)}&zoom=8`, viewport);
    await timeTasks(site, `the whole torus, ${viewport.width} wide`, link(4096), viewport);
  }
  await site.close();
}
