"""A plate's response over a range of frequencies, and its resonances, from a few solves."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from crackfit import jax_runtime, vibration
from crackfit.arrays import Complexes, Floats
from crackfit.errors import InputError
from crackfit.study.plate import PlateStudy
from crackfit.study.reading import StudyFile
from fem_solve.harmonic import limits
from fem_solve.harmonic.full_model import FullModel, Solution
from fem_solve.harmonic.mesh import UnsolvableError
from fem_solve.harmonic.problem import Problems
from fem_solve.harmonic.rational import MAX_NODES, Rational, interpolate

TOLERANCE = 1e-6
SEARCH_POINTS, SEARCH_LOSS = 2000, 0.02  # where the interpolation is made to see the poles
MIN_SHARE = 2e-3  # of the response at that loss, for a pole to count as excited
MAX_ROWS = 2_000_000

on_the_cpu = jax_runtime.computing("cpu")


class Resonance(NamedTuple):
    omega: float  # undamped
    loads: list[str]  # that excite it


@dataclass(frozen=True)
class Sweep:
    study: PlateStudy
    omega: Floats
    response: Complexes  # (frequency, load, reading)
    resonances: list[Resonance]
    peaks: dict[str, Floats]  # for each load: where the amplitude is largest
    notes: list[str]

    @property
    def columns(self) -> dict[str, np.ndarray]:
        abscissa = vibration.abscissa_of(self.study, self.omega)
        return vibration.columns(self.study, abscissa, self.response)

    @property
    def document(self) -> dict[str, Any]:
        return {
            "resonances": [
                {"omega": omega, "frequency_Hz": omega / (2 * np.pi), "loads": loads}
                for omega, loads in self.resonances
            ],
            "peaks": {load: omega.tolist() for load, omega in self.peaks.items()},
        }

    def lines(self) -> Iterator[str]:
        for omega, loads in self.resonances:
            yield f"resonance at {omega:.6g} rad/s ({omega / 2 / np.pi:.6g} Hz): {', '.join(loads)}"
        yield from self.notes


def amplitude(response: Complexes) -> Floats:
    """The RMS over the sensors."""
    return np.sqrt(2 * np.mean(abs(response) ** 2, axis=-1))


def model_at_means(source: StudyFile, omega: Floats) -> tuple[FullModel, Problems]:
    study, means = source.plate, source.plate.values({})
    problems = Problems.of(study, means, omega)
    for broken, rule in (*study.faults(means), *limits.frequency_faults(study, problems, omega)):
        if broken.any():
            raise InputError(f"{source.name}: {rule}")
    try:
        return FullModel.spanning(study, problems), problems
    except UnsolvableError as error:
        raise InputError(f"{source.name}: {error}") from error


@on_the_cpu
def readings_at(source: StudyFile, omega: float) -> Complexes:
    """(load, reading)"""
    model, problem = model_at_means(source, np.array([omega]))
    inertia = problem.inertia.item()
    found = model.solve(inertia).readings
    if limits.may_resonate(problem).any():
        probed = model.solve(inertia / (1 + 1j * limits.PROBE_LOSS)).readings
        if limits.is_sharp(found, probed):
            raise InputError(f"{source.name}: omega = {omega:g} rad/s {limits.UNBOUNDED}; move it")
    return found * problem.scale.item()


@on_the_cpu
def sweep(source: StudyFile, start: float | None, end: float | None, points: int) -> Sweep:
    """By default up to the study's highest frequency, from next to none."""
    study, means = source.plate, source.plate.values({})
    end = max(study.response.omega) if end is None else end
    if not end:
        raise InputError(f"{source.name}: a sweep needs a frequency above 0; add one")
    start = end / points if start is None else start
    if start >= end:
        raise InputError(f"the sweep from {start:g} to {end:g} rad/s is empty; raise --to")
    if points * len(study.response.loads) * len(study.sensor_points()) > MAX_ROWS:
        raise InputError(f"--points: the sweep would have over {MAX_ROWS} rows; use fewer")
    omega, search = np.linspace(start, end, points), np.linspace(start, end, SEARCH_POINTS)
    model, asked = model_at_means(source, omega)
    searched = Problems.of(study, means, search)
    undamped = {"loss_factor": np.zeros(1), "viscosity": np.zeros(1)}
    per_square = Problems.of(study, {**means, **undamped}, np.ones(1)).inertia.real.item()
    pieces = _pieces(cache(model.solve), search, searched.inertia[0], per_square)

    def response(omega: Floats, loss: float = 0) -> Complexes:
        problem = Problems.of(study, {**means, "loss_factor": means["loss_factor"] + loss}, omega)
        own = np.searchsorted([top for top, _ in pieces[:-1]], omega)
        parts = [_readings(fit, problem.inertia[0, own == i]) for i, (_, fit) in enumerate(pieces)]
        return np.concatenate(parts) * problem.scale[0, :, None, None]

    found = response(omega)
    sharp = limits.is_sharp(found, response(omega, limits.PROBE_LOSS))
    sharp &= asked.loss[0] < limits.RESONANCE_WIDTH
    notes = [
        f"omega = {value:g} rad/s {limits.UNBOUNDED}, and is left out" for value in omega[sharp]
    ]
    bounds = [start, *(top for top, _ in pieces)]
    resonances = [
        Resonance(value, [study.response.loads[i] for i in loads])
        for low, (top, fit) in zip(bounds, pieces, strict=False)
        for value, loads in _excited_poles(fit, per_square)
        if low < value <= top
    ]
    peaks = (_peaks(search, curve) for curve in amplitude(response(search)).T)
    by_load = dict(zip(study.response.loads, peaks, strict=True))
    return Sweep(study, omega[~sharp], found[~sharp], resonances, by_load, notes)


