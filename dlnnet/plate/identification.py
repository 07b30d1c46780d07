"""One record's cracks: whether there are any, where, and what else would fit."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from crackfit.arrays import Floats
from crackfit.errors import InputError
from crackfit.study.plate import PlateStudy
from crackfit.vibration_records import Vibrations
from dlnnet.draws import draw
from dlnnet.estimate import DRAWS_FOR_INTERVALS, Estimate, Verdict, judged, pull_outside
from dlnnet.plate import checks, search
from dlnnet.plate.comparison import Comparison, Model, Solution, information
from dlnnet.plate.detection import Detection, detect, without
from dlnnet.plate.net import PlateNet, of_cracks
from dlnnet.plate.residuals import Scatter, Shapes, series_of, smooth_shapes
from dlnnet.plate.search import Bank
from dlnnet.prior import Prior

COMPETING, MAX_SOLUTIONS = 14.0, 6  # the first in squared deviations above the best
MIN_PROBABILITY = 0.01
APART = 9.0  # squared deviations between two solutions


class State(StrEnum):
    CRACK = "crack"
    NO_CRACK = "no crack"
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Settings:
    draws: int
    seed: int
    false_alarm: float
    solver: Model | None = None  # which then has the last word


@dataclass(frozen=True)
class Finding:
    estimate: Estimate
    sound: bool  # whether the estimate is of the plate without its cracks
    state: State
    detection: Detection
    solutions: Floats  # (solution, parameter), the estimate first
    probabilities: Floats
    guess: Floats  # of the inverse network alone
    noise: Floats  # of each value
    doubts: list[str]


class _Mode(NamedTuple):
    solution: Solution
    precision: Floats
    probability: float


def check_size(study: PlateStudy, record: Vibrations) -> None:
    unknowns = len(study.parameters)
    if len(record.values) <= unknowns:
        raise InputError(
            f"{record.file}: has {len(record.values)} values for {unknowns} unknowns, and needs "
            "more to tell its noise; add sensors or frequencies, or fix some parameters"
        )


def identify(net: PlateNet, prior: Prior, record: Vibrations, settings: Settings) -> Finding:
    check_size(net.study, record)
    rng = np.random.default_rng(settings.seed)
    comparison = Comparison.first(net, prior, record)
    sound = search.sound_solution(comparison)
    bank = Bank.at(net, sound.coordinates)
    cracked = []
    if net.study.cracks:
        starts = search.starts(comparison, sound, bank)
        cracked = search.distinct(net, [comparison.fitted(start, False) for start in starts])
        cracked = cracked or [Solution(starts[1], np.inf, False)]

    comparison, sound, cracked = _settled(comparison, sound, cracked, bank)
    if settings.solver:
        exact = replace(comparison, model=settings.solver)
        comparison, sound, cracked = _settled(exact, sound, cracked, bank)
    best = min([sound, *cracked], key=lambda solution: solution.cost)
    shapes = _shapes(comparison, bank)
    scatter = _scatter(comparison, best, shapes)

    detection = Detection(1.0, 0.0)
    if cracked:
        bank = Bank.at(net, sound.coordinates)
        residual, effects = search.unexplained(comparison, sound, bank)
        deviation = np.sqrt(_variance(comparison, best, scatter) / comparison.variance)
        detection = detect(residual, effects, bank.lengths, deviation, scatter.freedom, rng)
    is_sound = detection.chance > settings.false_alarm
    chosen = [sound] if is_sound else cracked
    scatter = _scatter(comparison, chosen[0], shapes)
    modes = _modes(comparison, chosen, scatter)
    estimate = _estimate(comparison, modes, settings.draws, rng)
    if is_sound:
        estimate = _uncracked(net, estimate, detection)

    effect = None
    if not is_sound:
        uncracked = comparison.response(modes[0].solution.coordinates[None], True)
        effect = comparison.changes(estimate.response, uncracked - estimate.response)
    doubts = [
        *checks.contradictions(comparison, modes[0].solution, shapes),
        *checks.misfit_doubts(comparison, modes[0].solution, scatter, effect),
    ]
    others = [net.box.decode(mode.solution.coordinates) for mode in modes[1:]]
    return Finding(
        estimate,
        is_sound,
        State.UNDECIDED if doubts else State.NO_CRACK if is_sound else State.CRACK,
        detection,
        np.array([estimate.values, *others]),
        np.array([mode.probability for mode in modes]),
        net.box.decode(search.network_guess(comparison, estimate.response)),
        comparison.noise,
        doubts,
    )


def _settled(
    comparison: Comparison, sound: Solution, cracked: list[Solution], bank: Bank
) -> tuple[Comparison, Solution, list[Solution]]:
    """Weigh the values by what the best fit says of their noise, and fit again."""
    for _ in range(2):
        best = min([sound, *cracked], key=lambda solution: solution.cost)
        comparison = comparison.reweighted(best)
        best = comparison.fitted(best.coordinates, best.sound)
        scatter = _scatter(comparison, best, _shapes(comparison, bank))
        comparison = replace(comparison, variance=_variance(comparison, best, scatter))
        sound = comparison.fitted(sound.coordinates, True)
        if cracked:
            refitted = [comparison.fitted(solution.coordinates, False) for solution in cracked]
            cracked = search.distinct(comparison.net, refitted) or cracked
            reach = cracked[0].cost + COMPETING * _tempering(comparison, cracked[0])
            cracked = [solution for solution in cracked if solution.cost <= reach][:MAX_SOLUTIONS]
    return comparison, sound, cracked


def _shapes(comparison: Comparison, bank: Bank) -> Shapes:
    additions = np.vstack([bank.effects[:32], np.outer([1e-3, 1e-3j], bank.sound)])
    series = series_of(comparison.net.study, comparison.record)
    return smooth_shapes(series, comparison.changes(bank.sound, additions))


def _scatter(comparison: Comparison, solution: Solution, shapes: Shapes) -> Scatter:
    """Without what only the bounds of the priors keep the fit from explaining."""
    residual, slopes = comparison.slopes(solution)
    fitted = slopes[:, np.any(slopes, axis=0)]
    return Scatter.of(without(residual, fitted), shapes, fitted.shape[1])


def _variance(comparison: Comparison, solution: Solution, scatter: Scatter) -> float:
    response = comparison.response(solution.coordinates[None], solution.sound)[0]
    return scatter.variance + comparison.solver_variance(response)


def _tempering(comparison: Comparison, solution: Solution) -> float:
    """Costs that differ by less than the surrogate's error cannot rank two solutions."""
    errors = np.sum(comparison.surrogate_errors(solution) ** 2, axis=1)
    return 1 + float(np.median(errors)) / comparison.variance


