// Draws the 3D view with a depth buffer of its own. WebGL takes whole cores where there is no GPU.

const NEAREST = 0.05, POINT_SIZE = 0.011, PICK_REACH = 0.02;
const BACKGROUND = 0xffe9e2dd, NO_POINT = -1;

// `cloud` has x, y, z in millimetres and r, g, b; `robot` is as browser_view.py describes it.
const scene = { cloud: new Int16Array(), robot: new Float32Array(), state: { links: [], lines: [] } };
let frame, due = false, loading = false, loadedCloud = 0;

onmessage = ({ data }) => {
  if (data.pick) return pick(...data.pick);
  Object.assign(scene, data);
  load();
  redraw();
};

async function load() {
  if (loading) return;
  loading = true;
  const read = async (name) => (await fetch(`${scene.base}/${name}`)).arrayBuffer();
  try {
    if (!scene.robot.length) scene.robot = new Float32Array(await read("robot"));
    while (scene.state.cloud && scene.state.cloud !== loadedCloud) {
      const wanted = scene.state.cloud;
      scene.cloud = new Int16Array(await read("cloud"));
      loadedCloud = wanted;
      redraw();
    }
  } catch {
    // The page says that the connection is lost, and the next change tries again.
  } finally {
    loading = false;
  }
}

function redraw() {
  if (!due) setTimeout(draw, 20);
  due = true;
}

function draw() {
  due = false;
  const { canvas, width, height } = scene;
  if (!scene.camera) return;
  if (frame?.image.width !== width) {
    const image = new ImageData(width, height), size = width * height;
    frame = { image, colors: new Uint32Array(image.data.buffer), depths: new Float32Array(size), points: new Int32Array(size) };
    Object.assign(canvas, { width, height });
  }
  frame.colors.fill(BACKGROUND);
  frame.depths.fill(Infinity);
  frame.points.fill(NO_POINT);
  frame.cloud = scene.cloud;
  drawCloud();
  drawRobot();
  const context = canvas.getContext("2d");
  context.putImageData(frame.image, 0, 0);
  drawLines(context);
  postMessage({ points: scene.cloud.length / 6 });
}

/** Writes the pixel's column, its row and the depth into `out`. */
function project(m, x, y, z, out) {
  const depth = (out[2] = m[8] * x + m[9] * y + m[10] * z + m[11]), scale = scene.focal / depth;
  out[0] = scene.width / 2 + scale * (m[0] * x + m[1] * y + m[2] * z + m[3]);
  out[1] = scene.height / 2 + scale * (m[4] * x + m[5] * y + m[6] * z + m[7]);
  return depth > NEAREST;
}

const packed = (r, g, b) => 0xff000000 | (b << 16) | (g << 8) | r;

function drawCloud() {
  const { cloud, camera, focal, width, height } = scene, { colors, depths, points } = frame;
  const at = new Float64Array(3);
  for (let i = 0; i < cloud.length; i += 6) {
    if (!project(camera, cloud[i] / 1000, cloud[i + 1] / 1000, cloud[i + 2] / 1000, at)) continue;
    const half = Math.max((POINT_SIZE * focal) / at[2], 1) / 2, color = packed(cloud[i + 3], cloud[i + 4], cloud[i + 5]);
    const left = Math.max(Math.round(at[0] - half), 0), right = Math.min(Math.round(at[0] + half), width);
    for (let row = Math.max(Math.round(at[1] - half), 0); row < Math.min(Math.round(at[1] + half), height); row++) {
      for (let pixel = row * width + left; pixel < row * width + right; pixel++) {
        if (at[2] >= depths[pixel]) continue;
        depths[pixel] = at[2];
        colors[pixel] = color;
        points[pixel] = i;
      }
    }
  }
}

function composed(outer, inner) {
  return outer.map((own, i) => {
    const row = i - (i % 4), column = i % 4;
    return [0, 1, 2].reduce((sum, k) => sum + outer[row + k] * inner[4 * k + column], column === 3 ? own : 0);
  });
}

function drawRobot() {
  const { robot } = scene, links = scene.state.links.map((link) => composed(scene.camera, link));
  const corners = [0, 1, 2].map(() => new Float64Array(3));
  for (let i = 0; i < robot.length; i += 13) {
    const link = links[robot[i]];
    let visible = Boolean(link);
    for (let k = 0, at = i + 4; visible && k < 3; k++, at += 3) {
      visible = project(link, robot[at], robot[at + 1], robot[at + 2], corners[k]);
    }
    if (visible) drawTriangle(corners[0], corners[1], corners[2], robot[i + 1], robot[i + 2], robot[i + 3]);
  }
}

function drawTriangle(a, b, c, red, green, blue) {
  const { width, height, focal } = scene, { colors, depths, points } = frame;
  const ux = b[0] - a[0], uy = b[1] - a[1], uz = b[2] - a[2], vx = c[0] - a[0], vy = c[1] - a[1], vz = c[2] - a[2];
  const area = ux * vy - uy * vx;
  if (area >= 0) return; // it faces away
  const slope = (Math.hypot(uy * vz - uz * vy, uz * vx - ux * vz) * focal) / a[2];
  const light = 0.4 + (0.6 * -area) / Math.hypot(area, slope), color = packed(red * light, green * light, blue * light);
  const left = Math.max(Math.ceil(Math.min(a[0], b[0], c[0])), 0), right = Math.min(Math.max(a[0], b[0], c[0]), width - 1);
  const top = Math.max(Math.ceil(Math.min(a[1], b[1], c[1])), 0), bottom = Math.min(Math.max(a[1], b[1], c[1]), height - 1);
  for (let row = top; row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const x = column - a[0], y = row - a[1], u = (x * vy - y * vx) / area, v = (ux * y - uy * x) / area;
      const depth = a[2] + u * uz + v * vz, pixel = row * width + column;
      if (u < 0 || v < 0 || u + v > 1 || depth >= depths[pixel]) continue;
      depths[pixel] = depth;
      colors[pixel] = color;
      points[pixel] = NO_POINT;
    }
  }
}

/** Over everything, as the hand would hide them. */
function drawLines(context) {
  const from = [], to = [];
  context.beginPath();
  for (const [start, end] of scene.state.lines) {
    if (!project(scene.camera, ...start, from) || !project(scene.camera, ...end, to)) continue;
    context.moveTo(from[0], from[1]);
    context.lineTo(to[0], to[1]);
  }
  for (const [strokeStyle, lineWidth] of [["black", 5], ["lime", 3]]) {
    Object.assign(context, { strokeStyle, lineWidth, lineCap: "round" }).stroke();
  }
}

/** The point that is drawn nearest to a place, given in shares of the width and the height. */
function pick(across, down) {
  if (!frame) return;
  const { width, height } = frame.image, reach = Math.ceil(PICK_REACH * width);
  const x = Math.floor(across * width), y = Math.floor(down * height);
  let best = NO_POINT, nearest = reach;
  for (let row = Math.max(y - reach, 0); row < Math.min(y + reach, height); row++) {
    for (let column = Math.max(x - reach, 0); column < Math.min(x + reach, width); column++) {
      const point = frame.points[row * width + column], distance = Math.hypot(column - x, row - y);
      if (point !== NO_POINT && distance < nearest) [best, nearest] = [point, distance];
    }
  }
  if (best !== NO_POINT) postMessage({ picked: Array.from(frame.cloud.subarray(best, best + 3), (mm) => mm / 1000) });
}
