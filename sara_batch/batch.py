"""Running samples in chunks, on several cores, in bounded memory."""

import os
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tqdm import tqdm

from crackfit.files.bundle import Bundle
from crackfit.files.container import Header
from crackfit.files.samples import Samples
from crackfit.runs import Runs
from fem_solve.cohesive.solver import CohesiveSolver
from sara_batch.bundling import Tally, write_bundle

MAX_CHUNK_VALUES = 2**18  # of one response, so that a finer grid means shorter chunks


def available_cores() -> int:
    """Those that a job scheduler's affinity leaves us."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_chunks(solver: CohesiveSolver, samples: Samples, jobs: int | None) -> Iterator[Runs]:
    """The runs in the samples' order. Threads share one compilation, and JAX frees the GIL."""
    jobs = min(jobs or available_cores(), available_cores())
    size = min(len(samples) // (4 * jobs), MAX_CHUNK_VALUES // len(solver.abscissa.values))
    size = max(size // solver.lanes, 1) * solver.lanes
    waiting: deque[Future[Runs]] = deque()
    pool = ThreadPoolExecutor(jobs)
    progress = tqdm(total=len(samples), unit="run", disable=None, leave=False)

    def oldest() -> Runs:
        runs = waiting.popleft().result()
        progress.update(len(runs.status))
        return runs

    try:
        for start in range(0, len(samples), size):
            waiting.append(pool.submit(_solve, solver, samples[start : start + size]))
            if len(waiting) > 2 * jobs:
                yield oldest()
        while waiting:
            yield oldest()
    finally:
        progress.close()
        pool.shutdown(cancel_futures=True)


def _solve(solver: CohesiveSolver, samples: Samples) -> Runs:
    if samples.softening is None:
        return solver.solve(samples.values)
    runs = Runs.blank(solver.responses, len(samples), len(solver.abscissa.values))
    for law in np.unique(samples.softening):
        rows = np.flatnonzero(samples.softening == law)
        runs.place(rows, solver.solve(samples[rows].values, str(law)))
    return runs


def run_in_memory(solver: CohesiveSolver, samples: Samples, jobs: int | None) -> Bundle:
    runs, done = Runs.blank(solver.responses, len(samples), len(solver.abscissa.values)), 0
    for chunk in run_chunks(solver, samples, jobs):
        runs.place(done + np.arange(len(chunk.status)), chunk)
        done += len(chunk.status)
    return Bundle(samples, solver.abscissa, runs)


def run_to_file(
    path: Path, header: Header, samples: Samples, solver: CohesiveSolver, jobs: int | None
) -> tuple[Header, Tally]:
    chunks = run_chunks(solver, samples, jobs)
    return write_bundle(path, header, samples, solver.abscissa, solver.responses, chunks)
