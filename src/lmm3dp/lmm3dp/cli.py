"""The `lmm3dp` command. It imports only the verb that is asked for, so that help is quick."""

import argparse
import ast
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

from lmm3dp_core.advice import GET_ROS, command
from lmm3dp_core.errors import ErrorCode, Lmm3dpError

COMMANDS = Path(__file__).parent / "commands"
ROS_MODULES = {"ament_index_python", "lmm3dp_interfaces", "rclpy", "sensor_msgs", "std_srvs"}
WITH_SUBCOMMANDS = {"memory"}
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except Lmm3dpError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        if error.filename is None:
            raise
        print(f"{ErrorCode.BAD_FILE.name}: {error.filename}: {error.strerror}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        for note in getattr(interrupt, "__notes__", ())[:1]:  # the innermost says the most
            print(note, file=sys.stderr)
        return INTERRUPTED


def _run(argv: list[str]) -> int:
    try:
        module, args = parse(argv)
        return int(module.run(args))
    except ModuleNotFoundError as error:
        if error.name not in ROS_MODULES:
            raise
        raise Lmm3dpError(
            ErrorCode.NODE_UNAVAILABLE, f"`{argv[0]}` needs ROS 2. {GET_ROS}"
        ) from None


def parse(argv: list[str]) -> tuple[ModuleType, argparse.Namespace]:
    """The verb's module, and its arguments."""
    parser = argparse.ArgumentParser(prog="lmm3dp")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for path in sorted(COMMANDS.glob("[!_]*.py")):
        summary = ast.get_docstring(ast.parse(path.read_bytes()))
        verbs.add_parser(path.stem, help=summary, description=summary)
    verb = parser.parse_args(argv[:1]).verb
    module, own = importlib.import_module(f"lmm3dp.commands.{verb}"), verbs.choices[verb]
    module.add_arguments(own)
    options = {} if "name:=value" in own.format_usage() else _as_options(argv[1:])
    # So that name:=value may follow an option. argparse cannot do that with subcommands.
    read = own.parse_known_args if verb in WITH_SUBCOMMANDS else own.parse_known_intermixed_args
    args, unknown = read([options.get(word, word) for word in argv[1:]])
    for word in (word for word, option in options.items() if option in unknown):
        raise Lmm3dpError(
            ErrorCode.BAD_CONFIGURATION,
            f"`{verb}` does not take {word}. It is for the graph: {command('up', word)}.",
        )
    if unknown:
        own.error(f"unrecognized arguments: {' '.join(unknown)}")
    return module, args


def _as_options(words: list[str]) -> dict[str, str]:
    """Messages advise launch arguments, so a verb with --planner takes planner:= for it."""
    if not any(":=" in word for word in words):
        return {}
    from lmm3dp.launch_arguments import ARGUMENTS

    split = {word: word.partition(":=") for word in words}
    return {
        word: f"--{name.replace('_', '-')}={value}"
        for word, (name, sign, value) in split.items()
        if sign and name in ARGUMENTS
    }
