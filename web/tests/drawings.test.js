// What a visitor draws is not lost, and nothing is drawn by accident.
import assert from "node:assert/strict";
import { SMALL, cells, keep, onBothEngines, settle, stats, until, untilReady } from "./support.js";

/** @typedef {import("playwright-core").Page} Page */

const test = await onBothEngines();

const EMPTY = "?size=64&zoom=20&x=0&y=0";
/** Where things are in a page of the size `SMALL`. */
const RESTORE = { x: 60, y: 103 };
const SECOND_OPEN = { x: 250, y: 342 };
/** What the first release left in storage after a glider was drawn and stepped. */
const RELEASED = "#CXRLE Pos=-1,0 Gen=1\nx = 3, y = 3, rule = B3/S23:T64,64\nobo$b2o$bo!\n";

/**
 * The last line of each kept drawing, the latest first.
 * @param {Page} page
 */
const kept = (page) => page.evaluate(() => Object.keys(localStorage).sort().reverse().map((key) => localStorage[key].trim().split("\n").pop()));

test.anyEngine("the first release's drawing opens, and drawings outlast a reload at once and another tab", (site) =>
  site.visit("status.js", async (/** @type {Page} */ page) => {
    await page.evaluate((rle) => localStorage.setItem("teralife.drawing", rle), RELEASED);
    await page.goto(site.url + EMPTY);
    await untilReady(page);
    await settle(page);
    await keep(page, `offer-${site.engine}`);
    await page.mouse.dblclick(RESTORE.x, RESTORE.y);
    await settle(page);
    assert.equal(await page.evaluate(() => teralife.rle()), RELEASED, "restored, and the second click drew nothing");

    await page.keyboard.press("Shift+C");
    await settle(page);
    await page.mouse.move(210, 250);
    await page.mouse.down();
    await page.mouse.move(260, 250);
    // The page asks to stay for as long as the stroke has not been kept.
    const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await page.evaluate(() => location.reload());
    await asked;
    await page.mouse.up();
    await page.keyboard.press("g");
    const [row] = await until(() => kept(page), (all) => all.length === 2);
    assert.match(row, /^\d+o!$/);
    page.on("dialog", () => assert.fail("there is nothing left to lose"));
    await page.reload();
    await untilReady(page);
    await settle(page);
    await page.mouse.click(360, 280);

    const other = await page.context().newPage();
    await other.goto(site.url + EMPTY);
    await untilReady(other);
    await until(() => kept(other), (all) => all.length === 3);
    await other.keyboard.press("Shift+O");
    await settle(other);
    await keep(other, "recent");
    await other.mouse.dblclick(SECOND_OPEN.x, SECOND_OPEN.y);
    await settle(other);
    assert.equal(await cells(other), row);
    assert.deepEqual(await kept(other), ["o!", row, "obo$b2o$bo!"]);
  }, { ...SMALL, ready: false }));

test.anyEngine("a paste that comes with a copy takes the new cells, and full storage is asked about", (site) =>
  site.visit(`${EMPTY}#rle=${encodeURIComponent("x=3,y=1\n3o!")}`, async (/** @type {Page} */ page) => {
    await page.mouse.move(250, 260);
    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
      for (const key of ["a", "c"]) dispatchEvent(new KeyboardEvent("keydown", { key, ctrlKey: true }));
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", "x=1,y=1\no!");
      document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    });
    await settle(page);
    await page.mouse.dblclick(250, 290);
    await settle(page);
    assert.equal((await stats(page)).population, 6);
    await keep(page, `not-kept-${site.engine}`);
    const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await page.evaluate(() => location.reload());
    await asked;
  }, SMALL));

test("the click that gives an embedded app the focus draws nothing, and it keeps no drawings", (site) =>
  site.visit("status.js", async (/** @type {Page} */ page) => {
    await page.evaluate(async () => {
      const { mount } = await import("./teralife.js");
      const canvas = document.createElement("canvas");
      canvas.style.cssText = "width:480px;height:380px";
      document.body.replaceChildren(canvas);
      window.teralife = await mount(canvas, { size: 64 });
    });
    for (const population of [0, 1]) {
      await page.mouse.click(250, 220);
      await settle(page);
      assert.equal((await stats(page)).population, population);
    }
    assert.deepEqual(await kept(page), []);
  }, { ...SMALL, ready: false }));
