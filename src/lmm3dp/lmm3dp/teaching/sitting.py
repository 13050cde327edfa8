"""What happens when, while a person teaches: takes, then a review, the training and a trial."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from lmm3dp.teaching.attendant import Attendant, NoAnswer
from lmm3dp.teaching.collection import Collection
from lmm3dp.teaching.terminal import ENTER
from lmm3dp.teaching.training_run import TrainingRun
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_learning.demonstration import load_outline
from lmm3dp_learning.review import odd_ones
from lmm3dp_learning.teleop.desk import Kept, Stage

GRIPPER, REDO, DROP, QUIT, TRAIN, TRY, ANOTHER, NEW_SCENE, BACK = "grdqtyanb"

_AFTER_A_TAKE = "Enter: go on. r: redo it. d: drop it. q: stop here."
_TRAINING_POLL = 0.2


@dataclass(frozen=True)
class Scene:
    """A cell that is up."""

    go_home: Callable[[], None]
    toggle_gripper: Callable[[], None]
    take: Callable[[int], Kept]  # by its number; raises if it cannot be kept
    connect_policy: Callable[[], Callable[[str], None]]  # gives what runs a sentence


class Studio(Protocol):
    collection: Collection
    attached: bool  # to a graph that goes on between takes; else each scene is a new simulator's

    def unlearnt(self) -> list[Path]:
        """The demonstrations of this sentence that the checkpoint was not trained on."""

    def new_layout(self, number: int) -> None: ...

    def scene(self, with_policy: bool) -> AbstractContextManager[Scene]: ...

    def training(self) -> AbstractContextManager[TrainingRun]: ...


class Sitting:
    def __init__(self, studio: Studio, attendant: Attendant, wanted: int) -> None:
        self._studio, self._attendant, self._desk = studio, attendant, attendant.desk
        self._sentence, self._wanted = attendant.desk.showing.sentence, wanted
        self._warnings: dict[Path, tuple[str, ...]] = {}
        self._taught = False

    def run(self) -> bool:
        """True if the skill has been trained in. At the terminal, a sitting is its takes alone."""
        self._record()
        if not self._attendant.at_terminal:
            self._review()
        return self._taught

    def _record(self) -> None:
        while (number := len(self._studio.unlearnt()) + 1) <= self._wanted:
            self._desk.update(heading=f"Take {number} of {self._wanted}")
            self._studio.new_layout(number)
            while (answer := self._judged_take(number)) == REDO:
                pass
            if answer == QUIT:
                return

    def _judged_take(self, number: int) -> str:
        try:
            kept = self._take(number)
        except Lmm3dpError as error:
            if isinstance(error, NoAnswer) or not self._attendant.has_page:
                raise
            kept = self._lost(error)
        if kept is None:
            return QUIT
        ask, last = self._attendant.ask, number == self._wanted
        if isinstance(kept, str):
            choices = {REDO: "Redo", QUIT: "Review"}
            return ask(
                Stage.LOST, "The take is lost.", choices, _AFTER_A_TAKE, ENTER + DROP, problem=kept
            )
        self._warnings[kept.folder] = kept.warnings
        choices = {ENTER: "Review" if last else "Next take", REDO: "Redo", DROP: "Drop"}
        choices |= {} if last else {QUIT: "Review"}
        text = f"Saved as {kept.folder.name}{', with a warning' * bool(kept.warnings)}."
        answer = ask(Stage.SAVED, text, choices, _AFTER_A_TAKE, QUIT, takes=(kept,))
        if answer in (REDO, DROP):
            self._drop(kept.folder)
        return answer

    def _take(self, number: int) -> Kept | str | None:
        """Or why it is lost; or None, if the person would rather stop."""
        with self._scene() as scene:
            if self._studio.attached:
                text = "Stand clear: the arm goes home."
                prompt = "Stand clear, and press Enter: the arm goes home."
                if self._ask_to(Stage.HOME, text, {ENTER: "Send the arm home"}, prompt) == QUIT:
                    return None
                self._desk.begin(Stage.WAITING, "The arm goes home ...")
                scene.go_home()
            text = (
                f"{'Set the scene, then' if self._studio.attached else 'Look, then'} press Start."
            )
            choices = {ENTER: "Start", GRIPPER: "Open or close"}
            prompt = (
                f"Demonstration {number} of {self._wanted}, {self._sentence!r}. Set the scene. "
                "Enter: record. g: gripper."
            )
            while (answer := self._ask_to(Stage.READY, text, choices, prompt)) == GRIPPER:
                scene.toggle_gripper()
            if answer == QUIT:
                return None
            self._desk.begin(Stage.WAITING, "Starting to record ...")
            try:
                return scene.take(number)
            except NoAnswer:
                raise
            except Lmm3dpError as error:
                return self._lost(error)

    def _ask_to(self, stage: Stage, text: str, choices: dict[str, str], prompt: str) -> str:
        leave = {QUIT: "Review"} if self._attendant.has_page else {}
        return self._attendant.ask(stage, text, choices | leave, prompt)

    def _scene(self, with_policy: bool = False) -> AbstractContextManager[Scene]:
        what = "Reaching the robot" if self._studio.attached else "Setting a scene in the simulator"
        self._desk.begin(Stage.WAITING, f"{what} ...")
        return self._studio.scene(with_policy)

    def _lost(self, error: Lmm3dpError) -> str:
        print(f"That take is not kept. {error}", file=sys.stderr, flush=True)
        return str(error)

    def _drop(self, folder: Path) -> None:
        print(f"Set aside: {self._studio.collection.drop(folder)}", flush=True)

    def _review(self) -> None:
        problem = log = ""
        while True:
            takes = self._takes()
            drops = {f"drop {each.folder.name}": each.folder for each in takes}
            choices = {TRAIN: "Train"} if takes else {}
            choices |= {TRY: "Try it"} if self._taught else {}
            choices |= {ANOTHER: "Record another", QUIT: "Close"}
            prompt = " ".join(f"{key}: {label.lower()}." for key, label in choices.items())
            choices |= dict.fromkeys(drops, "Drop")
            text = f"{len(takes)} {'take' if len(takes) == 1 else 'takes'} to learn from."
            if self._taught and not takes:
                text = "The skill is trained in. It has not run yet."
            self._desk.update(heading="Review")
            answer = self._attendant.ask(
                Stage.REVIEW, text, choices, prompt, takes=takes, problem=problem, log=log
            )
            problem = ""
            try:
                if answer == QUIT:
                    return
                if answer == TRAIN:
                    problem, log = self._train()
                elif answer == TRY:
                    self._try()
                elif answer == ANOTHER:
                    self._wanted = max(len(takes) + 1, 0 if self._taught else self._wanted)
                    self._record()
                else:
                    self._drop(drops[answer])
            except NoAnswer:
                raise
            except Lmm3dpError as error:
                problem = str(error)

    def _takes(self) -> tuple[Kept, ...]:
        folders = self._studio.unlearnt()
        odd = odd_ones({folder: load_outline(folder) for folder in folders})
        remarks = {folder: (f"it is the odd one out: {why}",) for folder, why in odd.items()}
        return tuple(
            Kept(each, self._warnings.get(each, ()) + remarks.get(each, ())) for each in folders
        )

    def _train(self) -> tuple[str, str]:
        """Why it failed, if it did; and what it said."""
        self._desk.update(heading="Training")
        self._desk.begin(
            Stage.TRAINING,
            "This takes minutes. You may close the page, and come back.",
            choices={QUIT: "Interrupt"},
        )
        with self._studio.training() as run:
            while not (run.wait(_TRAINING_POLL) or self._desk.answered()):
                self._desk.update(progress=run.progress, log=run.log)
        self._taught |= not run.problem
        return run.problem, run.log

    def _try(self) -> None:
        self._desk.update(heading="Try it")
        choices = {ENTER: "Run the skill"}
        choices |= ({} if self._studio.attached else {NEW_SCENE: "New scene"}) | {BACK: "Back"}
        prompt = f"Stand clear. Enter: run {self._sentence!r}. {BACK}: back."
        answer = NEW_SCENE
        while answer == NEW_SCENE:
            self._studio.new_layout(0)
            with self._scene(with_policy=True) as scene:
                run_skill = scene.connect_policy()
                text, problem = "Stand clear: the arm will move by itself.", ""
                ask = self._attendant.ask
                while (answer := ask(Stage.TRIAL, text, choices, prompt, problem=problem)) == ENTER:
                    self._desk.begin(Stage.TRIAL, "The skill is running ...")
                    try:
                        run_skill(self._sentence)
                        text, problem = "The skill ran to its end. See whether it did its job.", ""
                    except Lmm3dpError as error:
                        text, problem = "The skill did not finish.", str(error)
