// The run page. All that it shows of a task comes from the graph's state, and none from its own requests.

import { markStale } from "/static/cameras.js";
import { act, element, poll, post, tell } from "/static/shell.js";
import { mountView } from "/static/view.js";

const PERIOD = 250, NEAR = 0.02;
const PHASES = {
  starting: "Starting", looking: "Looking", planning: "Planning", reviewing: "Checking the plan",
  confirming: "Waiting for your decision", acting: "Acting", learning: "Noting a lesson",
};

const $ = (id) => document.getElementById(id);
const [instruction, correction] = [$("run").elements.words, $("correct").elements.words];
let state = null, refused = null;

const running = () => Boolean(state?.ready && state.task.phase);
const drawn = new Map();

/** Draws only what has changed, so that no button is replaced under a finger. */
function redraw(draw, ...values) {
  const key = JSON.stringify(values);
  if (drawn.get(draw) !== key) draw(...values);
  drawn.set(draw, key);
}

function headline({ ready, arm_in_use, task }) {
  if (running()) return (PHASES[task.phase] ?? task.phase) + (task.phase === "acting" ? `: ${task.plan[0]}` : "");
  if (arm_in_use) return "Another client is moving the arm";
  return ready ? "Ready for a task" : "The planner is not running";
}

function drawTask(task, title, isRunning, isFree) {
  const ended = Boolean(task.outcome);
  $("status").textContent = title;
  $("run").querySelector("button").disabled = !isFree;
  $("find").disabled = !isFree;
  $("latest").hidden = !(isRunning || (ended && isFree));
  $("which").textContent = isRunning ? "Task:" : "Latest task:";
  $("instruction").textContent = task.instruction;
  $("steps").replaceChildren(
    ...task.steps.map((step) => element("li", { className: "past" }, step)),
    ...task.plan.map((step, index) => element("li", { className: index ? "" : "next" }, step)),
  );
  const remarks = task.corrections.map((words) => `Corrected: ${words}`);
  if (task.critique) remarks.push(`Critic: ${task.critique}`);
  $("remarks").replaceChildren(...remarks.map((remark) => element("p", {}, remark)));
  $("held").hidden = task.phase !== "confirming";
  $("held-step").textContent = task.plan[0] ?? "";
  tell($("ending"), ended ? { ok: !task.error, error: task.error, message: task.message } : null);
  $("recover").disabled = isRunning;
  $("recover").classList.toggle("primary", task.error === "REFLEX");
  $("report").hidden = !ended;
  $("report").href = `/reports/run?${new URLSearchParams({ name: task.run })}`;
  $("correct-title").textContent = isRunning ? "Correct this task" : "Leave a lesson for later tasks";
  $("correct").querySelector("button").textContent = isRunning ? "Correct" : "Store";
  correction.placeholder = isRunning ? "Use the other drawer." : "Never touch the milk.";
}

/** An answer is about the moment of its request. */
function forgetAnswers() {
  for (const id of ["run-answer", "task-answer", "find-answer", "lessons-answer"]) tell($(id), null);
  if (running()) tell($("correct-answer"), null);
}

/** A refused correction was meant for the task, and must not stay to become a lesson. */
function forgetRefusal(isRunning) {
  if (isRunning || refused === null) return;
  if (correction.value === refused) correction.value = "";
  tell($("correct-answer"), null);
  refused = null;
}

/** Writes the thing into the sentence being typed, or begins one with it. */
function name(thing) {
  const field = running() || document.activeElement === correction ? correction : instruction;
  const words = `the ${thing.name}`;
  if (field.value.trim() && field.value !== field.dataset.offered) {
    const before = field.value.slice(0, field.selectionStart), after = field.value.slice(field.selectionEnd);
    const spaced = (/\S$/.test(before) ? " " : "") + words + (/^[\s.,]/.test(after) ? "" : " ");
    field.setRangeText(spaced, field.selectionStart, field.selectionEnd, "end");
  } else {
    const whole = field === instruction ? thing.step : running() && `Use ${words} instead.`;
    field.value = field.dataset.offered = whole || words;
  }
  field.focus();
}

