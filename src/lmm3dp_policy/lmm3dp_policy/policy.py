"""A checkpoint's policy half: from a feature field and an instruction to the next keyframe."""

import dataclasses
import math
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
import torch
from scipy.spatial import KDTree

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Array, Pose
from lmm3dp_core.motion import Choice, Keyframe
from lmm3dp_core.repertoire import load_repertoire, specialist_for
from lmm3dp_core.robot_model import RobotModel, twin_with_room
from lmm3dp_core.settings import RobotProfile
from lmm3dp_core.specialists import SPECIALTY_FILE, Specialty
from lmm3dp_core.target import general_sentence
from lmm3dp_perception.config import FieldConfig
from lmm3dp_perception.encoders import default_device
from lmm3dp_perception.field import FeatureField
from lmm3dp_perception.weights import POLICY_FILE, Weights, general_checkpoint
from lmm3dp_policy.config import Decline, PolicyConfig
from lmm3dp_policy.language import SHORT_TOKENS, shared_text_encoder, too_long
from lmm3dp_policy.proprioception import Proprioception
from lmm3dp_policy.stroke_book import StrokeBook
from lmm3dp_policy.transformer import ROTATION_CODES, KeyframeTransformer, Prediction

# A skill that turns the wrist further than this must start with room for it.
_LARGE_TWIST = math.radians(30)
# Beyond this turn both twins are about as near, and one may cost a swing of the whole arm.
_EITHER_TWIN = math.radians(80)
_POINTS_ON_RECORD = 80
_OF_THE_TARGET = 0.025
_LANDMARK_SEEN = 0.7  # one in view scores over 0.9, and a clean counter up to 0.63


@dataclasses.dataclass(frozen=True)
class Decision:
    keyframe: Keyframe
    is_last: bool
    confidence: float  # 0 to 1: that what the instruction names is in view
    scored: tuple[Array, Array] | None = None  # the field's points (n, 3), and their logits (n,)
    checkpoint: str = ""
    decline: Decline = dataclasses.field(default_factory=Decline)
    returns_to: int | None = None  # where the hand was at this earlier keyframe is where to go

    def as_choice(self, number: int) -> Choice:
        points, logits = self.scored or (np.empty((0, 3)), np.empty(0))
        best = np.argsort(logits)[-_POINTS_ON_RECORD:]
        scores = np.c_[points[best], np.exp(logits[best] - logits.max(initial=-np.inf))]
        return Choice(number, self.keyframe, self.confidence, scores, self.checkpoint)


