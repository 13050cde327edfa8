"""A training recipe, as the files in `config/train` give it."""

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from lmm3dp_core.files import StrictModel
from lmm3dp_perception.config import FieldConfig
from lmm3dp_policy.config import PolicyConfig


class Augmentation(StrictModel):
    turn: bool = True
    hand_jitter: bool = True
    decoys: NonNegativeInt = 3
    color_jitter: float = Field(0.2, ge=0, le=1)
    color_dropout: float = Field(0, ge=0, le=1)
    patch_dropout: float = Field(0.2, ge=0, lt=1)


class Recipe(StrictModel):
    steps: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    weight_decay: float = Field(0, ge=0)
    seed: NonNegativeInt = 0
    samplings: PositiveInt = 4  # different choices of points, kept for each observation
    field: FieldConfig = FieldConfig()
    policy: PolicyConfig = PolicyConfig()
    augmentation: Augmentation = Augmentation()
    rewordings: dict[str, list[str]] = {}
