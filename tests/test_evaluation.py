"""Splits and metric tables, against scikit-learn's own loops and on a local Dask cluster."""

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from hypothesis import given
from hypothesis import strategies as st
from joblib import parallel_config
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from perovnb import screen
from perovnb.learn.evaluation import evaluate, group_splits, repeated_splits, withheld_split
from perovnb.learn.genetic_kde import GeneticKDEClassifier

X, y = load_wine(return_X_y=True, as_frame=True)


def test_scores_and_predictions_match_scikit_learn():
    shuffled = X.sample(frac=1, random_state=0)
    labels = y[shuffled.index]
    splits = repeated_splits(labels)
    ours = evaluate({"NB": GaussianNB()}, shuffled, labels, train_scores=True, predictions=True)
    theirs = cross_validate(
        GaussianNB(), shuffled, labels, cv=splits, scoring="f1_macro", return_train_score=True
    )
    assert np.allclose(ours.scores["macro F1"], theirs["test_score"])
    assert np.allclose(ours.scores["train macro F1"], theirs["train_score"])
    expected = cross_val_predict(GaussianNB(), shuffled, labels, cv=splits, method="predict_proba")
    assert np.allclose(ours.predictions.sort_index(level="row").filter(like="p_"), expected)


def test_regressors_get_errors():
    features, target = load_diabetes(return_X_y=True)
    ours = evaluate({"ridge": Ridge()}, features, target, fitted=True)
    theirs = cross_validate(Ridge(), features, target, cv=ours.splits)
    assert np.allclose(ours.scores["R2"], theirs["test_score"])
    assert len({model.intercept_ for model in ours.fitted["ridge"]}) == 5


def test_an_undefined_precision_is_missing():
    table = evaluate({"never": DummyClassifier()}, X, y == 0).table(1)
    assert table.loc["never", ["precision", "recall"]].tolist() == ["–", "0.0 ± 0.0"]


@given(st.integers(0, 1000), st.integers(2, 6))
def test_each_label_is_withheld_once_and_each_row_tested(seed, n_splits):
    labels = pd.DataFrame(np.random.default_rng(seed).choice(list("abcdefghijkl"), (200, 2)))
    labels.iloc[::7, 1] = None
    splits = group_splits(labels, n_splits, random_state=seed)
    unseen = [set("abcdefghijkl") - set(labels.iloc[train].stack()) for train, _ in splits]
    assert sorted(name for names in unseen for name in names) == list("abcdefghijkl")
    for names, (_, test) in zip(unseen, splits, strict=True):
        assert labels.iloc[test].isin(names).any(axis=1).all()
    assert set(np.concatenate([test for _, test in splits])) == set(range(200))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: evaluate({"a": GaussianNB(), "b": Ridge()}, X, y), "either classifiers"),
        (lambda: evaluate({"a": GaussianNB()}, X, y, [([0, 1], [1, 2])]), "share no row"),
        (lambda: evaluate({"a": GaussianNB()}, X, y, positive="red"), "not among the classes"),
        (lambda: withheld_split(["a", "b"], ["c"]), "no test row"),
        (lambda: group_splits(["a", "b"], 3), "2 distinct labels"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **options) as client:
        yield client


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_dask_cluster_cross_validates_like_a_serial_run(cluster):
    models = {"NB": GaussianNB(), "tree": DecisionTreeClassifier(random_state=0)}
    serial, before = evaluate(models, X, y, predictions=True), tasks_run(cluster)
    with parallel_config(backend="dask"):
        spread = evaluate(models, X, y, predictions=True, n_jobs=2)
    assert tasks_run(cluster) > before
    pd.testing.assert_frame_equal(spread.predictions, serial.predictions)
    pd.testing.assert_frame_equal(spread.table(12), serial.table(12))


def test_a_dask_cluster_breeds_like_a_serial_run(cluster):
    model = GeneticKDEClassifier(population=20, generations=3, random_state=0)
    serial, before = clone(model).fit(X, y), tasks_run(cluster)
    with parallel_config(backend="dask"):
        spread = model.set_params(n_jobs=2).fit(X, y)
    assert tasks_run(cluster) > before
    assert np.array_equal(spread.history_.mean_fitness, serial.history_.mean_fitness)
    assert np.array_equal(spread.predict_proba(X), serial.predict_proba(X))


def test_a_dask_cluster_screens_like_a_serial_run(cluster):
    serial, before = screen("halide_double", A=["Cs", "K"]), tasks_run(cluster)
    with parallel_config(backend="dask"):
        spread = screen("halide_double", A=["Cs", "K"], n_jobs=2)
    assert tasks_run(cluster) > before + 1
    pd.testing.assert_frame_equal(spread, serial)
