// The teaching page: it shows the session's state, and sends each answer with the turn it is for.

import { element, poll, post } from "/static/shell.js";
import { mountHand } from "/static/teach_hand.js";

const PERIOD = 200, ENTER = "\n";
// A button that has only just appeared was not what a hand was aiming at.
const SETTLING = 500;
const WITH_SCENE = ["waiting", "home", "ready", "recording", "let_go", "saving", "trial"];

const byId = (id) => document.getElementById(id);
let state = { choices: [] }, turnBegan = 0, answered = 0, loadingSight = false;
const hand = mountHand(() => state);

/** Whether `value` differs from the last one given under this name. */
const changed = ((seen) => (name, value) => seen[name] !== (seen[name] = JSON.stringify(value)))({});

const offered = (choice) => state.choices.some(([each]) => each === choice);
const canAnswer = () => answered !== state.turn && !state.moving && performance.now() - turnBegan > SETTLING;

async function answer(choice) {
  if (!canAnswer() || !offered(choice)) return;
  answered = state.turn;
  enableChoices();
  if (!(await post("/teach/answer", { turn: state.turn, choice })).ok) answered = 0;
}

function choiceButton(choice, label, className = "") {
  const onclick = (event) => event.detail > 1 || answer(choice);
  const button = element("button", { type: "button", className, onclick }, label);
  button.dataset.choice = choice;
  if (choice === ENTER) button.append(" ", element("kbd", { ariaHidden: "true" }, "Enter"));
  return button;
}

function enableChoices() {
  for (const button of document.querySelectorAll("[data-choice]")) {
    button.disabled = !canAnswer() || !offered(button.dataset.choice);
  }
}

addEventListener("keydown", (event) => {
  // On a button or a link, Enter is that one's.
  if (event.key === "Enter" && !event.repeat && !event.target.closest("button, a, summary")) answer(ENTER);
});

for (const button of document.querySelectorAll("#scene figcaption button")) {
  button.addEventListener("click", () => {
    document.querySelector(".large").classList.remove("large");
    button.closest("figure").classList.add("large");
  });
}

function takeCard({ name, keyframes, warnings }) {
  const drop = offered(`drop ${name}`) ? [choiceButton(`drop ${name}`, "Drop")] : [];
  const pictures = keyframes.map((caption, number) => {
    const src = `/teach/keyframe?${new URLSearchParams({ take: name, number })}`;
    return element("figure", {}, element("img", { src, alt: "", loading: "lazy" }), element("figcaption", {}, caption));
  });
  return element("article", { className: "card take" },
    element("div", { className: "row" }, element("h2", {}, `Take ${name}`), ...drop),
    ...warnings.map((warning) => element("p", { className: "warning" }, `Warning: ${warning}.`)),
    element("div", { className: "keyframes" }, ...pictures));
}

/** A click names the sight that it was made in, so an image changes only once it has loaded. */
async function showSight(sight) {
  loadingSight = true;
  await Promise.allSettled([...document.querySelectorAll("[data-camera]")].map(async (image) => {
    const reply = await fetch(`/teach/camera?${new URLSearchParams({ name: image.dataset.camera, sight })}`);
    if (reply.status !== 200) return;
    const old = image.src;
    image.src = URL.createObjectURL(await reply.blob());
    await image.decode();
    image.dataset.sight = sight;
    URL.revokeObjectURL(old);
  }));
  loadingSight = false;
}

function showProgress(progress) {
  byId("progress").hidden = !progress;
  if (!progress) return;
  const [bar, words] = byId("progress").children, known = progress.percent !== null;
  if (known) bar.value = progress.percent;
  else bar.removeAttribute("value");
  words.textContent = progress.title + (known ? `: ${progress.percent}%` : " ...") + (progress.remaining && `, ${progress.remaining} to go`);
}

function show(latest) {
  if (latest.turn !== state.turn) turnBegan = performance.now();
  state = latest;
  byId("teach").dataset.stage = state.stage;
  for (const id of ["heading", "sentence", "text", "problem"]) {
    if (changed(id, state[id])) byId(id).textContent = state[id];
  }
  byId("problem").hidden = !state.problem;
  const doubted = state.takes.some((take) => take.warnings.length);
  byId("text").className = state.stage !== "saved" ? "" : doubted ? "warning" : "good";
  if (changed("turn", state.turn)) {
    const general = state.choices.filter(([choice]) => choice.length === 1);
    byId("choices").replaceChildren(...general.map(([choice, label], place) => choiceButton(choice, label, place || state.stage === "training" ? "" : "primary")));
    byId("takes").replaceChildren(...state.takes.map(takeCard));
  }
  enableChoices();
  showProgress(state.progress);
  byId("log").hidden = !state.log;
  if (changed("log", state.log)) byId("log").lastChild.textContent = state.log;

  byId("scene").hidden = !WITH_SCENE.includes(state.stage) || !document.querySelector("[data-sight]");
  byId("scene").classList.toggle("outdated", state.stale || !state.sight);
  if (state.sight && !loadingSight && changed("sight", state.sight)) showSight(state.sight);
  hand.show();
}

poll("/teach/state", PERIOD, show);
