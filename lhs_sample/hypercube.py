"""Latin hypercube samples: each parameter takes the median of each of N equally likely strata."""

from collections.abc import Sequence

import numpy as np

from crackfit.arrays import Floats
from crackfit.errors import InputError
from crackfit.files.samples import Samples
from crackfit.study.distributions import Distribution, Uniform
from crackfit.study.reading import StudyFile
from crackfit.study.schema import Study
from lhs_sample.correlation import correlated_ranks


def draw(source: StudyFile, count: int, seed: int) -> Samples:
    """From the study's priors, with its rank correlation."""
    study = source.study
    if not study.priors:
        raise InputError(
            f"{source.name}: has nothing to sample; give a number a distribution, as in "
            'E = { distribution = "uniform", min = "20 GPa", max = "50 GPa" }'
        )
    return _hypercube(study, list(study.priors.values()), study.rank_correlation(), count, seed)


def draw_box(study: Study, low: Floats, high: Floats, count: int, seed: int) -> Samples:
    """Evenly between bounds on the study's parameters."""
    return _hypercube(study, list(map(Uniform, low, high)), np.eye(len(low)), count, seed)


def _hypercube(
    study: Study, marginals: Sequence[Distribution], target: Floats, count: int, seed: int
) -> Samples:
    medians = (np.arange(count) + 0.5) / count
    ranks = correlated_ranks(target, count, np.random.default_rng(seed))
    columns = [marginal.quantile(medians)[r] for marginal, r in zip(marginals, ranks, strict=True)]
    return Samples.of_study(study, np.array(columns).T)
