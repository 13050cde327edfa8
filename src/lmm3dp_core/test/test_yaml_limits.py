import pytest

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.files import StrictModel, load_yaml, read_yaml


def doubling(first, times):
    return f"a0: &a0 {first}\n" + "".join(
        f"a{n + 1}: &a{n + 1} {{left: *a{n}, right: [*a{n}]}}\n" for n in range(times)
    )


@pytest.mark.parametrize(
    "text",
    [doubling("x", 40), doubling("[]", 40), doubling("x" * 5000, 8), "a: &a [*a]"],
    ids=["words", "empty lists", "a long word", "itself"],
)
def test_aliases_that_stand_for_too_much_are_refused(tmp_path, text):
    (tmp_path / "bomb.yaml").write_text(text)
    with pytest.raises(Lmm3dpError, match=r"bomb\.yaml: its aliases"):
        read_yaml(tmp_path / "bomb.yaml")


def test_ordinary_aliases_are_read(tmp_path):
    (tmp_path / "few.yaml").write_text(doubling("x", 4))
    assert read_yaml(tmp_path / "few.yaml")["a1"] == {"left": "x", "right": ["x"]}


def test_a_message_names_only_the_first_problems(tmp_path):
    class Numbers(StrictModel):
        numbers: list[int]

    (tmp_path / "words.yaml").write_text(f"numbers: [{'x, ' * 100}]")
    with pytest.raises(Lmm3dpError, match=r"numbers\.9: [^;]*; and 90 more$"):
        load_yaml(tmp_path / "words.yaml", Numbers)
