// What stands in the canvas's place while the app loads, or when it cannot run.

/**
 * Hides `canvas` behind a message, as plain text.
 * @param {HTMLCanvasElement} canvas
 */
export function statusFor(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  const box = document.createElement("div");
  const text = box.appendChild(document.createElement("p"));
  const bar = box.appendChild(document.createElement("progress"));
  const display = canvas.style.display;
  box.style.cssText = `box-sizing:border-box;width:${width}px;max-width:100%;min-height:${height}px;padding:1em;
    display:grid;place-content:center;justify-items:center;background:#0e1117;color:#ebf0f5;font:16px/1.5 sans-serif`;
  text.style.cssText = "max-width:32em;overflow-wrap:anywhere";
  return {
    /**
     * @param {string} message
     * @param {number} [fraction] How much has loaded; without it, the message is an error.
     */
    show(message, fraction) {
      text.textContent = message;
      box.role = fraction === undefined ? "alert" : "status";
      bar.hidden = fraction === undefined;
      bar.value = fraction ?? 0;
      canvas.before(box);
      canvas.style.display = "none";
    },
    hide() {
      box.remove();
      canvas.style.display = display;
    },
  };
}

/** Throws unless this browser offers a GPU. */
export async function checkBrowser() {
  if (!isSecureContext) {
    throw new Error("Browsers offer WebGPU only to secure pages. Open this one over https://, or from localhost.");
  }
  const advice = "Try a recent Chrome, Edge, Firefox or Safari, with graphics acceleration turned on in its settings.";
  if (!("gpu" in navigator) || !navigator.gpu) {
    throw new Error(`teralife needs WebGPU, which this browser does not have. ${advice}`);
  }
  if (!(await navigator.gpu.requestAdapter())) {
    throw new Error(`teralife needs WebGPU, and this browser found no GPU that it can use. ${advice}`);
  }
}

/**
 * Fetches `url`, telling `report` how much has come.
 * @param {URL} url
 * @param {(message: string, fraction: number) => void} report
 */
export async function download(url, report) {
  const response = await fetch(url);
  if (!response.ok || !response.body) {
    throw new Error(`teralife could not be downloaded (${response.status}). Check the connection, and reload.`);
  }
  // A compressed length says little about the bytes that come out.
  const length = response.headers.has("content-encoding") ? 0 : Number(response.headers.get("content-length"));
  const reader = response.body.getReader();
  const parts = [];
  for (let part = await reader.read(), loaded = 0; !part.done; part = await reader.read()) {
    parts.push(part.value);
    loaded += part.value.length;
    report(`Loading teralife: ${(loaded / 1e6).toFixed(1)} MB`, loaded / (length || loaded + 2e6));
  }
  return new Blob(parts).arrayBuffer();
}