class Policy:
    def __init__(self, checkpoint: Path, robot: RobotProfile) -> None:
        weights = Weights(checkpoint / POLICY_FILE)
        config = weights.config("policy", PolicyConfig)
        self._digest, self._config = weights.digest, config
        self._network = KeyframeTransformer(config, weights.config("field", FieldConfig))
        self._device = default_device()
        weights.fill("policy", self._network.to(self._device))
        self._text, self._robot = shared_text_encoder(config.text_encoder), RobotModel(robot)
        self._repertoire, self._strokes = load_repertoire(checkpoint), StrokeBook.of(checkpoint)
        is_specialist = (checkpoint / SPECIALTY_FILE).is_file()
        self._landmarks = Specialty.of(checkpoint).landmarks if is_specialist else ()
        self._first_look: FeatureField | None = None  # of the skill that is running

    def prepare(self, instruction: str) -> None:
        """Encodes the words now, so that the first keyframe does not wait for that."""
        self._text.encode(self._repertoire.as_shown(instruction))

    @torch.no_grad()
    def decide(
        self, instruction: str, field: FeatureField, step: int, target: Array | None = None
    ) -> Decision:
        """With a `target`, it acts there, whatever else in view fits the words."""
        if field.checkpoint != self._digest:
            raise Lmm3dpError(
                ErrorCode.CHECKPOINT_MISMATCH,
                f"The features come from checkpoint {field.checkpoint} and the policy is "
                f"{self._digest}; give the feature node and the policy server the same one.",
            )
        text = self._text.encode(self._repertoire.as_shown(instruction))
        if len(text) > SHORT_TOKENS and not self._config.long_sentences:
            raise too_long(SHORT_TOKENS)
        if step == 0:
            self._repertoire.require(instruction, field.robot.holding)
            self._require_landmarks(instruction, text, field)
            self._first_look = field
        elif self._first_look and step in self._config.from_first_look:
            field = dataclasses.replace(self._first_look, robot=field.robot)
        hand = self._robot.tcp_pose(field.robot.joints)
        prediction = self._predict(text, field, step, target)
        code, relevance = prediction.rotation[0].cpu(), prediction.relevance[0].cpu()
        pose = Pose(
            prediction.levels[-1].best()[0].cpu().double().numpy(),
            ROTATION_CODES[self._config.rotation].decode(code, hand.rotation),
        )
        gripper_open, avoid_collisions, is_last = (prediction.flags[0] > 0).tolist()
        twist = 0.0 if prediction.twist is None else float(prediction.twist[0])
        is_tie = prediction.twist is not None and abs(hand.twist_to(pose)) > _EITHER_TWIN
        if avoid_collisions and not field.robot.holding and (abs(twist) > _LARGE_TWIST or is_tie):
            pose = Pose(pose.position, twin_with_room(pose, twist))
        keyframe = Keyframe(pose, gripper_open, avoid_collisions)
        is_meant = partial(self._repertoire.means, instruction)
        keyframe = self._strokes.completed(keyframe, step, is_meant, field.robot.gripper_open)
        return Decision(
            keyframe,
            is_last,
            prediction.confidence(),
            (field.points, relevance.numpy()),
            self._digest,
            self._config.decline if target is None else Decline(empty_hand=0, full_hand=0),
            self._strokes.returns_to(step, is_meant),
        )

    def _require_landmarks(self, instruction: str, text: torch.Tensor, field: FeatureField) -> None:
        """So that no tool is taken up with nothing to use it on."""
        for number in self._landmarks:
            if self._predict(text, field, number).confidence() < _LANDMARK_SEEN:
                raise Lmm3dpError(
                    ErrorCode.OBJECT_MISSING,
                    f"Nothing in view fits where keyframe {number} of {instruction!r} goes; put "
                    "what the skill acts on where the cameras see it.",
                )

    def _predict(
        self, text: torch.Tensor, field: FeatureField, step: int, target: Array | None = None
    ) -> Prediction:
        hand = self._robot.tcp_pose(field.robot.joints)
        position, rotation, width, points, features = (
            torch.tensor(value, dtype=torch.float32, device=self._device)[None]
            for value in (
                hand.position,
                hand.rotation.as_matrix(),
                field.robot.gripper_width,
                field.points,
                field.features,
            )
        )
        arm = Proprioception(position, rotation, width, torch.tensor([step], device=self._device))
        words, allowed = text[None].to(self._device), _near(target, field, self._device)
        prediction: Prediction = self._network(points, features, words, arm, allowed=allowed)
        return prediction


class Policies:
    """A checkpoint's own, its specialists and the general one. Those load when first needed."""

    def __init__(self, checkpoint: Path, robot: RobotProfile) -> None:
        self._checkpoint, self._robot = checkpoint, robot
        self._own = Policy(checkpoint, robot)
        self._specialist = cache(partial(Policy, robot=robot))

    @cached_property
    def _general(self) -> Policy:
        return Policy(general_checkpoint(self._checkpoint), self._robot)

    def decide(
        self, instruction: str, field: FeatureField, step: int, target: Array | None = None
    ) -> Decision:
        if target is not None and general_sentence(instruction):  # its field has the target marked
            return self._general.decide(instruction, field, step)
        if folder := specialist_for(self._checkpoint, instruction):
            return self._specialist(folder).decide(instruction, field, step, target)
        return self._own.decide(instruction, field, step, target)


def _near(target: Array | None, field: FeatureField, device: torch.device) -> torch.Tensor | None:
    if target is None:
        return None
    distances, _ = KDTree(target).query(field.points)
    return torch.as_tensor(distances < distances.min() + _OF_THE_TARGET, device=device)[None]
