// The app as a visitor uses it, judged by pixels and by cells.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { SMALL, cells, clipboard, keep, liveBounds, native, onBothEngines, settle, shape, stats, until, untilStats } from "./support.js";

const test = await onBothEngines();

const EMPTY = "?size=64&zoom=20&x=0&y=0";
const MIDDLE = { x: 260, y: 120, width: 400, height: 320 };

test("clicks draw a blinker, and Space and G run it", (site) =>
  site.visit(EMPTY, async (page) => {
    for (const x of [440, 460, 480]) await page.mouse.click(x, 290);
    const row = await until(() => liveBounds(page, MIDDLE), shape(59, 19));
    assert.ok(row.x < 440 && row.x > 420 && row.y <= 290 && row.y > 270, JSON.stringify(row));
    await page.keyboard.press("Space");
    const column = await until(() => liveBounds(page, MIDDLE), shape(19, 59));
    assert.deepEqual([column.x, column.y], [row.x + 20, row.y - 20]);
    await page.keyboard.press("g");
    await untilStats(page, ({ generation }) => generation > 5);
    await page.keyboard.press("g");
    await settle(page);
    const { generation, population } = await stats(page);
    await until(() => liveBounds(page, MIDDLE), generation % 2 ? shape(19, 59) : shape(59, 19));
    assert.deepEqual([population, (await stats(page)).generation], [3, generation]);
  }));

test("G needs no click first, a hidden tab pauses, and the browser keeps its keys", (site) =>
  site.visit("", async (page) => {
    await page.evaluate(() => addEventListener("keydown", (event) => (window.taken = [...(window.taken ?? []), event.defaultPrevented])));
    await page.keyboard.press("g");
    await untilStats(page, ({ generation }) => generation > 2);
    await keep(page, `desktop-${site.engine}`);
    await page.evaluate(() => {
      for (const [key, ctrlKey] of [["F5"], ["Tab"], ["r", true], ["+", true], ["-", true]]) dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey, cancelable: true }));
      Object.defineProperty(document, "hidden", { value: true });
      document.dispatchEvent(new Event("visibilitychange"));
    });
    assert.deepEqual(await page.evaluate(() => window.taken), [true, false, false, false, false, false]);
    const { generation } = await stats(page);
    await settle(page);
    assert.equal((await stats(page)).generation, generation);
  }));

test("a pasted pattern is placed, copied, and saved", (site) =>
  site.visit(EMPTY, async (page) => {
    await page.evaluate(() => navigator.clipboard.writeText("Code: Select all\r\nx = 3, y = 3, rule = B3/S23\r\nbo$2bo$3o!"));
    await page.mouse.move(450, 290);
    await page.keyboard.press("Control+v");
    await settle(page);
    await page.mouse.click(450, 290);
    // The placed cells are selected, and so tinted, until Escape.
    await settle(page);
    await page.keyboard.press("Escape");
    await until(() => liveBounds(page, MIDDLE), shape(59, 59));
    assert.equal(await cells(page), "bo$2bo$3o!");
    await page.keyboard.press("Control+a");
    await page.keyboard.press("Control+c");
    await until(() => clipboard(page), (text) => text === "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");

    await page.keyboard.press("Control+s");
    await settle(page);
    const [download] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
    const [saved, view] = [readFileSync(await download.path(), "utf8"), /^#C teralife view .*\n/m];
    assert.match(saved, view);
    assert.equal(saved.replace(view, ""), await page.evaluate(() => teralife.rle()));
  }));

test.anyEngine("a stroke ends when overlapping buttons are let go, and the kept drawing follows Undo", (site) =>
  site.visit(EMPTY, async (page) => {
    const kept = () => page.evaluate(() => Object.values(localStorage).join());
    await page.mouse.move(440, 290);
    for (const button of ["left", "right"]) await page.mouse.down({ button });
    for (const button of ["left", "right"]) await page.mouse.up({ button });
    await page.mouse.move(540, 290);
    await page.mouse.click(480, 290);
    await until(kept, (rle) => rle.includes("\nobo!"));
    await page.keyboard.press("Control+z");
    await until(kept, (rle) => rle.includes("\no!"));
  }));

test.anyEngine("files open by picker and by drop", (site) =>
  site.visit(EMPTY, async (page) => {
    const picker = page.waitForEvent("filechooser");
    // Playwright takes a moment to start intercepting the dialog.
    await settle(page);
    await page.keyboard.press("Control+o");
    await (await picker).setFiles({ name: "a.cells", mimeType: "text/plain", buffer: Buffer.from("!Name: row\nOOOO\n") });
    await untilStats(page, ({ population }) => population === 4);
    await page.evaluate(() => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File(["x=7,y=1,rule=B36/S23:T30,20\n7o!"], "b.rle"));
      document.querySelector("canvas").dispatchEvent(new DragEvent("drop", { dataTransfer }));
    });
    await untilStats(page, ({ population, rule, width }) => population === 7 && rule === "B36/S23" && width === 30);
  }, SMALL));

