"""shap's own explainers on our classifiers, and the selector as a pipeline step."""

import numpy as np
import pandas as pd
import pytest
import shap
from lightgbm import LGBMClassifier
from scipy.special import logit
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from perovnb.data.public import load_iris
from perovnb.learn.attribution import ShapSelector, shap_values, weight_of_evidence
from perovnb.learn.classifier import KDEEvidenceClassifier
from perovnb.learn.evidence_classifier import EvidenceClassifier
from perovnb.learn.genetic_kde import GeneticKDEClassifier

X, y = load_iris()
OURS = [
    KDEEvidenceClassifier(),
    GeneticKDEClassifier(population=10, generations=2, random_state=0),
    EvidenceClassifier(),
]


@pytest.mark.parametrize("model", OURS, ids=lambda model: type(model).__name__)
def test_shaps_explainers_add_up_to_the_probability(model):
    rows, background = X.to_numpy()[[70, 91]], X.to_numpy()[::15]
    expected = model.fit(X.to_numpy(), y).predict_proba(rows)
    for kind in (shap.PermutationExplainer, shap.KernelExplainer):
        found = kind(model.predict_proba, background)(rows, silent=True)
        assert np.allclose(found.values.sum(axis=1) + found.base_values, expected)


def test_text_and_gaps_are_explained_and_the_global_generator_is_left_alone():
    table = X.assign(size=np.where(X.iloc[:, 2] > 4.8, "long", "short")).mask(X > 7)
    model = EvidenceClassifier().fit(table, y)
    rows = table.iloc[[70, 105]]
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    found = shap_values(model, rows, "virginica", table[::10])
    assert np.array_equal(np.random.get_state()[1], before)  # noqa: NPY002
    expected = logit(model.predict_proba(rows)[:, 2])
    assert np.allclose(found.values.sum(axis=1) + found.base_values, expected)


def test_weights_add_up_for_the_evidence_classifier():
    model = EvidenceClassifier().fit(X, y)
    weights, belief = weight_of_evidence(model, X, "virginica", "setosa"), model.belief(X)
    assert list(weights.columns[-4:]) == list(X.columns)
    offset = model.offsets_[2] - model.offsets_[0]
    assert np.allclose(weights.sum(axis=1) + offset, np.log(belief[:, 2] / belief[:, 0]))
    with pytest.raises(ValueError, match="against"):
        weight_of_evidence(model, X, "virginica")


def test_a_boosted_model_is_explained_for_either_class():
    table = X.set_axis(list("abcd"), axis=1)
    model = LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1).fit(table, y == "setosa")
    for place, label in enumerate((False, True)):
        found = shap_values(model, table, label, table)
        expected = logit(model.predict_proba(table)[:, place])
        assert np.allclose(found.values.sum(axis=1) + found.base_values, expected)


def test_the_selector_ranks_with_our_classifier():
    selector = ShapSelector(KDEEvidenceClassifier(), k=2, max_rows=10).set_output(
        transform="pandas"
    )
    pd.testing.assert_frame_equal(selector.fit_transform(X, y), X.iloc[:, 2:])


def test_the_selector_is_a_scikit_learn_estimator():
    check_estimator(ShapSelector(DecisionTreeClassifier(random_state=0), k=1), on_skip=None)
