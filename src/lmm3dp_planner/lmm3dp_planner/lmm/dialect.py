"""The form of request that one server takes, found by giving way to its rejections."""

import base64
import io
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from PIL import Image

from lmm3dp_planner.lmm.messages import Reply, Request
from lmm3dp_planner.lmm.options import Options

FIRST_CAP, LARGEST_CAP = 16_384, 65_536  # a reasoning model thinks within the cap too
TOO_LONG = (
    r"context.(size|length|window)|too (large|long|big)|maximum allowed|fewer max_tokens"
    r"|tokens\W* (must|should) be"
)

_GAP = 8  # pixels between joined views

# What a rejection may speak of, and the change that answers it.
_CONCESSIONS: list[tuple[str, dict[str, Any]]] = [
    (r"system (role|message|prompt)|developer instruction", {"system_role": False}),
    (r"\b(1|one|single|many|multiple|multi)\W+image|image.* limit", {"one_image": True}),
    (r"response_format|schema|grammar", {"schema": False}),
    (TOO_LONG, {"cap": None}),  # the server then gives the reply what room it has
    (r"max_completion_tokens", {"cap_name": "max_tokens"}),
]
# For a rejection that does not say what is wrong.
_GUESSES: list[dict[str, Any]] = [
    {"schema": False},
    {"cap_name": "max_tokens"},
    {"cap": None},
    {"one_image": True},
]


@dataclass(frozen=True)
class Dialect:
    cap: int | None
    one_image: bool
    cap_name: str = "max_completion_tokens"
    schema: bool = True
    system_role: bool = True

    @classmethod
    def first(cls, options: Options) -> "Dialect":
        return cls(options.max_tokens or FIRST_CAP, options.one_image)

    def conceding(self, request: Request, rejection: str, guess: bool) -> "Dialect | None":
        """The next to try. No change is ever taken back, so the tries come to an end."""
        changes = [change for words, change in _CONCESSIONS if re.search(words, rejection, re.I)]
        if guess and not re.search(TOO_LONG, rejection, re.I):
            changes += _GUESSES
        for change in changes:
            pointless = "one_image" in change and len(request.images) < 2
            if not pointless and (other := replace(self, **change)) != self:
                return other
        return None

    def with_room_after(self, cut_off: Reply) -> "Dialect":
        used = cut_off.reply_tokens or self.cap
        return replace(self, cap=max(min(4 * used, LARGEST_CAP), self.cap or 0)) if used else self

    def body(self, request: Request, options: Options) -> dict[str, Any]:
        content = [*self._views(request.images, options.image_size), _text(request.user)]
        messages: list[dict[str, Any]] = [
            {"role": "system", "content": request.system},
            {"role": "user", "content": content},
        ]
        if not self.system_role:
            messages = [{"role": "user", "content": [_text(request.system), *content]}]
        body: dict[str, Any] = {"messages": messages}
        if self.cap:
            body[self.cap_name] = self.cap
        if self.schema:
            schema = {"name": request.role, "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if options.reasoning_effort:
            body["reasoning_effort"] = options.reasoning_effort
        return body

    def _views(self, images: dict[str, bytes], size: int) -> list[dict[str, Any]]:
        captioned = {f"The {camera} camera:": image for camera, image in images.items()}
        if self.one_image and len(images) > 1:
            caption = f"The cameras' views in one image, from the top down: {', '.join(images)}."
            captioned = {caption: jpeg(_joined(images.values()), size)}
        parts = []
        for caption, image in captioned.items():
            url = f"data:image/jpeg;base64,{base64.b64encode(image).decode()}"
            parts += [_text(caption), {"type": "image_url", "image_url": {"url": url}}]
        return parts


def jpeg(image: Image.Image, size: int) -> bytes:
    buffer = io.BytesIO()
    image.thumbnail((size, size))
    image.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def _joined(jpegs: Collection[bytes]) -> Image.Image:
    """One above the other, so that left and right keep their meaning."""
    views = [Image.open(io.BytesIO(each)) for each in jpegs]
    height = sum(view.height + _GAP for view in views) - _GAP
    sheet, top = Image.new("RGB", (max(view.width for view in views), height)), 0
    for view in views:
        sheet.paste(view, (0, top))
        top += view.height + _GAP
    return sheet


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}
