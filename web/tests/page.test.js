// The page around the app: embedding, and never being blank.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { SMALL, alertText, keep, liveBounds, native, openSite, settle, stats, until, untilReady, untilStats } from "./support.js";

const site = await openSite();
// Drawing through a software GPU is slow, so tests that do not depend on the engine go without.
const withoutGpu = await openSite({ webgpu: false });
after(() => Promise.all([site.close(), withoutGpu.close()]));

test("an insecure origin runs on workers, and is explained where the GPU was asked for", async () => {
  const script = () => Object.defineProperty(window, "isSecureContext", { value: false });
  await site.visit("", async (page) => assert.equal((await stats(page)).engine, "cpu"), { ...SMALL, script });
  await site.visit("?engine=gpu", async (page) => assert.match(await alertText(page), /https/), { ready: false, script });
});

test("engine=cpu takes workers although there is WebGPU", () =>
  site.visit("?engine=cpu&pattern=r-pentomino&size=200&zoom=4", async (page) => {
    const { engine, population } = await page.evaluate(() => teralife.step(100));
    assert.deepEqual([engine, population, page.workers().length], ["cpu", 121, 1]);
    await until(() => liveBounds(page, { x: 250, y: 200, width: 400, height: 200 }));
  }));

test("too little memory is explained", () => {
  const script = () => (WebAssembly.instantiate = () => Promise.reject(new RangeError("out of memory")));
  return site.visit("", async (page) => assert.match(await alertText(page), /out of memory.*reload/), { ready: false, script });
});

test("a lost device is replaced, and one that cannot be is explained", () => {
  const script = () => {
    const request = GPUAdapter.prototype.requestDevice;
    GPUAdapter.prototype.requestDevice = async function (...args) {
      if (window.refuse) throw new Error("gone");
      return (window.device = await request.apply(this, args));
    };
  };
  const body = async (page) => {
    const { checksum } = await page.evaluate(() => teralife.step(3));
    // An idle page must notice too.
    await settle(page);
    await page.evaluate(() => (window.lost = window.device).destroy());
    await until(() => page.evaluate(() => window.device !== window.lost));
    await untilStats(page, (now) => now.checksum === checksum && now.generation === 3);
    await until(() => liveBounds(page, { x: 250, y: 200, width: 400, height: 200 }));
    await page.evaluate(() => Object.assign(window, { refuse: true }).device.destroy());
    assert.match(await alertText(page), /GPU was lost.*reload/);
    await assert.rejects(stats(page), /GPU was lost/);
  };
  return site.visit("?size=200&soup=0.4&seed=1", body, { script });
});

test("an embedded app takes the keys and the wheel only while it has the focus", () => {
  const body = async (page) => {
    const step = async () => {
      await page.evaluate(() => (document.querySelector("output").value = ""));
      await page.click("#step");
      return until(() => page.textContent("output"));
    };
    await until(() => page.evaluate(() => document.querySelector("#step").onclick !== null));
    await page.keyboard.press("g");
    await page.mouse.move(450, 300);
    await page.mouse.wheel(0, 40);
    await until(() => page.evaluate(() => scrollY), (scrolled) => scrolled === 40);
    assert.equal(await step(), "41 cells at generation 30");
    await page.mouse.click(450, 300, { button: "right" });
    await page.keyboard.press("Space");
    await page.mouse.wheel(0, 40);
    await page.evaluate(async () => {
      for (let frames = 0; frames < 6; frames++) await new Promise(requestAnimationFrame);
    });
    assert.equal(await page.evaluate(() => scrollY), 40);
    assert.match(await step(), /generation 61$/);
    await keep(page, "embedded");
    // On a small torus, the gun's own gliders would have come back and wrecked it by now.
    await page.evaluate(() => Promise.all(Array.from({ length: 100 }, () => document.querySelector("#step").onclick())));
    const { population } = native("run gosper-glider-gun --surface plane --generations 3061 --json");
    assert.equal(await page.textContent("output"), `${population} cells at generation 3061`);
  };
  return site.visit("embed.html", body, { ready: false });
});

