// Keeps the picture of each figure[data-camera] up to date, and marks one that is not.

import { poll } from "/static/shell.js";

const PERIOD = 200, PICTURE_TIMEOUT = 4000;

/** Greys a figure under `text`, or with none shows it as it is. */
export function markStale(figure, text) {
  const mark = figure.querySelector(".stale");
  mark.hidden = !text;
  if (mark.textContent !== text) mark.textContent = text;
}

async function show(figure, { taken, size, stale }) {
  const image = figure.querySelector("img");
  if (taken && figure.dataset.taken !== String(taken)) {
    const address = `/cameras/picture?${new URLSearchParams({ name: figure.dataset.camera })}`;
    try {
      const reply = await fetch(address, { signal: AbortSignal.timeout(PICTURE_TIMEOUT) });
      const [old, fresh] = [image.src, URL.createObjectURL(await reply.blob())];
      image.src = fresh;
      await image.decode().finally(() => URL.revokeObjectURL(old));
      figure.dataset.taken = taken;
      // What is drawn over the picture is placed in the camera's pixels.
      figure.style.setProperty("--width", size[0]);
      figure.style.setProperty("--height", size[1]);
    } catch {
      stale = "Stale: the new picture did not load.";
    }
  }
  markStale(figure, stale);
}

poll("/cameras/state", PERIOD, async (cameras) => {
  for (const figure of document.querySelectorAll("figure[data-camera]")) {
    await show(figure, cameras[figure.dataset.camera]);
  }
});
