"""The scores of an evaluation, as a table and as JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import groupby

from rich.table import Column, Table
from rich.text import Text
from scipy.stats import binomtest

from lmm3dp_evaluation.verdict import TrialResult
from lmm3dp_planner.forms import printable

FORMAT_VERSION = 1

_LONGEST_ECHO = 80  # of an instruction


@dataclass(frozen=True)
class Score:
    suite: str
    name: str
    results: list[TrialResult]
    checkpoint: str = ""

    @property
    def failures(self) -> list[TrialResult]:
        return [result for result in self.results if result.problems]

    @property
    def successes(self) -> int:
        return len(self.results) - len(self.failures)

    @property
    def marks(self) -> dict[str, int]:
        """In how many trials the judge made each of its further findings."""
        names = dict.fromkeys(name for result in self.results for name in result.marks)
        return {name: sum(each.marks.get(name, 0) for each in self.results) for name in names}

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%."""
        low, high = binomtest(self.successes, len(self.results)).proportion_ci(method="wilson")
        return float(low), float(high)


def score_table(scores: list[Score]) -> Table:
    table = Table(Column("Scenario", no_wrap=True), "Successes", "%", "95% interval", "Failures")
    for suite, group in groupby(scores, lambda score: score.suite):
        rows = list(group)
        if len(rows) > 1:
            rows.append(
                Score(suite, f"all of {suite}", [result for row in rows for result in row.results])
            )
        for row in rows:
            causes = Counter(result.cause for result in row.failures).most_common()
            table.add_row(
                Text(row.name),
                f"{row.successes}/{len(row.results)}",
                f"{100 * row.successes / len(row.results):.0f}",
                "{:.0%} to {:.0%}".format(*row.interval),
                ", ".join(f"{count} {cause}" for cause, count in causes),
                end_section=row is rows[-1],
            )
    return table


def describe_failures(scores: list[Score]) -> Iterator[str]:
    for score in scores:
        for failure in score.failures:
            asked, cut = failure.instruction[:_LONGEST_ECHO], failure.instruction[_LONGEST_ECHO:]
            trial = f"{score.name} #{failure.index}, {asked + '...' * bool(cut)!r}"
            yield f"{trial}: {'; '.join(failure.problems)} ({failure.cause})"
            if failure.message:
                yield f"  {printable(failure.message)}"


def describe_marks(scores: list[Score]) -> Iterator[str]:
    for suite, group in groupby(scores, lambda score: score.suite):
        whole = Score(suite, suite, [result for score in group for result in score.results])
        for mark, count in whole.marks.items():
            yield f"{suite}, {mark}: {count}/{len(whole.results)}"


def scores_json(scores: list[Score], seed: int, checkpoint: str) -> bytes:
    scenarios = [
        {
            "name": score.name,
            "suite": score.suite,
            "trials": len(score.results),
            "successes": score.successes,
            "interval": score.interval,
            "false_claims": sum(result.claimed_success for result in score.failures),
            "marks": score.marks,
            "checkpoint": score.checkpoint,
            "failures": [asdict(result) for result in score.failures],
        }
        for score in scores
    ]
    report = {
        "format_version": FORMAT_VERSION,
        "seed": seed,
        "checkpoint": checkpoint,
        "scenarios": scenarios,
    }
    return json.dumps(report, indent=1).encode()
