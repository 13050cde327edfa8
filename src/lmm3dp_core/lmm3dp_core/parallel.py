"""Spreads independent jobs over the cores, with a progress bar."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TypeVar

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.progress_bar import tracked

Job = TypeVar("Job")
Result = TypeVar("Result")

# A worker holds both encoders, about 1.5 GB.
_MAX_WORKERS = 8
# One thread a worker, in each library that would start its own: they only fight otherwise.
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LP_NUM_THREADS"), "1"
)


def parallel_map(work: Callable[[Job], Result], jobs: Sequence[Job], title: str) -> list[Result]:
    """Results in the order of the jobs. `work` runs in new processes, so it must pickle."""
    if not jobs:
        return []
    workers = min(len(os.sched_getaffinity(0)), _MAX_WORKERS, len(jobs))
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _leave_ctrl_c)
    try:
        with _environment(_ONE_THREAD):
            results = pool.map(work, jobs)
        return list(tracked(results, title, len(jobs)))
    except KeyboardInterrupt:
        print("Stopping, once the work in hand is finished ...", file=sys.stderr, flush=True)
        raise
    except BrokenProcessPool as error:
        raise Lmm3dpError(
            ErrorCode.INTERNAL, "A worker was killed; if memory ran out, use fewer cores (taskset)."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _leave_ctrl_c() -> None:
    """The parent handles it, and lets each worker finish the job in hand."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(values)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
