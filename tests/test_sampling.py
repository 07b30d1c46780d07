import h5py
import numpy as np
import pytest
from scipy import stats
from support import STUDIES, refusal, run, source

from crackfit.study.reading import read_study
from lhs_sample.hypercube import draw

MIXED = (
    'ft={distribution="normal",mean="4 MPa",std="0.5 MPa"}',
    'GF={distribution="lognormal",mean="100 N/m",cov=0.3}',
)


@pytest.mark.parametrize("count", [1, 2, 5, 1000])
def test_each_stratum_holds_one_sample(count):
    values = draw(source("gregoire-d100", *MIXED), count, seed=1).values
    marginals = {
        "E": stats.uniform(15e3, 45e3),
        "ft": stats.norm(4, 0.5),
        "GF": stats.lognorm(np.log(1.09) ** 0.5, scale=100 / 1.09**0.5),
    }
    assert (marginals["GF"].mean(), marginals["GF"].std()) == pytest.approx((100, 30))
    for name, marginal in marginals.items():
        assert np.sort(marginal.cdf(values[name])) == pytest.approx(
            (np.arange(count) + 0.5) / count
        )


def test_rank_correlation_is_imposed_and_none_is_left_by_chance(study_file):
    table = '[[correlation]]\nbetween = ["E", "ft"]\nvalue = 0.7\n[response]'
    matrix = draw(read_study(study_file(("[response]", table))), 300, seed=2).matrix
    target = [[1, 0.7, 0], [0.7, 1, 0], [0, 0, 1]]
    assert stats.spearmanr(matrix).statistic == pytest.approx(np.array(target), abs=0.005)


def test_the_seed_decides_the_samples(tmp_path):
    def drawn(seed):
        run(
            "lhs_sample",
            "draw",
            STUDIES / "sleeper-beam.toml",
            "-n",
            50,
            "--seed",
            seed,
            "-o",
            tmp_path / "s.h5",
        )
        with h5py.File(tmp_path / "s.h5") as file:
            assert file.attrs["seed"] == seed
            return file["parameters/E"][...].tolist()

    assert drawn(1) == drawn(1) != drawn(2)


def test_a_study_without_distributions_is_refused(study_file, tmp_path):
    fixed = [('{ distribution = "uniform", mean = ', ""), (", cov = 0.15 }", "")]
    study = study_file(*fixed, base="sleeper-beam")
    assert "nothing to sample" in refusal("lhs_sample", "draw", study, "-o", tmp_path / "s.h5")
