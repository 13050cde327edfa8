"""The recorded runs, and the report of each under the site's header."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import flask

from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_planner.journal import recorded_runs
from lmm3dp_planner.run_record import Run, load_run
from lmm3dp_web.reports.run_page import run_page
from lmm3dp_web.site import Site

LISTED = 50
# A report stands alone: its style and its pictures are inside it, and it has no script.
_POLICY = (
    "default-src 'none'; img-src data:; media-src data:; style-src 'unsafe-inline'; "
    "frame-ancestors 'self'"
)


def add_report_pages(site: Site) -> None:
    site.route("reports", _list)
    site.route("reports/run", _framed)
    site.route("reports/alone", _alone)


def _list() -> str:
    folders, runs = recorded_runs(), list[Run]()
    for folder in reversed(folders[-LISTED:]):
        run = Run(folder)
        with suppress(Lmm3dpError, OSError):  # its report says why
            run = load_run(folder)
        runs.append(run)
    return flask.render_template("reports.html", runs=runs, total=len(folders))


def _framed() -> str:
    return flask.render_template("report.html", name=flask.request.args.get("name", ""))


def _alone() -> Any:
    headers = {"Content-Security-Policy": _POLICY}
    try:
        return run_page(_asked_for()), headers
    except (Lmm3dpError, OSError) as error:
        return str(error), 404, headers | {"Content-Type": "text/plain; charset=utf-8"}


def _asked_for() -> Path:
    """By its name among the records, so that a request can name no other path."""
    name = flask.request.args.get("name")
    for folder in recorded_runs():
        if folder.name == name:
            return folder
    raise FileNotFoundError("This machine has no record of that name. The oldest are deleted.")
