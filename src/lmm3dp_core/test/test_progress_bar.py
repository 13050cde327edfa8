from itertools import count

from lmm3dp_core import progress_bar


def test_a_log_gets_a_line_now_and_then(monkeypatch, capsys):
    clock = count(step=0.4 * progress_bar.LINE_PERIOD)
    monkeypatch.setattr(progress_bar, "monotonic", lambda: next(clock))
    assert list(progress_bar.tracked("abcdefg", "Spelling", 7)) == list("abcdefg")
    lines = [line for line in capsys.readouterr().err.splitlines() if "%" not in line]
    assert lines == ["Spelling: 3 of 7", "Spelling: 6 of 7"]
