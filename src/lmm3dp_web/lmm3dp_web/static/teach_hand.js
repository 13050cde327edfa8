// What moves the hand on the teaching page: clicks on the pictures, keys, buttons and a drag.

import { post } from "/static/shell.js";
import { mountView } from "/static/view.js";

const REPEAT = 90, KEYS_AHEAD = 6, HANDLE_REACH = 0.2;
const FINGERS = {
  open: ["The fingers are open.", "quiet"],
  holding: ["The fingers hold something.", "good"],
  empty: ["The fingers are shut, and nothing is held.", "warning"],
};

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

/** `state` gives the session's latest. */
export function mountHand(state) {
  const drives = Boolean(byId("pointing")), recording = () => state().stage === "recording";
  const view = mountView(document.querySelector("canvas.view"), {
    name: "teach/view",
    onPick: (point) => send("point", { point }),
    onTurn: () => placeHandles(),
  });
  let refusal = "";

  async function send(route, place) {
    if (!drives || !recording()) return;
    const tool = document.querySelector("[name=tool]:checked").value, { turn } = state();
    const answer = await post(`/teach/${route}`, { turn, tool, above: byId("above").checked, ...place });
    refusal = answer.ok ? "" : answer.message;
  }

  for (const image of all("[data-camera]")) {
    image.addEventListener("click", (event) => {
      const { camera, sight } = image.dataset, box = image.getBoundingClientRect();
      const at = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
      if (event.detail < 2) send("pixel", { camera, sight, at });
    });
  }

  // One request at a time, and few keys waiting: the hand must stop soon after a key is let go.
  let unsent = "", sending = false;
  async function press(key) {
    if (!recording() || unsent.length >= KEYS_AHEAD) return;
    unsent += key;
    if (sending) return;
    for (sending = true; unsent; ) {
      const typed = unsent;
      unsent = "";
      await post("/teach/keys", { turn: state().turn, typed });
    }
    sending = false;
  }
  const jog = (key, finely) => press(finely || byId("fine").checked ? key.toUpperCase() : key);

  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (all("[data-jog]").some((button) => button.dataset.jog === key)) jog(key, event.shiftKey);
    else if (!event.repeat && all("[data-once]").some((button) => button.dataset.once === key)) press(key);
  });
  for (const button of all("[data-once]")) {
    button.addEventListener("click", (event) => event.detail > 1 || press(button.dataset.once));
  }

  let held;
  const letGo = () => clearInterval(held);
  for (const button of all("[data-jog]")) {
    button.addEventListener("pointerdown", () => {
      letGo();
      jog(button.dataset.jog);
      held = setInterval(jog, REPEAT, button.dataset.jog);
    });
    button.addEventListener("pointerleave", letGo);
    button.addEventListener("click", (event) => event.detail || jog(button.dataset.jog));
    button.addEventListener("contextmenu", (event) => event.preventDefault());
  }
  for (const ending of ["pointerup", "pointercancel", "blur"]) addEventListener(ending, letGo);
  document.addEventListener("stop", letGo);
  // A button that kept the focus would take the Enter that is meant to end the take.
  byId("jogging").addEventListener("mousedown", (event) => event.preventDefault());

  // Each handle stands off from the fingertips along its axis, so that the hand does not hide it.
  const along = (point, axis, metres) => point.map((part, i) => part + (i === axis ? metres : 0));
  const handles = all("#handles button");
  function placeHandles() {
    const { handle, moving } = state();
    if (!drives || (byId("handles").hidden = !handle || moving)) return;
    handles.forEach((button, axis) => {
      const [x, y] = view.project(along(handle, axis, axis === 2 ? -HANDLE_REACH : HANDLE_REACH));
      Object.assign(button.style, { left: `${x}px`, top: `${y}px` });
    });
  }
  handles.forEach((button, axis) => {
    let grip, wanted, dragging = false;
    button.addEventListener("pointerdown", (event) => {
      grip = { from: state().handle, turn: state().turn, x: event.clientX, y: event.clientY };
      button.setPointerCapture(event.pointerId);
      event.preventDefault();
    });
    button.addEventListener("pointermove", async (event) => {
      if (!button.hasPointerCapture(event.pointerId)) return;
      const [start, end] = [0, HANDLE_REACH].map((metres) => view.project(along(grip.from, axis, metres)));
      const [dx, dy] = [end[0] - start[0], end[1] - start[1]];
      // An axis that points at the eye is short on the screen, and must not make the hand leap.
      const share = ((event.clientX - grip.x) * dx + (event.clientY - grip.y) * dy) / Math.max(dx * dx + dy * dy, 40 ** 2);
      wanted = along(grip.from, axis, share * HANDLE_REACH);
      if (dragging) return;
      for (dragging = true; wanted; ) {
        const point = wanted;
        wanted = null;
        await post("/teach/drag", { turn: grip.turn, point });
      }
      dragging = false;
    });
  });

  function say(id, words, className) {
    if (byId(id).textContent !== words) Object.assign(byId(id), { textContent: words, className });
  }

  return {
    show() {
      const { stage, moving, fingers } = state();
      for (const part of all("#pointing, #jogging")) part.hidden = !["home", "ready", "recording", "waiting", "saving"].includes(stage);
      byId("jogging").disabled = !recording() || moving;
      say("fingers", ...(FINGERS[fingers] ?? ["", "quiet"]));
      if (!recording()) {
        refusal = "";
        letGo();
      }
      if (!drives) return;
      byId("doing").dataset.errands = state().errands;
      const trouble = refusal || state().refusal;
      if (moving) say("doing", "The hand is on its way ...", "quiet");
      else if (trouble) say("doing", trouble, "bad");
      else if (recording() && fingers === "empty") say("doing", ...FINGERS.empty);
      else say("doing", recording() ? "Click where the hand is to go." : "Clicks work once the take has started.", "quiet");
      placeHandles();
    },
  };
}
