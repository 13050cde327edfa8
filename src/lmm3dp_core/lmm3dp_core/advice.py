"""Commands that a message advises, written so that they work as typed."""

import shlex
import shutil
import sys
from pathlib import Path

GET_ROS = "Start it by ./run in a checkout, or source a built workspace."


def command(verb: str, *words: object) -> str:
    """One of ours, in backticks. Each word is quoted for the shell."""
    return f"`{shlex.join([*_program(), verb, *map(str, words)])}`"


def kitchen_option(kitchen: str) -> list[str]:
    return ["--kitchen", kitchen] if kitchen else []


def calibrate_advice() -> str:
    """Without `robot:=franka`, the command would only rehearse."""
    return f"Run {command('calibrate')} with the graph's launch arguments"


def _program() -> list[str]:
    """As this install is started: by a checkout's script, by pip's, or in a sourced workspace."""
    for workspace in Path(sys.prefix).parents:
        if workspace.name == ".workspace" and (script := workspace.with_name("run")).is_file():
            return ["./run" if Path("run").resolve() == script.resolve() else str(script)]
    return ["lmm3dp"] if shutil.which("lmm3dp") else ["python", "-m", "lmm3dp"]
