// What every page shares: Stop, and the way to ask the server.

const POLL_TIMEOUT = 4000, STOP_TIMEOUT = 4000, ACTION_TIMEOUT = 180_000;
const STOP_SHOWN = 4000, DOUBLE_CLICK = 500;

/** Children are elements or text, and never HTML. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Gives {ok, message, error}, and never throws. */
export async function post(path, body = {}, timeout = ACTION_TIMEOUT) {
  try {
    const reply = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(timeout),
      keepalive: true,
    });
    return { ok: reply.ok, ...(await reply.json()) };
  } catch {
    return { ok: false, error: "", message: "lmm3dp does not answer." };
  }
}

const failing = new Set();

/** Calls `show` with the JSON at `path`, every `period` ms while the page is in view. */
export async function poll(path, period, show) {
  for (;;) {
    if (!document.hidden) {
      const state = await fetch(path, { signal: AbortSignal.timeout(POLL_TIMEOUT) })
        .then((reply) => (reply.ok ? reply.json() : null))
        .catch(() => null);
      failing[state ? "delete" : "add"](path);
      document.getElementById("offline").hidden = !failing.size;
      document.body.classList.toggle("offline", failing.size > 0);
      try {
        if (state) await show(state);
      } catch (error) {
        reportError(error);
      }
    }
    await new Promise((resolve) => setTimeout(resolve, period));
  }
}

/** Shows an answer of `post` in `notice`, or hides that if there is nothing to say. */
export function tell(notice, answer) {
  notice.hidden = !answer?.message;
  notice.className = answer?.ok ? "good" : "bad";
  notice.textContent = [answer?.error, answer?.message].filter(Boolean).join(": ");
}

/** Runs `request` when a form is submitted or a button clicked: once, however hasty the hand. */
export function act(control, request, notice) {
  let pending = false, began = -Infinity;
  control.addEventListener(control instanceof HTMLFormElement ? "submit" : "click", async (event) => {
    event.preventDefault();
    if (pending || event.detail > 1 || event.timeStamp - began < DOUBLE_CLICK) return;
    [pending, began] = [true, event.timeStamp];
    control.ariaBusy = "true";
    if (notice) tell(notice, null);
    try {
      const answer = await request();
      if (notice) tell(notice, answer);
    } finally {
      pending = false;
      control.ariaBusy = "false";
    }
  });
}

let stops = 0;

async function stop() {
  const answered = post("/stop", {}, STOP_TIMEOUT), number = ++stops;
  const notice = document.getElementById("stop-answer");
  tell(notice, { ok: true, message: "Stopping ..." });
  notice.className = "warning";
  document.dispatchEvent(new Event("stop"));
  const answer = await answered;
  if (number !== stops) return;
  if (!answer.ok && !answer.message.includes("stop button")) {
    answer.message += " If the arm moves, press the robot's stop button.";
  }
  tell(notice, answer);
  // It tells of one moment, and anyone may move the arm again.
  if (answer.ok) setTimeout(() => number === stops && tell(notice, null), STOP_SHOWN);
}

const onKey = (event) => event.key === "Escape" && !event.repeat && stop();
window.addEventListener("keydown", onKey, true);
// A frame keeps its keys to itself.
for (const frame of document.querySelectorAll("iframe")) {
  const listen = () => frame.contentWindow.addEventListener("keydown", onKey, true);
  frame.addEventListener("load", listen);
  listen();
}
// A finger that slides off the button makes no click. A click with no pointer is the keyboard's.
document.getElementById("stop").addEventListener("pointerdown", stop);
document.getElementById("stop").addEventListener("click", (event) => event.detail || stop());