test("mount gives the world that was asked for, or rejects", () => {
  const mounted = async (options) => {
    const { mount } = await import("./teralife.js");
    const canvas = document.body.appendChild(document.createElement("canvas"));
    try {
      const life = await mount(canvas, options);
      const { width, generation } = await life.stats();
      life.destroy();
      return `${width} wide at generation ${generation}`;
    } catch (error) {
      return error.message;
    }
  };
  const body = async (page) => {
    for (const [options, why] of [
      [{ pattern: "acron" }, /built-in/],
      [{ rule: "B39/S23" }, /'9'/],
      [{ pattern: "glider", autoplay: "yes" }, /autoplay is not/],
      [{ pattern: "glider", zoom: -1 }, /zoom is not a number above 0/],
      [{ pattern: "glider", rle: "3o!" }, /both pattern and rle/],
      [{ pattern: "glider", seed: 1 }, /seed but no soup/],
      [{ rle: "#CXRLE Gen=9\nx=3,y=1\n3o!", generation: 5 }, /nothing before generation 9/],
      [{ rle: [[0, 1], [1, 1]] }, /rle must be a string/],
      [{ size: [30] }, /size must be a number/],
      [{ size: 30, soup: 0.5, seed: 2 ** 60 }, /seed is too large.*bigint/],
      [512, /as an object/],
    ]) {
      assert.match(await page.evaluate(mounted, options), why);
    }
    assert.equal(await page.evaluate(mounted, { size: 90, soup: 0.5, seed: 2n ** 60n, x: null, zoom: "4", autoplay: false, generation: 3 }), "90 wide at generation 3");
    assert.equal(await page.evaluate(mounted, { size: 9500, rule: "QuadLife" }), "9500 wide at generation 0");
  };
  return withoutGpu.visit("status.js", body, { ready: false });
});

/** Mounts on the page's one canvas. Gives the torus's width, or why not, and what the visitor then sees. */
const mountOnce = (page, options) =>
  page.evaluate(async (options) => {
    const { mount } = await import("./teralife.js");
    const canvas = document.querySelector("canvas") ?? document.body.appendChild(document.createElement("canvas"));
    const result = await mount(canvas, options).then(
      async (life) => (await (window.teralife = life).stats()).width,
      (error) => error.message,
    );
    return `${result}; ${canvas.checkVisibility() ? "canvas" : "no canvas"}, ${document.querySelectorAll("[role=alert]").length} alerts`;
  }, options);

test("a canvas can be mounted again after a refusal or destroy, but not twice at once", () => {
  const body = async (page) => {
    assert.match(await mountOnce(page, { sise: 30 }), /no option "sise".*size.*; no canvas, 1 alerts/);
    assert.match(await mountOnce(page, { engine: "fast" }), /auto.*; no canvas, 1 alerts/);
    assert.equal(await mountOnce(page, { size: 30 }), "30; canvas, 0 alerts");
    assert.match(await mountOnce(page, { size: 40 }), /already.*; canvas, 0 alerts/);
    assert.equal((await stats(page)).width, 30);
    for (const engine of ["cpu", "gpu"]) {
      await page.evaluate(() => teralife.destroy());
      await until(() => page.workers().length === 0);
      assert.equal(await mountOnce(page, { size: 50, engine }), "50; canvas, 0 alerts");
      assert.equal((await stats(page)).engine, engine);
    }
  };
  return site.visit("status.js", body, { ready: false });
});

test("a failed or truncated download is explained, and can be tried again", () => {
  const body = async (page) => {
    const half = async (route) => route.fulfill({ body: (await (await route.fetch()).body()).subarray(0, 100_000) });
    const failures = [
      [(route) => route.abort(), /could not be downloaded\. Check the connection/],
      [(route) => route.fulfill({ status: 503 }), /could not be downloaded \(503\)/],
      [half, /damaged.*Reload/],
    ];
    for (const [handler, message] of failures) {
      await page.route("**/*.wasm", handler, { times: 1 });
      assert.match(await mountOnce(page, {}), message);
      assert.match(await alertText(page), message);
    }
    assert.equal(await mountOnce(page, { size: 30 }), "30; canvas, 0 alerts");
  };
  return site.visit("status.js", body, { ready: false });
});

