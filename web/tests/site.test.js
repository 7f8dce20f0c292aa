// What surrounds the app: the page's name and icon, its fonts, its settings, and the canvas that it is lent.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PNG } from "pngjs";
import { SMALL, keep, openSite, settle, until, untilReady } from "./support.js";

const site = await openSite({ webgpu: false });
const withGpu = await openSite();
after(() => Promise.all([site.close(), withGpu.close()]));

/** Opens an empty page of the site's origin, with this HTML. */
const onBlankPage = (site, html, body, options) =>
  site.visit("status.js", (page) => page.evaluate((html) => (document.body.innerHTML = html), html).then(() => body(page)), { ready: false, ...options });

const mount = (page, options) =>
  page.evaluate(async (options) => {
    window.teralife = await (await import("./teralife.js")).mount(document.querySelector("canvas"), options);
  }, options);

test("the page says what it is while it loads, and has pictures for tabs and previews", () => {
  const body = async (page) => {
    const held = new Promise((resolve) => page.route("**/*.wasm", resolve));
    await page.goto(site.url);
    const download = await held;
    assert.match(await page.title(), /Game of Life/);
    assert.match(await page.innerText("body"), /^Loading teralife\s+teralife\s+Conway's Game of Life, from a single glider/);
    await keep(page, "loading");
    await download.continue();
    await untilReady(page);
    assert.equal(await page.isVisible("header"), false);
    assert.deepEqual(await page.locator("canvas").boundingBox(), { x: 0, y: 0, ...SMALL.viewport });

    const pictures = page.locator("link[rel*=icon], meta[property='og:image']");
    const widths = await pictures.evaluateAll((tags) =>
      Promise.all(tags.map(async (tag) => {
        const image = Object.assign(new Image(), { src: tag.href ?? tag.content });
        await image.decode();
        return image.width;
      })),
    );
    assert.ok(widths.length === 4 && widths.every((width) => width >= 150), `${widths}`);
  };
  return site.visit("status.js", body, { ...SMALL, ready: false });
});

test("the browser draws the scripts that the app's fonts lack", async () => {
  const pictures = [];
  // The error quotes the size. With no font for Hebrew, each of these would be the same three boxes.
  for (const size of ["אבג", "שלם"]) {
    const body = async (page) => {
      await settle(page);
      pictures.push(await keep(page, "other-scripts"));
    };
    await site.visit(`?size=${size}`, body, SMALL);
  }
  assert.ok(!pictures[0].equals(pictures[1]));
});

test("settings are kept apart from the drawings, and storage that fails loses only them", () =>
  onBlankPage(site, "", async (page) => {
    const results = await page.evaluate(async () => {
      const { storage } = await import("./storage.js");
      const before = storage.readSettings();
      storage.write(5, "3o!");
      storage.writeSettings("grid = false");
      const stored = [storage.readSettings(), storage.keys(), storage.read(5)];
      Object.defineProperty(window, "localStorage", { get: () => JSON.parse("forbidden") });
      storage.writeSettings("grid = true");
      return [before, ...stored, storage.readSettings()];
    });
    assert.deepEqual(results, [null, "grid = false", [5], "3o!", null]);
  }));

test("an embedded app neither reads nor writes the page's settings", () => {
  const script = () => {
    window.uses = 0;
    Object.defineProperty(window, "localStorage", { get: () => void window.uses++ });
  };
  const body = async (page) => {
    await mount(page, { pattern: "glider" });
    await page.click("canvas", { button: "right" });
    await page.keyboard.press("l");
    await settle(page);
    assert.equal(await page.evaluate(() => window.uses), 0);
  };
  return onBlankPage(site, "<canvas></canvas>", body, { script });
});

for (const each of [site, withGpu]) {
  test(`${each.engine}: a canvas with no CSS size keeps its size at 2×, even if it was hidden, and destroy blanks it`, () => {
    const body = async (page) => {
      const canvas = page.locator("canvas");
      const sizes = () => canvas.evaluate(({ clientWidth, clientHeight, width, height }) => [clientWidth, clientHeight, width, height]);
      const colours = async () => {
        const { data } = PNG.sync.read(await canvas.screenshot());
        return new Set(Array.from({ length: data.length / 4 }, (_, pixel) => data.readUInt32LE(4 * pixel))).size;
      };
      await mount(page, { pattern: "glider" });
      await page.evaluate(() => (document.querySelector("div").hidden = false));
      await settle(page);
      assert.deepEqual(await sizes(), [320, 240, 640, 480]);
      assert.ok((await colours()) > 2);

      await page.evaluate(() => teralife.destroy());
      await until(colours, (count) => count === 1, 20);
      assert.deepEqual(await sizes(), [320, 240, 320, 240]);
      assert.equal(await canvas.getAttribute("style"), "");
    };
    return onBlankPage(each, "<div hidden><canvas width=320 height=240></canvas></div>", body, { deviceScaleFactor: 2 });
  });
}
