// The 3D view: drag to turn it, scroll or pinch to zoom, click to pick a point of the cloud.
// A worker draws it, so that nothing here keeps Stop waiting.

const PERIOD = 150, TIMEOUT = 4000, WIDEST = 720, SHAPE = 3 / 4, FOCAL = 1.0, STILL = 6;
const LOOK_AT = [0.4, -0.05, 0.2];

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Rows of the 3 by 4 matrix that takes a point to the camera's right, down and forward. */
function cameraOf({ bearing, elevation, distance }) {
  const [cb, sb, ce, se] = [Math.cos(bearing), Math.sin(bearing), Math.cos(elevation), Math.sin(elevation)];
  const axes = [[-sb, cb, 0], [se * cb, se * sb, -ce], [-ce * cb, -ce * sb, -se]];
  const eye = LOOK_AT.map((at, i) => at - distance * axes[2][i]);
  return axes.flatMap((axis) => [...axis, -axis.reduce((sum, part, i) => sum + part * eye[i], 0)]);
}

/** `onPick` gets [x, y, z]. Gives `project`, from a point to pixels of the canvas as it is shown. */
export function mountView(canvas, { onPick, onTurn, name = "view" } = {}) {
  const worker = new Worker("/static/view_worker.js");
  const orbit = { bearing: -0.45, elevation: 0.62, distance: 1.6 };
  const surface = canvas.transferControlToOffscreen();
  worker.postMessage({ canvas: surface, base: `/${name}` }, [surface]);
  worker.onmessage = ({ data }) => {
    if (data.picked) onPick?.(data.picked);
    else canvas.dataset.points = data.points;
  };

  function aim() {
    if (!canvas.clientWidth) return;
    const width = clamp(Math.round(canvas.clientWidth * devicePixelRatio), 1, WIDEST);
    worker.postMessage({ camera: cameraOf(orbit), width, height: Math.ceil(width * SHAPE), focal: FOCAL * width });
    onTurn?.();
  }
  function zoom(factor) {
    orbit.distance = clamp(orbit.distance * factor, 0.4, 4);
    aim();
  }

  const pointers = new Map();
  let travel = 0;
  canvas.addEventListener("pointerdown", (event) => {
    travel = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const [x, y] = pointers.get(event.pointerId), [dx, dy] = [event.clientX - x, event.clientY - y];
    const [, other] = [...pointers].find(([id]) => id !== event.pointerId) ?? [];
    pointers.set(event.pointerId, [event.clientX, event.clientY]);
    if (other) {
      const gap = (px, py) => 1 + Math.hypot(px - other[0], py - other[1]);
      zoom(gap(x, y) / gap(event.clientX, event.clientY));
    } else if ((travel += Math.hypot(dx, dy)) > STILL) {
      orbit.bearing -= (4 * dx) / canvas.clientWidth;
      orbit.elevation = clamp(orbit.elevation + (4 * dy) / canvas.clientWidth, 0, Math.PI / 2);
      aim();
    }
  });
  for (const end of ["pointerup", "pointercancel"]) {
    canvas.addEventListener(end, (event) => pointers.delete(event.pointerId));
  }
  canvas.addEventListener("click", (event) => {
    if (travel > STILL || event.detail > 1) return;
    worker.postMessage({ pick: [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight] });
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 800));
  }, { passive: false });
  new ResizeObserver(aim).observe(canvas);

  let shown = "";
  async function refresh() {
    try {
      if (document.hidden || !canvas.clientWidth) return;
      const reply = await fetch(`/${name}/state`, { signal: AbortSignal.timeout(TIMEOUT) });
      if (reply.ok && shown !== (shown = await reply.text())) worker.postMessage({ state: JSON.parse(shown) });
    } catch {
      // The page says that the connection is lost.
    } finally {
      setTimeout(refresh, PERIOD);
    }
  }
  refresh();

  return {
    project(point) {
      const camera = cameraOf(orbit), width = canvas.clientWidth;
      const [x, y, z] = [0, 4, 8].map((row) => point.reduce((sum, part, i) => sum + part * camera[row + i], camera[row + 3]));
      return [width * (0.5 + (FOCAL * x) / z), width * (SHAPE / 2 + (FOCAL * y) / z)];
    },
  };
}
