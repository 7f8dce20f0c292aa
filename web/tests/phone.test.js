// The page on a phone, down to the narrowest.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { keep, liveBounds, openSite, settle, stats, untilStats } from "./support.js";

const site = await openSite({ webgpu: false });
after(() => site.close());

/** The row's buttons, from the left. */
const BUTTONS = ["Menu", "Undo", "Reset", "Start", "Step", "Patterns"];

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
      const scene = await liveBounds(page, { x: 0, y: height / 3, width, height: height / 4 });
      assert.ok(scene.width >= 12 * 13 && scene.x > 0 && scene.x + scene.width < width, JSON.stringify(scene));

      await press("Step");
      await untilStats(page, ({ generation }) => generation === 1);
      await press("Reset");
      await untilStats(page, ({ generation }) => generation === 0);
      await press("Menu");
      await keep(page, `phone-${width}-menu`);
      await page.keyboard.press("Escape");
      await settle(page);

      const { checksum } = await stats(page);
      await press("Patterns");
      await keep(page, `phone-${width}-gallery`);
      const before = await page.screenshot();
      const session = await page.context().newCDPSession(page);
      // A frame follows each move, however slow this machine is.
      for (const [type, up] of [["touchStart", 150], ["touchMove", 200], ["touchMove", 350], ["touchEnd"]]) {
        await session.send("Input.dispatchTouchEvent", { type, touchPoints: up ? [{ x: width / 2, y: height - up }] : [] });
        await settle(page);
      }
      assert.ok(!before.equals(await page.screenshot()), "it has scrolled");
      assert.notEqual(await page.evaluate(() => document.activeElement.tagName), "INPUT");
      assert.equal((await stats(page)).checksum, checksum);
    };
    const size = { width, height };
    return site.visit("", body, { viewport: size, screen: size, deviceScaleFactor: 2, hasTouch: true, isMobile: true });
  });
}
