"""Every command that a message advises works as typed."""

import ast
import re
import shlex
import shutil
import sys
from functools import cache
from pathlib import Path

import pytest

from chat_server import ChatServer, in_turn
from lmm3dp import cli
from lmm3dp.launch_arguments import ARGUMENTS
from lmm3dp.paths import SHIPPED_CHECKPOINT
from lmm3dp.teaching.options import sort_words
from lmm3dp_core.advice import command
from lmm3dp_core.checkpoints import Entry, save_history
from lmm3dp_planner.proposals import Proposal
from symbolic_kitchen import SymbolicKitchen

ROOT = Path(__file__).resolve().parents[3]
VERBS = "|".join(path.stem for path in cli.COMMANDS.glob("[!_]*.py"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    return tmp_path / "home"


@cache
def source():
    """Each syntax node of the product but its docstrings, with its place."""
    found = []
    for path in sorted(ROOT.glob("src/lmm3dp*/lmm3dp*/**/*.py")):
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        found += [
            (f"{path.relative_to(ROOT)}:{node.lineno}", node)
            for node in nodes
            if isinstance(node, ast.Call)
            or (isinstance(node, ast.Constant) and node not in docstrings)
        ]
    return found


def messages():
    strings = ((place, getattr(node, "value", None)) for place, node in source())
    return [(place, text) for place, text in strings if isinstance(text, str) and " " in text]


def advised():
    """A word that is computed stands as `x`. Tests below follow those that depend on a state."""
    for place, node in source():
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "command":
            if "advice" not in (ROOT / place.partition(":")[0]).read_text():
                continue  # another function of that name
            given = (word for word in node.args if not isinstance(word, ast.Starred))
            words = [word.value if isinstance(word, ast.Constant) else "x" for word in given]
            if words:  # or else they come from a template
                yield pytest.param(words, id=place)
    for template in sorted(ROOT.glob("src/lmm3dp_web/lmm3dp_web/**/*.html")):
        for words in re.findall(r"{{ command\((.*?)\) }}", template.read_text()):
            yield pytest.param(ast.literal_eval(f"[{words}]"), id=template.name)


def advice_in(message):
    """The words after the program, of the first command."""
    program = command("").partition(" ''")[0]
    return shlex.split(message.partition(program)[2].partition("`")[0])


@pytest.mark.parametrize("words", list(advised()))
def test_the_parser_takes_each_advised_command(words):
    _, args = cli.parse(words)
    if hasattr(args, "more"):
        sort_words(args)  # which refuses a teaching command without its skill


def test_no_message_spells_a_command_itself():
    """`advice.command` knows how this install is started, and its words are checked above."""
    spelt = re.compile(
        rf"(\./run|\blmm3dp) ({VERBS})\b"
        rf"|(\b[Rr]un:?|\bwith|\bfirst:|\b[Tt]ry|\bAs in:) `({VERBS})\b"
        rf"|: ({VERBS}) (--|$)|`({VERBS}) [^`]"
    )
    assert [f"{place}: {text}" for place, text in messages() if spelt.search(text)] == []


def test_each_launch_argument_that_a_message_names_exists():
    named = {
        (place, *each) for place, text in messages() for each in re.findall(r"(\w+):=(\w*)", text)
    }
    assert len(named) > 20
    for place, name, value in named:
        if name != "name":  # as in name:=value
            assert name in ARGUMENTS, place
            choices = ARGUMENTS[name].choices
            assert value in choices or not (choices and value), place


def test_each_option_that_a_message_names_exists():
    of_other_programs = {"--ros-args", "--max-model-len", "--inactive"}
    declared = {
        word.value
        for place, node in source()
        if isinstance(node, ast.Call) and place.startswith("src/lmm3dp/")
        for word in node.args[:1]
        if isinstance(word, ast.Constant)
    }
    for place, text in messages():
        options = set(re.findall(r"(?<![\w(-])--[a-z][a-z-]+", text))
        assert options <= declared | of_other_programs, place


def test_the_program_is_named_as_this_install_has_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "prefix", str(tmp_path / ".workspace" / "wheels" / "venv"))
    assert command("task", "it's") == "`python -m lmm3dp task 'it'\"'\"'s'`"
    (tmp_path / "lmm3dp").touch(0o755)
    assert command("stop") == "`lmm3dp stop`"
    (tmp_path / "run").touch()
    assert command("stop") == f"`{tmp_path}/run stop`"
    monkeypatch.chdir(tmp_path)
    assert command("stop") == "`./run stop`"


class Reached(Exception):
    pass


@pytest.fixture
def follow(monkeypatch):
    """Runs a message's command as far as the first take, and gives its kitchen and sentence."""

    def record(collection, args):
        raise Reached(collection.kitchen, collection.sentence(args.say))

    def run(message):
        with pytest.raises(Reached) as reached:
            cli.main(advice_in(message))
        return reached.value.args

    monkeypatch.setattr("lmm3dp.teaching.session.record", record)
    return run


def test_a_new_skill_can_be_taught_as_the_planner_says(follow):
    message = SymbolicKitchen().loop().run("Turn on the stove.").message
    assert follow(message) == ("", "turn on the stove")


def test_so_can_one_that_the_library_has(follow, monkeypatch):
    skill = {"name": "grasp", "purpose": "Picks up the pan by its rim."}
    reply = {"scene": "", "reasoning": "", "status": "needs_skill", "steps": [], "message": ""}
    with ChatServer(in_turn(reply | {"skill": skill})) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        ended = SymbolicKitchen(kitchen="second").loop(planner="lmm").run("Fetch the pan.")
    assert follow(ended.message) == ("second", "grasp the pan")


def test_the_advice_names_a_kitchen_that_is_a_folder(follow, tmp_path):
    (bench := tmp_path / "Ada's bench").mkdir()
    shutil.copy(ROOT / "examples" / "lab" / "things.yaml", bench)
    needed = Proposal(name="open", purpose="", instruction="The microwave", kitchen=str(bench))
    assert follow(needed.how_to_teach) == (str(bench), "open the microwave")


@pytest.mark.parametrize("skill", ["wipe", "grasp"])
def test_a_review_of_nothing_says_how_to_record(follow, capsys, skill):
    assert cli.main(["review", skill]) == 1
    assert follow(capsys.readouterr().err)[1].startswith(skill)


def test_a_lacking_checkpoint_advises_only_its_kitchens_skills(capsys):
    taught = (Entry(folder=str(SHIPPED_CHECKPOINT), skill=name) for name in ("gone", "grasp"))
    save_history(*taught)
    assert cli.main(["checkpoints", "--kitchen", "second"]) == 0
    said = capsys.readouterr().out
    assert advice_in(said) == ["teach", "grasp", "--more", "--kitchen", "second"]
    assert "trained on gone" not in said


def test_a_verb_with_options_takes_the_launch_arguments_that_messages_advise(capsys):
    _, args = cli.parse(["eval", "planner:=lmm", "skills", "checkpoint:=a", "model:=b:=c"])
    assert (args.targets, args.planner, args.checkpoint) == (["skills"], "lmm", Path("a"))
    assert args.model == "b:=c"
    assert cli.parse(["memory", "add", "Be slow.", "planner:=offline"])[1].planner == "offline"
    assert cli.main(["task", "Wash the duck.", "planner:=lmm"]) == 1
    assert advice_in(capsys.readouterr().err) == ["up", "planner:=lmm"]
