import pytest

from chat_server import ChatServer, in_turn
from lmm3dp.cli import main
from lmm3dp_planner.memory import Memory
from symbolic_kitchen import SymbolicKitchen


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


def texts():
    return [lesson.text for lesson in Memory().lessons()]


def test_lessons_are_added_listed_edited_and_removed(capsys):
    assert main(["memory", "add", "Never touch the milk."]) == 0
    assert main(["memory", "add", "[red]Be\x1b[2J", "quick", "--task", "Wash the duck."]) == 0
    capsys.readouterr()
    assert main(["memory"]) == 0
    first, _, second, origin = lines = capsys.readouterr().out.splitlines()
    assert (first, second) == ("  1  Never touch the milk.", "  2  [red]Be [2J quick")
    assert "correction of 'Wash the duck.'" in origin
    assert [line for line in lines if "offline planner cannot use" in line] == [origin]

    assert main(["memory", "edit", "2", "Be slow."]) == main(["memory", "remove", "1"]) == 0
    assert texts() == ["Be slow."]


def test_the_model_summarises_an_added_correction(monkeypatch):
    with ChatServer(in_turn({"lesson": "Ducks go on the right."})) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert main(["memory", "add", "no, the other one", "--task", "Put the duck away."]) == 0
    assert "no, the other one" in server.requests[0].text
    assert texts() == ["Ducks go on the right."]


def test_an_export_imports_elsewhere_once(tmp_path, monkeypatch):
    main(["memory", "add", "Étagère: on", "--task", "no"])
    (exported,) = Memory().lessons()
    file = tmp_path / "lessons.yaml"
    assert main(["memory", "export", str(file)]) == 0
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    monkeypatch.setenv("LMM3DP_HOME", str(tmp_path / "other"))
    assert main(["memory", "import", str(file)]) == main(["memory", "import", str(file)]) == 0
    assert Memory().lessons() == [exported.model_copy(update={"imported": True})]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["add", " "], "Not a lesson"),
        (["add", "x" * 1001], "1,000"),
        (["edit", "1", ""], "Not a lesson"),
        (["remove", "9" * 30], "There is no lesson"),
        (["import", "half.yaml"], "half.yaml: lessons.1"),
        (["import", "absent.yaml"], "absent.yaml"),
        (["export", "home/memory.sqlite"], "other than an export"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(tmp_path, monkeypatch, capsys, arguments, problem):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "half.yaml").write_text("version: 1\nlessons: [{text: Good.}, {txt: Bad.}]")
    main(["memory", "add", "First."])
    assert main(["memory", *arguments]) == 1
    assert problem in capsys.readouterr().err
    assert texts() == ["First."]


def test_skills_lists_the_known_and_the_proposed(capsys):
    SymbolicKitchen().loop().run("Turn on the stove.")
    assert main(["skills", "--steps"]) == 0
    known, proposed = capsys.readouterr().out.split("Proposed:")
    assert "place it on the stove" in known
    assert "click" not in known
    assert "docs/teaching.md" in proposed
