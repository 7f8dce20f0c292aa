// Chromium's compiler is stricter than naga, so every shader is compiled there too.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { native, openSite } from "./support.js";

const site = await openSite();
after(() => site.close());

for (const rule of ["B3/S23", "B/S", "B3/S2-i34q", "Immigration", "QuadLife", "12/2/256H"]) {
  test(`every shader for ${rule} compiles in Chromium`, () => {
    const shaders = native(`kernel --all --rule ${rule}`);
    assert.ok(Object.keys(shaders).length > 20);
    const compile = async (shaders) => {
      const device = await (await navigator.gpu.requestAdapter()).requestDevice();
      const faults = [];
      for (const [name, code] of Object.entries({ ...shaders, broken: "fn f() -> u32 { return 1u & 2u | 3u; }" })) {
        const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
        faults.push(...messages.filter(({ type }) => type === "error").map(({ lineNum, message }) => `${name}:${lineNum}: ${message}`));
      }
      return faults;
    };
    const check = async (page) => {
      const faults = await page.evaluate(compile, shaders);
      assert.match(faults.pop(), /^broken/, "the check must be able to fail");
      assert.deepEqual(faults, []);
    };
    return site.visit("status.js", check, { ready: false });
  });
}
