"""The small networks: their mathematics against references, and scikit-learn's conventions."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime, leastsq
from sklearn.datasets import load_iris
from sklearn.preprocessing import minmax_scale
from sklearn.utils.estimator_checks import check_estimator

from perovnb.learn.genetic_network import GeneticNetworkClassifier, population_fitness
from perovnb.learn.network import (
    EarlyStopping,
    Network,
    NetworkClassifier,
    _jacobian,
    _residuals,
    gradient,
    levenberg_marquardt,
    loss_and_accuracy,
)

X, y = load_iris(return_X_y=True)
X = minmax_scale(X)
QUICK = {"n_init": 2, "max_iter": 30, "learning_rate": 0.05}


def draw(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model",
    [
        NetworkClassifier((6,), **QUICK),
        NetworkClassifier((4,), solver="lm", n_init=1, max_iter=10),
        GeneticNetworkClassifier((6,), population=6, generations=2, refine_epochs=20),
    ],
    ids=["gradient", "lm", "genetic"],
)
def test_scikit_learn_conventions(model):
    check_estimator(model)


@pytest.mark.parametrize("activation", ["relu", "sigmoid"])
def test_slopes_match_finite_differences(activation):
    network = Network((4, 5, 4, 3), activation)
    stack = draw(2, network.n_weights)
    for weights, slope in zip(stack, gradient(network, stack, X, y), strict=True):
        nudged = approx_fprime(weights, lambda w: loss_and_accuracy(network, w, X, y)[0])
        assert np.allclose(slope, nudged, atol=1e-5)
        nudged = approx_fprime(weights, lambda w: _residuals(network, w, X, y))
        assert np.allclose(_jacobian(network, weights, X).T, nudged, atol=1e-5)


def test_the_compressed_problem_takes_the_steps_of_the_tall_one():
    network, alpha, visited = Network((4, 3, 3), "sigmoid"), 1e-3, []
    start, root = draw(network.n_weights), np.sqrt(alpha * len(y))

    def jacobian(w):
        visited.append(loss_and_accuracy(network, w, X, y)[0])
        return np.vstack([_jacobian(network, w, X).T, root * np.eye(len(w))])

    def residuals(w):
        return np.r_[_residuals(network, w, X, y), root * w]

    leastsq(residuals, start, Dfun=jacobian, diag=np.ones(len(start)), factor=1)
    watch = EarlyStopping(network, X, y, 0, np.random.RandomState(0))
    levenberg_marquardt(start, watch, alpha=alpha, steps=5, patience=99)
    losses = [step["training_loss"] for step in watch.history]
    assert np.allclose(losses, list(dict.fromkeys(visited))[:6], rtol=1e-4)


def test_a_population_scores_as_its_members_do():
    network = Network((4, 7, 6, 3))
    stack = draw(20, network.n_weights)
    loss, accuracy = np.transpose([loss_and_accuracy(network, w, X, y) for w in stack])
    assert np.allclose(population_fitness(network, stack, X, y), accuracy)
    assert np.allclose(population_fitness(network, stack, X, y, "loss"), -loss, rtol=1e-4)
    assert population_fitness(network, 0 * stack, X, y).max() == 0


@pytest.mark.parametrize("solver", ["gradient", "lm"])
def test_early_stopping_keeps_the_best_weights(solver):
    noise = np.random.default_rng(0).permutation(y)
    model = NetworkClassifier((12,), solver=solver, n_init=1, patience=5, random_state=0)
    losses = model.fit(X, noise).history_["validation_loss"]
    assert model.best_step_ == losses.idxmin() == model.n_iter_ - 5


def test_without_refinement_the_fittest_chromosome_is_the_model():
    settings = {"population": 10, "generations": 15, "refine_epochs": 0, "validation_fraction": 0}
    model = GeneticNetworkClassifier((5,), random_state=0, **settings).fit(X, y)
    assert model.score(X, y) == pytest.approx(model.search_.fitness)
    assert model.best_step_ == model.n_iter_ == 15


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (NetworkClassifier(solver="newton"), "solver"),
        (NetworkClassifier(activation="tanh"), "activation"),
        (NetworkClassifier((100, 100), solver="lm"), "gigabytes"),
        (NetworkClassifier(validation_fraction=1), "validation_fraction"),
        (NetworkClassifier((2.5,)), "hidden_layer_sizes"),
        (GeneticNetworkClassifier(fitness="f1"), "fitness"),
        (GeneticNetworkClassifier(mutation=2), "mutation"),
        (GeneticNetworkClassifier(population=1), "population"),
    ],
)
def test_a_bad_setting_is_named(model, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(X, y)
