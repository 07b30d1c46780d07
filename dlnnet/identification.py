"""One record's parameters: the network's answer, refined on the surrogate, with its uncertainty."""

import numpy as np

from crackfit.arrays import Floats
from crackfit.records import Record
from dlnnet.draws import draw
from dlnnet.estimate import DRAWS_FOR_INTERVALS, Estimate, judged, pull_outside
from dlnnet.least_squares import Residuals, linearised, minimise
from dlnnet.misfit import error_model
from dlnnet.net import Net
from dlnnet.observation import Observation, observe
from dlnnet.origin import find_origin
from dlnnet.prior import Prior

GOOD_FIT = 3e-3  # RMS over the peak
EDGE_SHARE_OF_VALUE = 0.025  # a pull past the trained range that counts, however uncertain


def identify(net: Net, prior: Prior, record: Record, draws: int, seed: int) -> Estimate:
    observe(record, net.slant.grid)  # so that a refusal speaks of the record as it is
    grid = net.slant.slanted_grid
    seen = observe(net.slant.record(record), grid)
    # A miss counts less where the surrogate is unsure, as it is past a sudden failure.
    model_error = np.hypot(prior.study.solver_error, seen.of(net.surrogate_error[None])[0])
    unsure = np.hypot(1, model_error / GOOD_FIT)
    scale, model_error = seen.force.max() * unsure, model_error / unsure

    def misses(coordinates: Floats) -> Floats:
        return (seen.of(net.force(coordinates)) - seen.force) / scale

    # Each stretch of displacement counts alike, however densely the machine sampled it.
    weights = np.gradient(seen.x) / np.ptp(seen.x)
    even = _penalised(misses, weights * 1e8, prior)  # the prior only breaks ties here
    first = min((minimise(even, start) for start in _starts(net, seen)), key=lambda m: m.cost)

    places = seen.interval / (len(grid) - 1)
    residual, jacobian = linearised(misses, first.coordinates)
    errors = error_model(residual, jacobian, places, seen.rows)
    covariance = errors.covariance
    if errors.has_misfit:
        offset = _offset_change(seen, seen.force + scale * residual) / scale
        covariance = covariance + np.outer(offset, offset)
    else:  # each row is as good as another
        weights = seen.rows / seen.rows.sum()
    # Weigh the record against the prior by what it really tells, given how its errors correlate.
    worth = _precision(jacobian, weights, covariance, model_error).trace() / np.sum(
        weights @ jacobian**2
    )
    objective = _penalised(misses, weights * worth, prior)
    best = minimise(objective, first.coordinates).coordinates

    precision = _precision(linearised(misses, best)[1], weights, covariance, model_error)
    precision += prior.root_precision.T @ prior.root_precision
    rng = np.random.default_rng(seed)
    cloud = draw(best, precision, net.box, prior, max(draws, DRAWS_FOR_INTERVALS), rng)
    values = net.box.decode(best)
    if not prior.study.is_possible(values[None])[0]:
        values = cloud[np.argmin(np.sum(objective(net.box.encode(cloud)) ** 2, axis=1))]
    interval, verdicts, informed = judged(values, cloud, prior, values)
    step, is_clear = pull_outside(objective, best, precision)
    shift = np.abs(net.box.decode(best + np.clip(step, -1, 1)) - net.box.decode(best))
    at_edge = informed & (is_clear | (shift > EDGE_SHARE_OF_VALUE * net.box.decode(best)))
    force = net.slant.undone(net.force(net.box.encode(values)[None])[0])
    return Estimate(values, interval, verdicts, at_edge, cloud[:draws], force)


def _starts(net: Net, seen: Observation) -> list[Floats]:
    """The inverse network's answer and, against a local minimum, the nearest stored run."""
    grid, runs = net.slant.slanted_grid, net.slant.curves(net.bundle.runs.response["force"])
    nearest = np.argmin(np.sum((seen.of(runs) - seen.force) ** 2, axis=1))
    # The network needs a whole curve, so that run stands in wherever the record has no rows.
    curve = np.interp(grid, seen.x, seen.force)
    missing = (grid < seen.x[0]) | (grid > seen.x[-1])
    curve[missing] = runs[nearest, missing]
    return [net.guess(curve[None])[0], net.box.encode(net.bundle.samples.matrix[nearest])]


def _penalised(misses: Residuals, weights: Floats, prior: Prior) -> Residuals:
    root = np.sqrt(weights)
    return lambda at: np.hstack([root * misses(at), (at - prior.centre) @ prior.root_precision.T])


def _precision(
    jacobian: Floats, weights: Floats, covariance: Floats, model_error: Floats
) -> Floats:
    """The inverse of the sandwich covariance of a weighted least-squares estimate."""
    weighted = jacobian.T * weights
    normal = weighted @ jacobian
    # An error of solver or surrogate leaves no residual where it mimics a parameter, so assume that
    # it does. This also keeps the surrogate's ripples from passing for information.
    scatter = weighted @ covariance @ weighted.T + weighted * model_error**2 @ jacobian
    return normal @ np.linalg.pinv(scatter, hermitian=True) @ normal


def _offset_change(seen: Observation, model: Floats) -> Floats:
    """Seating too slight to be flagged mostly passes for a lower modulus, so allow for it."""
    shift = find_origin(seen.x, seen.force).shift - find_origin(seen.x, model).shift
    return shift * np.gradient(model, seen.x)
