"""An evaluation's scores beside the paper's, with a link to each failed trial's page."""

from pathlib import Path
from urllib.parse import quote

from pydantic import RootModel

from lmm3dp_core.files import load_yaml
from lmm3dp_evaluation.scores import Score
from lmm3dp_web.reports.pages import render


def evaluation_page(scores: list[Score], seed: int, checkpoint: str, paper_scores: Path) -> str:
    return render(
        "evaluation.html",
        scores=scores,
        seed=seed,
        checkpoint=checkpoint,
        paper=load_yaml(paper_scores, RootModel[dict[str, dict[str, float]]]).root,
        link=lambda failure: quote(Path(failure.picture).with_suffix(".html").name),
    )
