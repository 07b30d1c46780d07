"""Further rounds of sampling, around answers at which the surrogate is not good enough."""

from dataclasses import replace

import numpy as np

from crackfit.files.samples import Samples
from crackfit.records import Record
from dlnnet.checks import measure_fit
from dlnnet.estimate import Estimate
from dlnnet.identification import identify
from dlnnet.net import Net
from dlnnet.prior import Prior
from dlnnet.series import Series
from dlnnet.training import train
from dlnnet.verification import departure
from fem_solve.solver import Solver
from lhs_sample.hypercube import even_box
from sara_batch.batch import Batch

SAMPLES = 1024
RADII = (0.3, 0.1, 0.03)  # of each round's box, where the first net's has radius 1
CLOSE_ENOUGH_SHARE = 0.05  # of the misfit, below which a better surrogate changes nothing


def narrow(series: Series, wide: Net, batch: Batch, seed: int) -> tuple[Series, int]:
    """The series with better estimates where needed, and how many further bundles that took."""
    estimates, bundles = list(series.estimates), 0
    for i, record in enumerate(series.records):
        for radius in RADII:
            # An edge that lies inside the priors is only that of the last round's box.
            inside = np.abs(wide.box.encode(estimates[i].values)) < 0.999
            cramped = (estimates[i].at_edge & inside).any()
            if not cramped and not _departs(record, estimates[i], batch.solver):
                break
            net = _local_net(estimates[i], wide, radius, batch, seed)
            bundles += 1
            prior = Prior.of_study(series.study, net.box)
            estimates[i] = identify(net, prior, record, len(estimates[i].draws), seed)
    return replace(series, estimates=estimates), bundles


def _departs(record: Record, estimate: Estimate, solver: Solver) -> bool:
    runs = solver.solve(Samples.of_study(solver.study, estimate.values[None]).values)
    if not runs.ok[0]:
        return False  # nothing to compare with; the verification will say so
    grid, force = solver.abscissa.values, runs.response["force"][0]
    misfit = measure_fit(record, grid, force).rms_percent_of_peak
    allowed = max(100 * solver.study.solver_error, CLOSE_ENOUGH_SHARE * misfit)
    return departure(record, grid, estimate.response, force) > allowed


def _local_net(estimate: Estimate, wide: Net, radius: float, batch: Batch, seed: int) -> Net:
    """Trained on a box that holds the estimate's interval with room to spare."""
    centre, (low, high) = wide.box.encode(estimate.values), wide.box.encode(estimate.interval)
    reach = np.maximum(radius, high - low)
    start, end = wide.box.decode(np.clip([centre - reach, centre + reach], -1, 1))
    samples = Samples.of_study(batch.solver.study, even_box(start, end, SAMPLES, seed))
    return train(batch.run(samples), seed, "the samples around the answer")[0]