test("where the clipboard is refused, Share shows the link, selected", () => {
  const script = () => (Clipboard.prototype.writeText = () => Promise.reject(new DOMException("no", "NotAllowedError")));
  const body = async (page) => {
    await page.keyboard.press("Shift+L");
    const selected = await page.getByRole("textbox").evaluate((box) => box.value.slice(box.selectionStart, box.selectionEnd));
    assert.ok(selected.startsWith(withoutGpu.url) && selected.includes("rle="), selected);
    await keep(page, "refused-clipboard");
    // Both come within one frame.
    await Promise.all([page.keyboard.press("Escape"), page.keyboard.press("Space")]);
    await untilStats(page, ({ generation }) => generation === 1);
  };
  return withoutGpu.visit("?pattern=glider&size=30", body, { script });
});

test("G works under a Cyrillic layout and once while held, and Tab moves between a dialog's fields", () =>
  withoutGpu.visit("?pattern=block&size=30", async (page) => {
    const pressG = (repeat) => page.evaluate((repeat) => dispatchEvent(new KeyboardEvent("keydown", { key: "п", code: "KeyG", repeat })), repeat);
    await pressG(false);
    await untilStats(page, ({ generation }) => generation > 0);
    await pressG(true);
    await settle(page);
    const before = (await stats(page)).generation;
    await untilStats(page, ({ generation }) => generation > before + 2);
    await page.evaluate(() => teralife.step(0));

    // From the new torus's size, past its two kinds of cells, to its rule.
    for (const keys of [["n"], ["Control+a", ..."40x20"], ["Tab"], ["Tab"], ["Tab"], ["Control+a", ..."b36/s23"], ["Enter"]]) {
      for (const key of keys) await page.keyboard.press(key);
      await settle(page);
    }
    await untilStats(page, ({ width, height, rule }) => width === 40 && height === 20 && rule === "B36/S23");
  }));

test("a pattern that names no torus is on the plane, by link, load and mount", () =>
  site.visit("?pattern=gosper-glider-gun", async (page) => {
    const gun = await page.evaluate(() => teralife.rle());
    const { checksum } = native("run gosper-glider-gun --surface plane --generations 300 --json");
    const isRight = (found) => assert.deepEqual([found.surface, found.checksum], ["plane", checksum]);
    isRight(await page.evaluate(() => teralife.step(300)));
    await page.evaluate(() => teralife.load("x=1,y=1,rule=B3/S23:T8,8\no!"));
    isRight(await page.evaluate((gun) => teralife.load(gun).then(() => teralife.step(300)), gun));
    const far = await page.evaluate(() => teralife.step(3e12));
    assert.deepEqual([far.engine, far.population, far.checksum, page.workers().length], ["hashlife", 5e11 + 86, null, 1]);
    await page.goto(`${site.url}?generation=300#rle=${encodeURIComponent(gun)}`);
    await untilReady(page);
    isRight(await stats(page));
    const mounted = await page.evaluate(async (rle) => {
      const { mount } = await import("./teralife.js");
      const life = await mount(document.body.appendChild(document.createElement("canvas")), { rle, generation: 300, engine: "gpu" });
      return life.stats();
    }, gun);
    isRight(mounted);
    assert.equal(mounted.engine, "gpu");
  }, SMALL));

test("a link with a wrong view still opens its pattern", () =>
  withoutGpu.visit("?pattern=acorn&zoom=-1", async (page) => {
    assert.equal((await stats(page)).population, 7);
    await keep(page, "wrong-zoom");
  }));

test("a kernel that the driver gets wrong gives way to another, and all of them to workers", async () => {
  const { checksum } = native("run --size 600x400 --soup 0.4 --seed 3 --generations 20 --json");
  for (const [wrongKernels, engine] of [[1, "gpu"], [3, "cpu"]]) {
    // The first shapes of kernel to be compiled step no tile.
    const script = `{
      const [create, start, wrong] = [GPUDevice.prototype.createShaderModule, "fn tiles_to_step() -> u32 {", new Set()];
      GPUDevice.prototype.createShaderModule = function ({ label, code }) {
        if (code.includes(start) && wrong.size < ${wrongKernels}) wrong.add(label);
        if (wrong.has(label)) code = code.replace(start, start + " return 0u; } fn unused() -> u32 {");
        return create.call(this, { label, code });
      };
    }`;
    const body = async (page) => {
      const found = await page.evaluate(() => teralife.step(20));
      assert.deepEqual([found.checksum, found.engine], [checksum, engine]);
      await settle(page);
      await keep(page, `wrong-driver-${engine}`);
    };
    await site.visit("?size=600x400&soup=0.4&seed=3", body, { ...SMALL, script });
  }
});
