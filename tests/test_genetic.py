"""The genetic search: its operators' rates, its record, and its use of randomness."""

import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perovnb.learn.genetic import bits_needed, cross, evolve, mutate, roulette_shares


def ones(genes):
    return genes.sum(axis=1)


@given(st.integers(1, 10**6), st.integers(0, 4))
def test_bits_needed_obeys_equation_10(steps, decimals):
    m = bits_needed(0, steps / 10**decimals, decimals)
    assert 2 ** (m - 1) <= steps <= 2**m - 1


@given(st.lists(st.floats(-1e6, 1e6), min_size=1, max_size=20))
def test_shares_are_a_distribution_in_the_order_of_fitness(fitness):
    shares = roulette_shares(fitness)
    assert shares.sum() == pytest.approx(1)
    assert (np.diff(shares[np.argsort(fitness)]) >= 0).all()


def test_operators_act_at_their_rates():
    rng = np.random.default_rng(0)
    children = cross(np.tile([[0.0], [1.0]], (5000, 11)), 0.8, rng)
    cuts = np.abs(np.diff(children)).sum(axis=1)
    assert cuts.max() == 1
    assert cuts.mean() == pytest.approx(0.8, abs=0.02)
    assert mutate(np.zeros((10_000, 11)), 0.01, rng).mean() == pytest.approx(0.01, abs=0.001)


def test_a_seed_fixes_the_search_and_leaves_global_state_alone():
    def state():
        return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002

    before = state()
    first, again, other = (evolve(ones, 40, generations=5, random_state=s) for s in (0, 0, 1))
    assert state() == before
    restored = pickle.loads(pickle.dumps(first))
    assert np.array_equal(restored.best_chromosomes, again.best_chromosomes)
    assert not np.array_equal(first.best_chromosomes, other.best_chromosomes)
    assert np.array_equal(ones(first.best_chromosomes), first.best_fitness)
    assert len(first.mean_fitness) == 6


def test_real_genes_keep_their_bounds_under_a_negative_fitness():
    low, high = np.array([-1, 10]), np.array([0, 20])

    def fitness(genes):
        assert ((low <= genes) & (genes <= high)).all()
        return -np.abs(genes - [-0.5, 25]).sum(axis=1)

    history = evolve(fitness, 2, bounds=(low, high), mutation=0.2, population=31, random_state=0)
    assert history.best == pytest.approx([-0.5, 20], abs=0.05)


def test_a_planted_chromosome_survives_and_nan_never_wins():
    def fitness(genes):
        return np.where(genes[:, 0] == 1, np.nan, ones(genes))

    history = evolve(fitness, 60, initial=[0] + [1] * 59, generations=3, random_state=0)
    assert history.fitness == 59
    assert np.isfinite(history.mean_fitness).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"population": 1}, "population >= 2"),
        ({"mutation": 2}, "mutation is a probability"),
        ({"initial": [1, 0]}, "initial has shape"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        evolve(ones, 3, **settings)