def _pieces(
    solve: Any, omega: Floats, inertia: Complexes, per_square: float
) -> list[tuple[float, Rational[Solution]]]:
    """Each with its highest frequency. A range with too many resonances for one is halved."""
    lightly_damped = per_square * omega**2 / (1 + 1j * SEARCH_LOSS)
    fit = interpolate(solve, np.r_[inertia, lightly_damped], TOLERANCE)
    if fit:
        return [(float(omega[-1]), fit)]
    middle = max(len(omega) * 2 // 3, MAX_NODES // 2 - 1)  # resonances crowd toward the top
    parts = slice(middle), slice(middle - 1, None)
    return [piece for p in parts for piece in _pieces(solve, omega[p], inertia[p], per_square)]


def _readings(fit: Rational[Solution], inertia: Complexes) -> Complexes:
    return np.tensordot(fit.shares(inertia), [snapshot.readings for snapshot in fit.snapshots], 1)


def _excited_poles(fit: Rational[Solution], per_square: float) -> Iterator[tuple[float, list[int]]]:
    for pole in np.sort(fit.poles()):
        if abs(pole.imag) < 1e-3 * pole.real:
            # Close to a pole, the response is its residue over the distance.
            close, off = _readings(fit, pole * (1 - 1j * np.array([1e-8, SEARCH_LOSS])))
            shares = 1e-8 / SEARCH_LOSS * amplitude(close) / amplitude(off)
            if (shares > MIN_SHARE).any():
                yield (
                    float(np.sqrt(pole.real / per_square)),
                    np.flatnonzero(shares > MIN_SHARE).tolist(),
                )


def _peaks(omega: Floats, curve: Floats) -> Floats:
    """Each from the parabola through three points of the curve's inverse square."""
    before, at, after = (curve[i:][: len(curve) - 2] ** -2 for i in range(3))
    is_peak = (at < before) & (at <= after)
    shift = (before - after)[is_peak] / (before - 2 * at + after)[is_peak] / 2
    return omega[1:-1][is_peak] + shift * (omega[1] - omega[0])
