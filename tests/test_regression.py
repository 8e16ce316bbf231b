"""The regression's mathematics: gradients, folds, mixtures, trees and calibration."""

from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from autograd.misc import flatten
from scipy.stats import multivariate_normal

from perovnb.chemistry.candidates import candidates
from perovnb.chemistry.compounds import read_compounds
from perovnb.regression import process
from perovnb.regression.encoding import encode
from perovnb.regression.intervals import conformal_factor
from perovnb.regression.kernel import gram, initial_parameters
from perovnb.regression.noise import initial_noise
from perovnb.regression.occupancy import compounds_of
from perovnb.regression.trees import read_trees

MIXTURES = ["Cs2AgBiBr3Cl3", "CsKNaAl0.3Sc0.7F6", "MAPb0.5Sn0.5I3", "Cs2SnI6", "CsPbI2.9"]


@pytest.fixture(scope="module")
def formulas():
    table = candidates("halide_double", A="K Rb Cs", B="Li Na K Ag Al Sc Y Sb Bi")
    return table["formula"].sample(100, random_state=0).tolist()


def encoded(formulas):
    return encode(compounds_of(read_compounds(formulas)))


def test_gradient_is_that_of_the_marginal_likelihood(formulas):
    rows, y = np.arange(30), np.sin(np.arange(30))
    basis = encoded(formulas[:25] + MIXTURES).over(np.cos(rows))
    seen = process._Observations(basis, y, np.zeros(30, bool))
    noise, start = np.diag(seen.variances), initial_parameters(basis)
    point, unflatten = flatten(start)
    step = 1e-5 * np.random.default_rng(0).normal(size=point.size)

    def loss(at):
        return -multivariate_normal(cov=gram(unflatten(at), basis, basis) + noise).logpdf(y)

    parameters = {"kernel": start, "noise": initial_noise(seen.traits.shape[1])}
    gradient, _ = flatten(process._gradient(parameters, seen)["kernel"])
    assert 2 * gradient @ step == pytest.approx(loss(point + step) - loss(point - step), rel=1e-3)


def test_a_prediction_is_the_kernel_times_the_heights(formulas):
    basis, rng = encoded(formulas[:25] + MIXTURES), np.random.default_rng(0)
    model = process.Regression(initial_parameters(basis), rng.normal(size=30), np.zeros(5))
    expected = gram(model.parameters, basis, basis) @ model.heights
    assert np.allclose(model.predict(encoded(MIXTURES), basis), expected[25:], atol=1e-4)


def test_a_left_out_fold_loses_what_only_it_knows(formulas):
    basis, y = encoded(formulas), np.array(["Bi" in each for each in formulas], float)
    fitted, left_out = process.solve(basis, y, process.tune(basis, y), folds=[np.flatnonzero(y)])
    assert abs(fitted.predict(basis, basis) - y).max() < 0.1
    assert left_out.max() < 0.5


def test_a_fold_is_answered_as_if_its_rows_had_no_values(formulas, monkeypatch):
    """Rows that have no value are answered too, and a large table's blocks change little."""
    basis = encoded(formulas)
    y = np.where(np.arange(100) % 7, basis.radii.prod(axis=1), np.nan)
    tuned, fold = process.tune(basis, y), np.arange(10, 40)[::-1]
    whole, left_out = process.solve(basis, y, tuned, folds=[fold])
    fewer, _ = process.solve(basis, np.where(np.isin(range(100), fold), np.nan, y), tuned)
    assert np.allclose(left_out, fewer.predict(basis, basis)[fold], atol=0.02 * np.nanstd(y))
    monkeypatch.setattr(process, "SETTLING_ROWS", 30)
    in_blocks, _ = process.solve(basis, y, tuned)
    change = in_blocks.predict(basis, basis) - whole.predict(basis, basis)
    assert 0 < abs(change).max() < 0.02 * np.nanstd(y)


def test_a_part_has_the_kernel_that_it_had_in_its_table(formulas):
    basis, rows = encoded(MIXTURES + formulas).over(np.arange(105.0)), np.array([2, 50, 1, 7])
    parameters = initial_parameters(basis)
    part, whole = basis.part(rows), gram(parameters, basis, basis)
    assert len(part.pairs) < len(basis.pairs)
    assert np.allclose(gram(parameters, part, part), whole[np.ix_(rows, rows)])
    assert np.allclose(gram(parameters, basis, part), whole[:, rows])


def test_the_line_of_a_layer_ignores_a_wild_row_and_shrinks_when_it_knows_little(formulas):
    beneath = np.linspace(1, 3, 20)
    basis, y = encoded(formulas[:20]).over(beneath), 1.3 * beneath + 0.5
    y[0] = 9
    assert process.fit_trend(basis, np.arange(20), y, False)[-1] == pytest.approx(1.3, abs=0.2)
    bunched = replace(basis, beneath=2 + beneath / 1000)
    assert process.fit_trend(bunched, np.arange(20), y, False)[-1] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("rows", [5, 12, 40, 200])
def test_the_conformal_factor_covers_whatever_the_number_of_rows(rows):
    errors = abs(np.random.default_rng(0).standard_t(4, (1500, rows + 1)))
    covered = np.mean([each[0] <= conformal_factor(each[1:]) for each in errors])
    assert 0.87 < covered < 0.94


@pytest.mark.parametrize(
    "objective", [{}, {"objective": "binary"}, {"objective": "multiclass", "num_class": 3}]
)
@pytest.mark.parametrize("least", [5, 1000])  # the second grows trees of one leaf
def test_trees_as_arrays_answer_as_lightgbm_does(objective, least):
    rng = np.random.default_rng(0)
    X, asked = rng.normal(size=(2, 600, 4))
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2], [0, 1] if "num_class" in objective else [0])
    X[rng.random(600) < 0.2, 0] = asked[rng.random(asked.shape) < 0.2] = np.nan
    settings = {"num_leaves": 16, "min_data_in_leaf": least, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(settings | objective, lightgbm.Dataset(X, y), 30)
    assert np.allclose(read_trees(booster.model_to_string()).predict(asked), booster.predict(asked))
