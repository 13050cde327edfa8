"""The shape of the keyframe transformer. It is saved with the weights."""

from pydantic import PositiveInt

from lmm3dp_core.files import StrictModel
from lmm3dp_perception.encoders import TEXT_ENCODER


class PolicyConfig(StrictModel):
    text_encoder: str = TEXT_ENCODER
    text_channels: PositiveInt = 768
    width: PositiveInt = 96
    heads: PositiveInt = 3
    layers: PositiveInt = 3
    zoom_points: PositiveInt = 128
    use_votes: bool = True
