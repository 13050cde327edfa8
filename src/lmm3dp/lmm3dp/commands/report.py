"""Write one HTML page that tells what happened in a run, and why."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("run", nargs="?", metavar="RUN", help="a record's name or folder; by default the latest")
    add("--out", type=Path, default=Path("report.html"), metavar="FILE", help="(report.html)")


def run(args: argparse.Namespace) -> int:
    from lmm3dp_core.files import write_atomically
    from lmm3dp_planner.run_record import find_run, load_run
    from lmm3dp_web.reports.run_page import render_run

    record = load_run(find_run(args.run))
    write_atomically(args.out, render_run(record).encode())
    if record.damage:
        print("The report is partial.", *record.damage, file=sys.stderr)
    print(f"Wrote {args.out}, of {record.folder}")
    return 0