function thingButton(thing, ...label) {
  const button = element("button", { type: "button", title: [thing.name, thing.place].filter(Boolean).join(": ") }, ...label);
  button.addEventListener("mousedown", (event) => event.preventDefault()); // the caret stays in its field
  button.addEventListener("click", (event) => event.detail > 1 || name(thing));
  return button;
}

function drawThings(things, inPlace) {
  $("things").replaceChildren(...things.map((thing) => thingButton(thing, thing.name)));
  for (const figure of document.querySelectorAll("figure[data-camera]")) {
    const boxOf = (thing) => thing.boxes[figure.dataset.camera];
    const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);
    // The smaller lie on top, so that a duck in the sink can be clicked.
    const shown = things.filter((thing) => inPlace && boxOf(thing)).sort((a, b) => area(boxOf(b)) - area(boxOf(a)));
    figure.querySelector(".boxes").replaceChildren(...shown.map((thing) => {
      const button = thingButton(thing, element("span", {}, thing.name));
      button.tabIndex = -1; // the list above has them all
      ["left", "top", "right", "bottom"].forEach((edge, index) => button.style.setProperty(`--${edge}`, boxOf(thing)[index]));
      return button;
    }));
  }
}

function pick(point) {
  const holds = ({ centre, size }) => point.every((at, axis) => Math.abs(at - centre[axis]) <= size[axis] / 2 + NEAR);
  const girth = ({ size }) => Math.hypot(...size);
  const [thing] = state?.things_in_place ? state.things.filter(holds).sort((a, b) => girth(a) - girth(b)) : [];
  if (thing) name(thing);
}

function forget(lesson) {
  tell($("correct-answer"), null); // it may say that this one is stored
  return post("/run/forget", { lesson: lesson.id });
}

function drawLessons(lessons, total, error) {
  const count = total > lessons.length ? `The newest ${lessons.length} of ${total}.` : "";
  $("lessons-note").textContent = error || (total ? count : "No lesson is stored.");
  $("lessons").replaceChildren(...lessons.map((lesson) => {
    const remove = element("button", { type: "button", ariaLabel: `Remove lesson ${lesson.id}` }, "Remove");
    act(remove, () => forget(lesson), $("lessons-answer"));
    const origin = `${lesson.origin}${lesson.instruction && ` of “${lesson.instruction}”`}`;
    const text = element("span", {}, `${lesson.id}. ${lesson.text}`, element("span", { className: "quiet" }, origin));
    return element("li", {}, text, remove);
  }));
}

function ago(seconds) {
  return seconds < 60 ? "" : `Found ${Math.round(seconds / 60)} min ago. `;
}

/** The instruction stays in its field, to be mended or run again. */
async function run() {
  const sent = instruction.value, answer = await post("/run/task", { instruction: sent });
  if (answer.ok) {
    instruction.dataset.offered = sent;
    $("run").querySelector("button").disabled = true; // until the state is next drawn
    drawn.delete(drawTask);
  }
  return answer;
}

async function correct() {
  const sent = correction.value, answer = await post("/run/correct", { correction: sent });
  if (answer.ok && correction.value === sent) correction.value = "";
  refused = !answer.ok && running() ? sent : null;
  return answer;
}

act($("run"), run, $("run-answer"));
act($("correct"), correct, $("correct-answer"));
act($("find"), () => post("/run/find"), $("find-answer"));
act($("recover"), () => post("/run/recover"), $("task-answer"));
for (const decision of ["approve", "abort"]) {
  act($(decision), () => post("/run/confirm", { decision, step: $("held-step").textContent }), $("task-answer"));
}
instruction.value = new URLSearchParams(location.search).get("instruction") ?? "";

poll("/run/state", PERIOD, (now) => {
  state = now;
  redraw(forgetAnswers, now.task.run, now.arm_in_use && !running());
  redraw(forgetRefusal, running());
  redraw(drawTask, now.task, headline(now), running(), now.ready && !running() && !now.arm_in_use);
  redraw(drawThings, now.things, now.things_in_place);
  redraw(drawLessons, now.lessons, now.lessons_total, now.lessons_error);
  $("things-note").textContent = `${now.things.length ? ago(now.things_age) : ""}A click on a found thing names it.`;
  markStale($("solid"), now.scene_stale);
});
mountView($("solid").querySelector("canvas"), { onPick: pick });
