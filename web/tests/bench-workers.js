// Prints the Web Workers' rates beside the native CPU engine's, and the longest task on the page's
// thread. dist/ must be optimised. `cargo xtask acceptance` runs it.
import assert from "node:assert/strict";
import { openSiteInFirefox } from "./firefox.js";
import { native, openSite, settle, stats } from "./support.js";

const [SIDE, WARM_UP, GENERATIONS, TURNS] = [4096, 400, 2400, 5];
// On a processor with AVX-512, this holds the native engine to AVX2.
const SECOND_FASTEST = "--skip-instruction-sets 1";
const LINK = `?size=${SIDE}&soup=0.5&seed=1`;

function spread(values) {
  const sorted = values.toSorted((a, b) => a - b).map((value) => value.toFixed(2));
  return `${sorted[sorted.length >> 1]} (${sorted[0]} to ${sorted.at(-1)})`;
}

/** Billions of cell updates a second, by the page's clock. */
async function rateOf(site, workers, checksum) {
  let rate;
  const timed = async ([warmUp, generations]) => {
    await teralife.step(warmUp);
    const began = performance.now();
    return [await teralife.step(generations), performance.now() - began];
  };
  const body = async (page) => {
    const [found, milliseconds] = await page.evaluate(timed, [WARM_UP, GENERATIONS]);
    assert.equal(found.checksum, checksum);
    rate = (SIDE ** 2 * GENERATIONS) / milliseconds / 1e6;
  };
  await site.visit(`${LINK}&zoom=8`, body, { script: `window.teralifeTestWorkers = ${workers}` });
  return rate;
}

async function compareRates(site) {
  const turns = [];
  for (let turn = 0; turn < TURNS; turn++) {
    const own = native(`run --size ${SIDE} --soup 0.5 --seed 1 --generations ${WARM_UP + GENERATIONS} --engine cpu --threads 1 --json ${SECOND_FASTEST}`);
    turns.push([own.cell_updates_per_second / 1e9, await rateOf(site, 1, own.checksum), await rateOf(site, 2, own.checksum)]);
  }
  const rows = {
    "native, one thread on the second fastest instruction set, G": ([own]) => own,
    "one worker, G": ([, one]) => one,
    "two workers, G": ([, , two]) => two,
    "one worker against native": ([own, one]) => one / own,
    "two workers against one": ([, one, two]) => two / one,
  };
  for (const [name, figure] of Object.entries(rows)) console.log(`  ${name}: ${spread(turns.map(figure))}`);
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

async function timeTasks(site, view, link, viewport) {
  const body = async (page) => {
    for (const key of [...Array(24).fill("="), "g"]) await page.keyboard.press(key);
    await settle(page);
    const { generation } = await stats(page);
    const longest = await page.evaluate(longestWait, 10_000);
    const rate = ((await stats(page)).generation - generation) / 10;
    console.log(`  flat out, ${view}: no task over ${longest} ms, at ${Math.round(rate)} generations a second`);
  };
  await site.visit(link, body, { viewport });
}

for (const [browser, open] of Object.entries({ Chromium: () => openSite({ webgpu: false }), Firefox: openSiteInFirefox })) {
  console.log(`${browser} with no WebGPU, ${SIDE}²`);
  const site = await open();
  await compareRates(site);
  for (const viewport of [{ width: 900, height: 600 }, { width: 1920, height: 1080 }]) {
    await timeTasks(site, `zoomed in, ${viewport.width} wide`, `${LINK}&zoom=8`, viewport);
    await timeTasks(site, `the whole torus, ${viewport.width} wide`, LINK, viewport);
  }
  await site.close();
}
