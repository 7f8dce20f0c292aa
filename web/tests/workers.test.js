// A visitor with no WebGPU, in Chromium and in Firefox.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openSiteInFirefox } from "./firefox.js";
import { alertText, cells, clipboard, keep, liveBounds, native, openSite, settle, shape, stats, until, untilReady, untilStats } from "./support.js";

const sites = { chromium: await openSite({ webgpu: false }), firefox: await openSiteInFirefox() };
after(() => Promise.all(Object.values(sites).map((site) => site.close())));

const EMPTY = "?size=64&zoom=20&x=0&y=0";
const MIDDLE = { x: 260, y: 180, width: 400, height: 300 };
const RESTORE = { x: 60, y: 110 };
const threeWorkers = () => (window.teralifeTestWorkers = 3);

async function pressWith(page, modifier, key) {
  await page.keyboard.down(modifier);
  await page.keyboard.press(key);
  await page.keyboard.up(modifier);
}

for (const [browser, site] of Object.entries(sites)) {
  test(`${browser}: click, G, paste, share and reload`, () =>
    site.visit(EMPTY, async (page) => {
      assert.equal((await stats(page)).engine, "cpu");
      for (const x of [440, 460, 480, 500]) await page.mouse.click(x, 290);
      await until(() => liveBounds(page, MIDDLE), shape(79, 19));
      await page.keyboard.press("g");
      await untilStats(page, ({ generation }) => generation > 3);
      await page.keyboard.press("g");
      const beehive = await until(() => liveBounds(page, MIDDLE), shape(79, 59));
      assert.equal(await cells(page), "b2o$o2bo$b2o!");

      await page.evaluate(() => navigator.clipboard.writeText("x = 2, y = 2\r\n2o$2o!"));
      await page.mouse.move(600, 290);
      await pressWith(page, "Control", "v");
      await settle(page);
      await page.mouse.click(600, 290);
      await untilStats(page, ({ population }) => population === 10);
      await page.keyboard.press("Escape");
      await page.mouse.move(100, 400);
      const drawn = await until(() => liveBounds(page, MIDDLE), (bounds) => bounds.x === beehive.x && bounds.width > 160);
      const rle = await page.evaluate(() => teralife.rle());
      await keep(page, `workers-${browser}`);
      const isAsDrawn = async () => {
        await until(() => page.evaluate(() => teralife.rle()), (now) => now === rle);
        await until(() => liveBounds(page, MIDDLE), (bounds) => JSON.stringify(bounds) === JSON.stringify(drawn));
      };

      await pressWith(page, "Shift", "L");
      const shared = await until(() => clipboard(page), (text) => text.startsWith(site.url));
      await page.reload();
      await untilReady(page);
      await settle(page);
      assert.equal((await stats(page)).population, 0);
      await keep(page, `offer-${browser}`);
      await page.mouse.click(RESTORE.x, RESTORE.y);
      await until(() => page.evaluate(() => teralife.rle()), (now) => now === rle);
      await until(() => liveBounds(page, MIDDLE));

      await page.goto(shared);
      await untilReady(page);
      await isAsDrawn();
    }));

  test(`${browser}: an odd-sized soup over three workers reaches the native checksum`, async () => {
    // In a sparse soup, tiles go to sleep, and are woken across the seams.
    for (const [rule, density] of [["B3/S23", 0.4], ["B3/S23", 0.02], ["345/2/4", 0.4], ["QuadLife", 0.4]]) {
      const expected = native(`run --size 997x811 --rule ${rule} --soup ${density} --seed 7 --generations 150 --engine cpu --dense --json`);
      const countWorkers = () => {
        window.teralifeTestWorkers = 3;
        window.hired = 0;
        window.Worker = new Proxy(Worker, { construct: (...args) => (window.hired++, Reflect.construct(...args)) });
      };
      const body = async (page) => {
        const found = await page.evaluate(() => teralife.step(150));
        for (const key of ["generation", "population", "states", "checksum"]) assert.deepEqual(found[key], expected[key], `${rule}: ${key}`);
        assert.equal(await page.evaluate(() => window.hired), 3);
      };
      await site.visit(`?size=997x811&rule=${rule}&soup=${density}&seed=7&zoom=8`, body, { script: countWorkers });
    }
  });
}

test("engine=gpu says what is missing, and what to try", () => {
  const check = async (page) => assert.match(await alertText(page), /needs WebGPU.*Leave out engine=gpu/);
  return sites.chromium.visit("?engine=gpu", check, { ready: false });
});

test("a worker that dies is replaced with no cell lost, and workers that keep dying are explained", () => {
  const body = async (page) => {
    await page.mouse.click(450, 300);
    await settle(page);
    const { checksum } = await page.evaluate(() => teralife.step(20));
    const kill = async (how) => {
      const worker = page.workers()[1];
      await Promise.all([new Promise((resolve) => worker.on("close", resolve)), worker.evaluate(how).catch(() => {})]);
    };
    // The first ends with no event at all.
    const close = () => void setTimeout(() => self.close());
    const fail = () => void setTimeout(() => self.dispatchEvent(new MessageEvent("message", { data: null })));
    for (const how of [close, fail, close]) {
      await kill(how);
      await untilStats(page, (now) => now.checksum === checksum && now.generation === 20);
      await until(() => page.workers().length === 3);
    }
    await until(() => liveBounds(page, MIDDLE));
    await keep(page, "worker-lost");
    await kill(close);
    assert.match(await alertText(page), /workers.*keep stopping.*reload/);
    await assert.rejects(stats(page), /keep stopping/);
  };
  return sites.chromium.visit("?size=200&soup=0.4&seed=1&zoom=8", body, { script: threeWorkers });
});
