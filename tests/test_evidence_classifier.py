"""EvidenceClassifier on awkward tables, and the laws of its mass functions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_classification
from sklearn.utils.estimator_checks import check_estimator

from perovnb.evidence.batch import MassArray, combine_batch
from perovnb.learn import evidence_classifier
from perovnb.learn.evidence_classifier import EvidenceClassifier

X, y = load_wine(return_X_y=True, as_frame=True)


@pytest.fixture(scope="module")
def model():
    return EvidenceClassifier().fit(X[::2], y[::2])


def test_it_is_a_scikit_learn_estimator():
    check_estimator(EvidenceClassifier(), on_skip=None)


def test_probability_lies_between_belief_and_plausibility(model):
    rows = pd.concat([X, 1.5 * X, X.mask(X > X.median())])
    low, p, high = model.belief(rows), model.predict_proba(rows), model.plausibility(rows)
    assert (low <= p).all() and (p <= high).all()
    assert np.allclose(high - low, model.ignorance(rows)[:, None])


def test_the_fusion_is_dempsters_rule(model):
    logs = np.concatenate([model.log_evidence(X), np.tile(model.offsets_, (len(X), 1, 1))], axis=1)
    masses = np.exp(logs) / np.exp(logs).sum(axis=2, keepdims=True)
    fused, _ = combine_batch(MassArray(masses, [[0], [1], [2]]))
    assert np.allclose(fused.discount(1 - model.ignorance(X)).values, model.fuse(X).values)


def test_ignorance_grows_with_distance_and_with_gaps(model):
    away = pd.DataFrame([X.mean() + step * X.std() for step in (0, 2, 3, 1e6)])
    assert (np.diff(model.ignorance(away)) > 0).all()
    assert model.predict_set(away)[-1] == {0, 1, 2}
    assert model.ignorance(X[:1] * np.nan) == pytest.approx(1)


def test_units_change_nothing(model):
    other = X * np.logspace(-9, 9, 13)
    rescaled = EvidenceClassifier().fit(other[::2], y[::2])
    assert np.allclose(rescaled.predict_proba(other), model.predict_proba(X), atol=1e-3)


@pytest.mark.parametrize("form", ["str", "category", "object", "array", "list"])
def test_categories_that_matter_only_together(form):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(["red", "green", "blue"], (200, 2)), columns=["a", "b"])
    same = (table["a"] == table["b"]).to_numpy()
    table = table.assign(name=[f"row {i}" for i in range(200)], size=rng.normal(size=200))
    table.loc[:4, ["a", "size"]] = np.nan
    table.loc[199, "a"] = "violet"
    if form in ("array", "list"):
        table = table.to_numpy() if form == "array" else table.to_numpy().tolist()
    else:
        table = table.astype({"a": form, "b": form, "size": "Float64"})
    model = EvidenceClassifier().fit(table[:150], same[:150])
    assert model.score(table[150:], same[150:]) > 0.95
    assert model.ignorance(table[150:]).argmax() == 49


def test_constant_and_empty_columns_and_a_class_of_one():
    table = X.assign(constant=1.0, empty=np.nan, word="same")
    labels = y.astype(str).where(y.index != 0, "alone")
    model = EvidenceClassifier().fit(table[::2], labels[::2])
    assert "alone" in model.classes_
    assert model.score(table[1::2], labels[1::2]) > 0.93


def test_with_no_information_it_gives_the_class_shares():
    p = EvidenceClassifier().fit(np.ones((200, 2)), np.arange(200) < 50).predict_proba([[1, 1]])
    assert p[0] == pytest.approx([0.75, 0.25], abs=0.03)


def test_wide_noise_earns_little_confidence():
    confidence = [
        EvidenceClassifier().fit(noise[:60], np.arange(60) % 2).predict_proba(noise[60:]).max(1)
        for noise in np.random.default_rng(0).normal(size=(4, 160, 300))
    ]
    assert np.mean(confidence) < 0.65


def test_a_long_table_is_dealt_among_panels(monkeypatch):
    monkeypatch.setattr(evidence_classifier, "PANEL_ROWS", 200)
    monkeypatch.setattr(evidence_classifier, "JUDGING_ROWS", 200)
    rows, labels = make_classification(1000, 6, class_sep=2, random_state=0)
    model = EvidenceClassifier().fit(rows[:700], labels[:700])
    assert len(model.panels_) == 4
    assert model.score(rows[700:], labels[700:]) > 0.95


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.predict(X.assign(hue="red")), "'hue' held numbers"),
        (lambda model: model.predict(X.assign(hue=np.inf)), "'hue' holds infinity"),
        (lambda model: model.predict(X[:0]), "at least one row"),
        (lambda model: model.predict_set(X, 90), "between 0 and 1"),
        (lambda model: EvidenceClassifier().fit(X, 0 * y), "one class"),
        (lambda model: EvidenceClassifier().fit(X[:3], ["a", None, "b"]), "missing label"),
    ],
)
def test_bad_input_is_named(model, call, message):
    with pytest.raises(ValueError, match=message):
        call(model)
