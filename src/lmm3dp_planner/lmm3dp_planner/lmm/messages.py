"""A request and its reply, and how a reply is read from a server's chat completion."""

import json
import re
from dataclasses import dataclass
from typing import Any

import pydantic

from lmm3dp_core.files import StrictModel

OBJECT_OPENING = re.compile(r'{\s*"')  # a brace in prose opens no object

_LONGEST_ANSWER = 20_000  # characters


@dataclass(frozen=True)
class Request:
    role: str  # planner, critic or lesson
    system: str
    user: str
    images: dict[str, bytes]  # JPEG, by camera
    schema: dict[str, Any]


class Reply(StrictModel):
    text: str
    cut_off: bool = False
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


class _Part(pydantic.BaseModel):
    type: str = "text"
    text: Any = None


class _Message(pydantic.BaseModel):
    content: str | list[_Part | str] | None = None
    refusal: str | None = None
    reasoning_content: Any = None
    reasoning: Any = None

    def text(self) -> str:
        """A server that misses where the thinking ends files the answer under it too."""
        parts = self.content if isinstance(self.content, list) else [self.content or ""]
        answer = "".join(map(_said_in, parts))
        thought = self.reasoning_content or self.reasoning
        if answer.strip() or self.refusal or not isinstance(thought, str):
            return answer if answer.strip() else self.refusal or ""
        answer = _closing_object(thought)
        return f"<think>{thought.rpartition(answer)[0] if answer else thought}</think>{answer}"


class _Choice(pydantic.BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(pydantic.BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class Completion(pydantic.BaseModel):
    """The client does not check a body, and compatible servers leave fields out."""

    choices: list[_Choice] = pydantic.Field(min_length=1)
    usage: _Usage | None = None
    system_fingerprint: Any = None

    def reply(self) -> Reply:
        choice, usage = self.choices[0], self.usage or _Usage()
        return Reply(
            text=choice.message.text(),
            cut_off=choice.finish_reason in ("length", "model_length"),
            prompt_tokens=usage.prompt_tokens,
            reply_tokens=usage.completion_tokens,
        )


def _said_in(part: _Part | str) -> str:
    if isinstance(part, str):
        return part
    return part.text if part.type in ("text", "output_text") and isinstance(part.text, str) else ""


def _closing_object(thought: str) -> str:
    """The JSON object that a thought ends with. Any before its end is only a draft."""
    ending = thought.rstrip("` \r\n\t")[-_LONGEST_ANSWER:]
    for opening in OBJECT_OPENING.finditer(ending):
        try:
            json.loads(ending[opening.start() :])
        except (ValueError, RecursionError):
            continue
        return ending[opening.start() :]
    return ""