def _modes(comparison: Comparison, solutions: list[Solution], scatter: Scatter) -> list[_Mode]:
    """Each solution as a normal distribution, the likeliest first."""
    root, best = comparison.prior.root_precision, solutions[0]
    variance = _variance(comparison, best, scatter) * scatter.widening
    cooling = comparison.variance / variance / _tempering(comparison, best)
    modes: list[_Mode] = []
    for solution in solutions:
        offsets = [solution.coordinates - mode.solution.coordinates for mode in modes]
        if all(d @ mode.precision @ d > APART for d, mode in zip(offsets, modes, strict=True)):
            slopes, errors = comparison.slopes(solution)[1], comparison.surrogate_errors(solution)
            precision = information(slopes, variance, errors) + root.T @ root
            evidence = (
                -(solution.cost - best.cost) * cooling / 2 - np.linalg.slogdet(precision)[1] / 2
            )
            modes.append(_Mode(solution, precision, evidence))
    weights = np.exp(
        np.array([mode.probability for mode in modes]) - max(m.probability for m in modes)
    )
    weights *= weights > MIN_PROBABILITY * weights.sum()
    ranks = np.argsort(-weights)[: np.count_nonzero(weights)]
    return [modes[i]._replace(probability=float(weights[i] / weights.sum())) for i in ranks]


def _estimate(
    comparison: Comparison, modes: list[_Mode], draws: int, rng: np.random.Generator
) -> Estimate:
    net, prior, (best, precision, _) = comparison.net, comparison.prior, modes[0]
    counts = rng.multinomial(max(draws, DRAWS_FOR_INTERVALS), [mode.probability for mode in modes])
    clouds = [
        draw(mode.solution.coordinates, mode.precision, net.box, prior, count, rng)
        for mode, count in zip(modes, counts, strict=True)
    ]
    cloud, values = rng.permutation(np.vstack(clouds)), net.box.decode(best.coordinates)
    # A position or an angle is no better known for being far from zero.
    is_place = of_cracks(net.study) & ~_is_length(net)
    interval, verdicts, informed = judged(values, cloud, prior, np.where(is_place, np.inf, values))
    at_edge = (
        informed & pull_outside(comparison.objective(best.sound), best.coordinates, precision)[1]
    )
    response = comparison.response(best.coordinates[None], best.sound)[0]
    return Estimate(values, interval, verdicts, at_edge, cloud[:draws], response)


def _uncracked(net: PlateNet, estimate: Estimate, detection: Detection) -> Estimate:
    """A crack that is not there has no place, and a length of 0."""
    is_length, interval = _is_length(net), estimate.interval.copy()
    interval[:, is_length] = [[0.0], [detection.longest_unseen]]
    verdicts = [
        Verdict.NOT_IDENTIFIABLE if is_crack else verdict
        for is_crack, verdict in zip(of_cracks(net.study), estimate.verdicts, strict=True)
    ]
    values, draws = (np.where(is_length, 0, rows) for rows in (estimate.values, estimate.draws))
    return replace(estimate, values=values, interval=interval, verdicts=verdicts, draws=draws)


def _is_length(net: PlateNet) -> np.ndarray:
    return np.array([name.endswith(".length") for name in net.study.parameters])
