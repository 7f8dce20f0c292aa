// A visitor with no WebGPU, in Chromium and in Firefox.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { openSiteInFirefox } from "./firefox.js";
import { SMALL, alertText, cells, clipboard, keep, liveBounds, native, openSite, settle, shape, stats, until, untilReady, untilStats } from "./support.js";

const sites = { chromium: await openSite({ webgpu: false }), firefox: await openSiteInFirefox() };
after(() => Promise.all(Object.values(sites).map((site) => site.close())));

const EMPTY = "?size=64&zoom=20&x=0&y=0";
const MIDDLE = { x: 260, y: 180, width: 400, height: 300 };
const RESTORE = { x: 60, y: 110 };
const threeWorkers = () => (window.teralifeTestWorkers = 3);
const countWorkers = () => {
  window.teralifeTestWorkers = 3;
  window.workersStarted = 0;
  window.Worker = new Proxy(Worker, { construct: (...args) => (window.workersStarted++, Reflect.construct(...args)) });
};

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
      const body = async (page) => {
        const found = await page.evaluate(() => teralife.step(150));
        for (const key of ["generation", "population", "states", "checksum"]) assert.deepEqual(found[key], expected[key], `${rule}: ${key}`);
        assert.equal(await page.evaluate(() => window.workersStarted), 3);
      };
      await site.visit(`?size=997x811&rule=${rule}&soup=${density}&seed=7&zoom=8`, body, { ...SMALL, script: countWorkers });
    }
  });

  test(`${browser}: an open tab's drawing stays in the list, and is the one that it restores`, () =>
    site.visit(EMPTY, async (page) => {
      const kept = (tab) => tab.evaluate(() => Object.values(localStorage).map((rle) => rle.trim().split("\n").pop()));
      for (const x of [440, 460, 480, 500]) await page.mouse.click(x, 290);
      await until(() => kept(page), (all) => all.join() === "4o!");

      const other = await (page.context?.() ?? page.browserContext()).newPage();
      await other.goto(site.url + EMPTY);
      await untilReady(other);
      // With the click, that makes 21 later drawings, so the list has no room for the first.
      await other.evaluate(() => {
        const now = Date.now();
        for (let index = 0; index < 20; index++) localStorage.setItem(`teralife.drawing.${now + index}`, "x=2,y=1\n2o!");
      });
      await settle(other);
      await other.mouse.click(440, 290);
      await until(() => kept(other), (all) => all.includes("o!") && all.includes("4o!") && all.length === 21);

      await page.bringToFront();
      await page.reload();
      await untilReady(page);
      await settle(page);
      await page.mouse.click(RESTORE.x, RESTORE.y);
      await until(() => cells(page), (now) => now === "4o!");
    }));

  test(`${browser}: a loaded page starts more workers with no network`, () => {
    const body = async (page) => {
      assert.ok((await page.evaluate(() => window.workersStarted)) < 3);
      site.network.isUp = false;
      await assert.rejects(page.evaluate(() => fetch("worker.js")));
      const { population, width } = await page.evaluate(() => teralife.load("x=3,y=3,rule=B3/S23:T300,300\nb2o$2o$bo!").then(() => teralife.step(100)));
      assert.deepEqual([population, width, await page.evaluate(() => window.workersStarted)], [121, 300, 3]);
    };
    return site.visit("?pattern=glider", body, { script: countWorkers }).finally(() => (site.network.isUp = true));
  });
}

test("a page whose policy forbids workers from memory starts them from the site", () => {
  const { url, visit } = sites.chromium;
  const body = async (page) => {
    const headers = { "content-type": "text/html", "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
    await page.route("**/strict.html", (route) => route.fulfill({ headers, body: "<canvas></canvas>" }));
    await page.goto(`${url}strict.html`);
    const { population } = await page.evaluate(async () => {
      const { mount } = await import("./teralife.js");
      return (await mount(document.querySelector("canvas"), { pattern: "r-pentomino", size: 200 })).step(100);
    });
    assert.equal(population, 121);
    await until(() => page.workers().map((worker) => worker.url()).join(), (urls) => urls === Array(3).fill(`${url}worker.js`).join());
  };
  return visit("status.js", body, { ready: false, script: threeWorkers });
});

test("a link's pattern opens although worker.js cannot be fetched", () => {
  const { url, visit } = sites.chromium;
  const body = async (page) => {
    await page.context().route("**/worker.js", (route) => route.abort());
    await page.goto(`${url}?pattern=r-pentomino&size=200&generation=100`);
    await untilReady(page);
    assert.equal((await stats(page)).population, 121);
  };
  return visit("status.js", body, { ready: false, script: threeWorkers });
});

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
