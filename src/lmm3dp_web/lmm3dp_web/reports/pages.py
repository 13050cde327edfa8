"""The pages' templates, in which every value is escaped."""

from pathlib import Path
from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    # A lone surrogate, which JSON allows, could not be written.
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace").decode()
