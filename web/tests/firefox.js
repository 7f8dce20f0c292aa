// Opens the site in a real Firefox, over WebDriver BiDi. Playwright drives only its own build.
import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";
import { findProgram, serve, untilReady } from "./support.js";

const PREFERENCES = {
  "dom.webgpu.enabled": false,
  // Lets the tests read the clipboard without a prompt.
  "dom.events.testing.asyncClipboard": true,
};

/** The same as `openSite`, but its pages are Puppeteer's. */
export async function openSiteInFirefox() {
  const { server, network, url } = await serve();
  const executablePath = findProgram("FIREFOX", ["firefox-esr", "firefox"]);
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox: PREFERENCES, timeout: 90_000 });
  return {
    url,
    network,
    async visit(link, body, { ready = true, script, viewport = { width: 900, height: 600 } } = {}) {
      const context = await browser.createBrowserContext();
      const faults = [];
      try {
        const page = await context.newPage();
        page.setDefaultTimeout(90_000);
        page.on("pageerror", (error) => faults.push(error.message));
        await page.setViewport(viewport);
        if (script) await page.evaluateOnNewDocument(script);
        await page.goto(url + link);
        if (ready) await untilReady(page);
        await body(page);
        assert.deepEqual(faults, []);
      } finally {
        await context.close();
      }
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}
