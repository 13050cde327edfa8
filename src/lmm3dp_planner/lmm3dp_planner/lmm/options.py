"""The settings of requests to the model, from the environment, where its key and address are."""

import os
from typing import Annotated

import pydantic

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import StrictModel, describe_problems
from lmm3dp_planner.forms import Lowered

PREFIX = "LMM3DP_MODEL_"


class Options(StrictModel):
    timeout: float = pydantic.Field(120, gt=0, le=3600)  # seconds
    max_tokens: pydantic.PositiveInt | None = None  # of a reply; by default fitted to the model
    reasoning_effort: Annotated[str, Lowered] = ""  # servers differ in the words that they take
    image_size: int = pydantic.Field(1024, ge=64, le=8192)  # pixels on the longer side
    one_image: bool = False

    @classmethod
    def from_environment(cls) -> "Options":
        given = {
            name.removeprefix(PREFIX).lower(): value.strip()
            for name, value in os.environ.items()
            if name.startswith(PREFIX) and value.strip()
        }
        try:
            return cls.model_validate(given)
        except pydantic.ValidationError as error:
            raise Lmm3dpError(
                ErrorCode.BAD_CONFIGURATION,
                f"Correct or unset a variable {PREFIX}*: {describe_problems(error)}.",
            ) from None
