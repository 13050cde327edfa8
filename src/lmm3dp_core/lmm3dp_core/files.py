"""Where user data lives, and how files are read and written."""

import math
import os
import re
import tempfile
from collections.abc import Hashable
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeVar

import platformdirs
import pydantic
import yaml

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name

MAX_YAML_BYTES = 1_000_000
MAX_ALIASED_CHARACTERS = 200_000  # that a document's aliases may add to it
MAX_PROBLEMS = 10  # in one message

_NO_TEXT = re.compile("[\0\ud800-\udfff]")  # no path, query or terminal takes these

ModelT = TypeVar("ModelT", bound=pydantic.BaseModel)


class StrictModel(pydantic.BaseModel):
    """A part of a file, in which a misspelt key is an error."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _name_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, dict):
            for key in data.keys() - cls.model_fields.keys():
                raise ValueError(unknown_name("key", key, cls.model_fields))
        return data


class Versioned(StrictModel):
    """A JSON file that the product writes. Its class's default is the version that it writes."""

    format_version: int = 1

    def save(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json(indent=1).encode())

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            text = path.read_text("utf-8-sig")
            version = _Header.model_validate_json(text).format_version
            if version > cls.model_fields["format_version"].default:
                raise ValueError(f"its format version {version} needs a newer lmm3dp")
            return cls.model_validate_json(text)
        except (OSError, ValueError) as error:
            raise Lmm3dpError(
                ErrorCode.BAD_FILE, f"Cannot read {path}: {cause_of(error)}."
            ) from error


class _Header(pydantic.BaseModel):
    format_version: int


class _Loader(yaml.BaseLoader):
    """Leaves values as text for the model to convert, so that a bare `on` stays a word."""

    def update(self, length: int) -> None:
        super().update(length)
        # Text copied from a web page has no-break spaces, which nobody can see.
        self.buffer: str = self.buffer.replace("\xa0", " ")

    def construct_document(self, node: yaml.Node) -> Any:
        written = node.end_mark.index - node.start_mark.index
        if _spelt_out(node, {}) > 2 * written + MAX_ALIASED_CHARACTERS:
            raise yaml.YAMLError(
                f"its aliases (*name) stand for over {MAX_ALIASED_CHARACTERS:,} characters; "
                "repeat less"
            )
        return super().construct_document(node)

    def construct_scalar(self, node: yaml.ScalarNode) -> Any:
        text = super().construct_scalar(node)
        if _NO_TEXT.search(text):
            raise yaml.MarkedYAMLError(None, None, "an escape is no character", node.start_mark)
        return text

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        mapping: dict[Hashable, Any] = {}
        seen = set()
        for key_node, value_node in node.value:
            key = str(self.construct_scalar(key_node)).strip().lower()
            if key in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key!r} is repeated", key_node.start_mark)
            seen.add(key)
            left_blank = value_node.value == "" and value_node.style is None
            if not left_blank:
                mapping[key] = self.construct_object(value_node, deep=True)
        return mapping


def _spelt_out(node: yaml.Node, known: dict[yaml.Node, float]) -> float:
    """About how long a node would be without aliases."""
    if isinstance(node, yaml.ScalarNode):
        return len(node.value) + 1
    if node not in known:
        known[node] = math.inf  # as it is, if it holds itself
        parts = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
        known[node] = 1 + sum(_spelt_out(part, known) for part in parts)
    return known[node]


def user_home() -> Path:
    """`$LMM3DP_HOME`, by default the XDG data folder."""
    return Path(os.environ.get("LMM3DP_HOME") or platformdirs.user_data_dir("lmm3dp"))


def expanded(path: str | Path) -> Path:
    """With `~` as the home folder. Path.expanduser would raise for an unknown `~name`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_file(path: Path) -> bool:
    """False where Path.is_file would raise, as for a name that is too long."""
    return os.path.isfile(path)  # noqa: PTH113


def portable(path: Path) -> str:
    """A path to store: it stays right when `$LMM3DP_HOME` moves. `user_home() /` undoes this."""
    path, home = path.resolve(), user_home().resolve()
    return str(path.relative_to(home) if path.is_relative_to(home) else path)


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process dies."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
            partial = Path(scratch, path.name)
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    except OSError as error:
        raise Lmm3dpError(ErrorCode.BAD_FILE, f"Cannot write {path}: {error.strerror}.") from error


def load_yaml_documents(path: Path, model: type[ModelT]) -> list[ModelT]:
    """Every document of a YAML file, checked against `model`. Keys may be in any letter case."""
    return [validated(document, model, path) for document in _read_documents(path)]


def load_yaml(path: Path, model: type[ModelT], max_bytes: int = MAX_YAML_BYTES) -> ModelT:
    """A YAML file of one document."""
    return validated(read_yaml(path, max_bytes), model, path)


def read_yaml(path: Path, max_bytes: int = MAX_YAML_BYTES) -> dict[str, Any]:
    """The one document of a YAML file, unchecked."""
    first, *others = _read_documents(path, max_bytes)
    if others:
        raise _bad(path, "expected one document; remove the '---' between them")
    if not isinstance(first, dict):
        raise _bad(path, "expected lines of the form `key: value`")
    return first


def validated(document: Any, model: type[ModelT], path: Path) -> ModelT:
    try:
        return model.model_validate(document)
    except pydantic.ValidationError as error:
        raise _bad(path, describe_problems(error)) from error


def describe_problems(error: pydantic.ValidationError) -> str:
    """One line that names the faulty keys."""
    more = error.error_count() - MAX_PROBLEMS
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: ".lstrip(": ")
        + problem["msg"].removeprefix("Value error, ")
        for problem in error.errors()[:MAX_PROBLEMS]
    ) + f"; and {more:,} more" * (more > 0)


def cause_of(error: Exception) -> str:
    if isinstance(error, pydantic.ValidationError):
        return describe_problems(error)
    return str(getattr(error, "strerror", None) or error).rstrip(".") or type(error).__name__


def _read_documents(path: Path, max_bytes: int = MAX_YAML_BYTES) -> list[Any]:
    try:
        if path.stat().st_size > max_bytes:
            raise _bad(path, f"the file is over the limit of {max_bytes:,} bytes")
        with path.open("rb") as file:
            documents = [document for document in yaml.load_all(file, _Loader) if document]
    except OSError as error:
        raise _bad(path, str(error.strerror)) from error
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise _bad(path, " ".join(str(error).split())) from error
    if not documents:
        raise _bad(path, "the file is empty")
    return documents


def _bad(path: Path, problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"{path}: {problem}")