test.anyEngine("on a phone, a finger draws and two fingers zoom and pan without drawing", (site) =>
  site.visit(
    EMPTY,
    async (page) => {
      const session = await page.context().newCDPSession(page);
      const gesture = async (...frames) => {
        for (const [index, points] of [...frames, []].entries()) {
          const type = points.length > (frames[index - 1]?.length ?? 0) ? "touchStart" : points.length ? "touchMove" : "touchEnd";
          await session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
        }
      };
      const clip = { x: 0, y: 200, width: 390, height: 380 };
      await gesture([[165, 400]], [[200, 400]], [[225, 400]]);
      const before = await until(() => liveBounds(page, clip), (bounds) => Math.abs(bounds?.width - 79.5) < 1);
      assert.equal(await cells(page), "4o!");
      await gesture([[165, 400], [225, 400]], [[150, 420], [240, 420]], [[135, 450], [255, 450]]);
      const zoomed = await until(() => liveBounds(page, clip), (bounds) => Math.abs(bounds?.width - 159.5) < 1);
      assert.ok(Math.abs(zoomed.y - 450 - 2 * (before.y - 400)) <= 2, JSON.stringify([before, zoomed]));
      assert.equal(await cells(page), "4o!");
      // The first finger has begun to draw when the second lands.
      await gesture([[100, 300]], [[130, 300]], [[130, 300], [230, 300]], [[125, 300], [235, 300]]);
      await settle(page);
      assert.equal(await cells(page), "4o!");
      await keep(page, `phone-${site.engine}`);
    },
    { viewport: { width: 390, height: 780 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true },
  ));

test.anyEngine("a shared link restores the cells and the view, or Share says that they are too many", async (site) => {
  for (const link of ["?pattern=acorn&size=200x150&zoom=7&x=3&y=-2", "?size=400x300&soup=0.4&seed=7&zoom=3&x=100&y=50"]) {
    let shared, before;
    const view = async (page) => [(await stats(page)).checksum, (await page.screenshot({ clip: MIDDLE })).toString("base64")];
    await site.visit(link, async (page) => {
      await page.evaluate(() => navigator.clipboard.writeText("").then(() => teralife.step(3)));
      await page.keyboard.press("Shift+L");
      shared = await until(() => clipboard(page));
      await settle(page);
      before = await view(page);
      if (link.includes("soup")) {
        await page.mouse.click(450, 400);
        await page.evaluate(() => navigator.clipboard.writeText("untouched"));
        await page.keyboard.press("Shift+L");
        await settle(page);
        assert.equal(await clipboard(page), "untouched");
      }
    });
    assert.ok(shared.startsWith(site.url));
    await site.visit(shared.slice(site.url.length), async (page) => {
      await until(async () => (await view(page)).join() === before.join());
      assert.equal((await stats(page)).generation, 3);
    });
  }
});

test("a soup on an odd-sized torus of many bands or shards reaches the native reference's stats", async (site) => {
  for (const rule of ["B3/S23", "QuadLife", "345/2/4"]) {
    const expected = native(`run --size 331x257 --rule ${rule} --soup 0.4 --seed 18446744073709551615 --generations 75 --engine reference --json`);
    const body = async (page) => {
      const found = await page.evaluate(() => teralife.step(75));
      assert.equal(found.engine, site.engine);
      assert.deepEqual(Object.keys(found), Object.keys(expected));
      for (const key of ["width", "height", "rule", "generation", "population", "states", "checksum", "seed"]) assert.deepEqual(found[key], expected[key], key);
    };
    const script = () => Object.assign(window, { teralifeTestBandRows: 60, teralifeTestWorkers: 2 });
    await site.visit(`?size=331x257&rule=${rule}&soup=0.4&seed=18446744073709551615`, body, { ...SMALL, script });
  }
});

test("calls run in order, and a bad load or link keeps the board", (site) =>
  site.visit("?size=60000&soup=0.5", async (page) => {
    assert.equal((await stats(page)).width, 640, "a vast torus is not made unasked");
    const results = await page.evaluate(() =>
      Promise.allSettled([
        teralife.load("#N <img src=x>\nx=4,y=1,rule=B3/S23:T32,32\n4o!"),
        teralife.step(2),
        teralife.load("x=1,y=1,rule=B39/S23\no!"),
        teralife.load("x=1,y=1,rule=B3/S23:T900000,900000\no!"),
        teralife.step(-1),
        teralife.step(3),
        teralife.load([[0, 1], [1, 1]]),
      ]).then((all) => all.map(({ value, reason }) => reason?.message ?? [value.generation, value.population].join())),
    );
    assert.deepEqual([results[0], results[1], results[5]], ["0,4", "2,6", "5,6"]);
    assert.match(results[2], /'9'/);
    assert.match(results[3], /memory/);
    assert.match(results[4], /whole number/);
    assert.match(results[6], /as a string/);
  }, SMALL));
