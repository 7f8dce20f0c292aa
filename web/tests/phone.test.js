// The page on a phone, down to the narrowest.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { NEWBORN, keep, liveBounds, openSite, settle, stats, swipe, until, untilReady, untilStats } from "./support.js";

const site = await openSite({ webgpu: false });
after(() => site.close());

/** The row's buttons, from the left. */
const BUTTONS = ["Menu", "Undo", "Fit", "Start", "Step", "Patterns"];

const phone = (width, height) => ({ viewport: { width, height }, screen: { width, height }, deviceScaleFactor: 2, hasTouch: true, isMobile: true });

for (const [width, height] of [[390, 780], [320, 568]]) {
  test(`${width} px wide, the opening scene has cells to tap, the row runs it, and scrolling raises no keyboard`, () => {
    const body = async (page) => {
      const tap = async (x, y) => {
        await page.touchscreen.tap(x, y);
        await settle(page);
      };
      const press = (name) => tap((width * (BUTTONS.indexOf(name) + 0.5)) / BUTTONS.length, height - 28);
      await settle(page);
      await keep(page, `phone-${width}`);
      // The pulsar is 13 cells wide.
      const scene = await liveBounds(page, { x: 0, y: 0.45 * height, width, height: height / 5 }, NEWBORN);
      assert.ok(scene.width >= 12 * 13 && scene.x > 0 && scene.x + scene.width < width, JSON.stringify(scene));

      await press("Step");
      await untilStats(page, ({ generation }) => generation === 1);
      await press("Undo");
      await untilStats(page, ({ generation }) => generation === 0);
      await press("Menu");
      await keep(page, `phone-${width}-menu`);
      await page.keyboard.press("Escape");
      await settle(page);

      const { checksum } = await stats(page);
      await press("Patterns");
      await keep(page, `phone-${width}-gallery`);
      const before = await page.screenshot();
      // A finger that rests on a row makes a long press, which does not scroll. A busy machine can make it rest.
      await until(async () => {
        await swipe(page, [150, 200, 350].map((up) => ({ x: width / 2, y: height - up })), { atOnce: true });
        return !before.equals(await keep(page, `phone-${width}-scrolled`));
      });
      assert.notEqual(await page.evaluate(() => document.activeElement.tagName), "INPUT");
      assert.equal((await stats(page)).checksum, checksum);
    };
    return site.visit("", body, phone(width, height));
  });
}

test("a double tap on Menu opens the menu, and runs none of its rows", () => {
  const body = async (page) => {
    const tapMenu = async () => {
      await page.touchscreen.tap(30, 530);
      await settle(page);
    };
    const top = async () => (await page.screenshot({ clip: { x: 20, y: 15, width: 280, height: 200 } })).toString("base64");
    await tapMenu();
    const [menu] = await until(async () => [await top(), await settle(page).then(top)], ([first, second]) => first === second);
    await page.keyboard.press("Escape");
    await until(async () => (await top()) !== menu);

    // The page's clock stands still, so that the taps are close in time however slow this machine is.
    await page.evaluate(() => {
      const now = performance.now();
      performance.now = () => now;
    });
    await tapMenu();
    await tapMenu();
    await page.evaluate(() => delete performance.now);
    await until(async () => (await top()) === menu);
    await keep(page, "phone-double-tap");
  };
  return site.visit("?pattern=glider&size=16", body, phone(320, 568));
});

const EMBEDDINGS = {
  canvas: async () => {
    const { mount } = await import("./teralife.js");
    window.teralife = await mount(document.querySelector("div").appendChild(document.createElement("canvas")), { size: 16 });
  },
  frame: async () => {
    const frame = document.querySelector("div").appendChild(Object.assign(document.createElement("iframe"), { src: ".?size=16" }));
    while (!frame.contentWindow.teralife) await new Promise((resolve) => setTimeout(resolve, 40));
    window.teralife = frame.contentWindow.teralife;
  },
};

for (const [name, embed] of Object.entries(EMBEDDINGS)) {
  test(`a swipe over an embedded ${name} scrolls the page, unless a tap has given it the focus`, () => {
    const body = async (page) => {
      const post = `<!doctype html><meta name="viewport" content="width=device-width, initial-scale=1">
        <style>body { margin: 0; height: 3000px } div > * { display: block; border: 0; width: 100%; height: 500px }</style><div></div>`;
      await page.route("**/post.html", (route) => route.fulfill({ contentType: "text/html", body: post }));
      await page.goto(`${site.url}post.html`);
      await page.evaluate(embed);
      await untilReady(page);
      const swipeUp = (from) => swipe(page, [0, 40, 80, 80].map((up) => ({ x: 200, y: from - up })));
      const scrolls = async (from) => {
        await swipeUp(from);
        await until(() => page.evaluate(() => scrollY), (scrolled) => scrolled > 40);
        await until(async () => {
          await page.evaluate(() => scrollTo(0, 0));
          await settle(page);
          return page.evaluate(() => scrollY === 0);
        });
      };
      await scrolls(300);
      await page.touchscreen.tap(200, 200);
      await settle(page);
      assert.equal((await stats(page)).population, 0);

      await swipeUp(300);
      const { population } = await untilStats(page, (now) => now.population > 2);
      assert.equal(await page.evaluate(() => scrollY), 0);
      await keep(page, `phone-embedded-${name}`);

      // A touch elsewhere gives the fingers back to the page. A frame hears only of a tap there.
      if (name === "frame") await page.touchscreen.tap(200, 700);
      else await scrolls(700);
      await scrolls(400);
      assert.equal((await stats(page)).population, population);

      // A button works at the first tap.
      await page.touchscreen.tap((390 * (BUTTONS.indexOf("Step") + 0.5)) / BUTTONS.length, 472);
      await untilStats(page, ({ generation }) => generation === 1);
    };
    return site.visit("status.js", body, { ...phone(390, 780), ready: false });
  });
}
