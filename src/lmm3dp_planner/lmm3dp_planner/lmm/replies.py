"""The schemas of the model's replies, and how a reply's text is held to one."""

import json
import re
from typing import Annotated, Literal, TypeVar

import pydantic

from lmm3dp_core.files import describe_problems
from lmm3dp_planner.forms import Line, Lowered, Name, normalised, spoken
from lmm3dp_planner.lmm.messages import OBJECT_OPENING, Reply

MAX_STEPS = 40

Sentence = Annotated[str, pydantic.AfterValidator(lambda text: normalised(spoken(text))[:200])]
Prose = Annotated[Line, pydantic.AfterValidator(lambda text: text[:600])]


class Schema(pydantic.BaseModel):
    """Strict servers want no other properties declared, but a stray one does no harm."""

    model_config = pydantic.ConfigDict(json_schema_extra={"additionalProperties": False})


class NeededSkill(Schema):
    name: Name
    purpose: Prose


class PlanReply(Schema):
    scene: str
    reasoning: str
    status: Annotated[Literal["act", "done", "missing", "needs_skill", "refuse"], Lowered]
    steps: list[Sentence]
    message: Prose
    skill: NeededSkill | None
    keep_holding: bool

    @pydantic.model_validator(mode="before")
    @classmethod
    def _the_last_may_be_left_out(cls, fields: dict[str, object]) -> dict[str, object]:
        """A default would do, but strict servers want every property required."""
        done = str(fields.get("status")).strip().lower() == "done"
        keeps = done if fields.get("keep_holding") is None else fields["keep_holding"]
        return {"skill": None} | fields | {"keep_holding": keeps}

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> "PlanReply":
        if (self.status == "act") != bool(self.steps) or len(self.steps) > MAX_STEPS:
            raise ValueError(f"give 1 to {MAX_STEPS} steps with status 'act', and none otherwise")
        if self.status == "needs_skill" and not self.skill:
            raise ValueError("status 'needs_skill' needs the skill's name and purpose")
        return self


class CriticReply(Schema):
    scene: str
    reason: Prose
    feasible: bool


class LessonReply(Schema):
    lesson: Prose
    unclear: Prose

    @pydantic.model_validator(mode="before")
    @classmethod
    def _unclear_may_be_left_out(cls, fields: dict[str, object]) -> dict[str, object]:
        """Asked for no doubt, models also write null or false."""
        return fields | {"unclear": fields.get("unclear") or ""}


SchemaT = TypeVar("SchemaT", bound=Schema)


def parse_reply(reply: Reply, schema: type[SchemaT]) -> SchemaT:
    """The one JSON object, less any fence, prose and thinking. A ValueError says why not."""
    if reply.cut_off:
        raise ValueError("it was cut off; be briefer")
    answer = re.split(r"</think(?:ing)?>", reply.text)[-1].partition("<think")[0]
    if not answer.strip():
        raise ValueError("it held no answer")
    opening = OBJECT_OPENING.search(answer)
    try:
        found, end = json.JSONDecoder().raw_decode(
            answer, opening.start() if opening else len(answer)
        )
    except (ValueError, RecursionError):
        raise ValueError("it held no JSON object") from None
    if OBJECT_OPENING.search(answer, end):
        raise ValueError("it held more than one JSON object")
    try:
        return schema.model_validate(found)
    except pydantic.ValidationError as error:
        raise ValueError(describe_problems(error)[:400]) from None
