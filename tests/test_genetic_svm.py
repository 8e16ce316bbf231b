"""The genetic support vector machines against plain cross-validation."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.datasets import load_iris
from sklearn.model_selection import KFold, cross_val_score
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import check_estimator

from perovnb.learn.genetic_svm import GeneticSVC, GeneticSVR

X, y = load_iris(return_X_y=True)
X = minmax_scale(X)
SMALL = {"population": 4, "generations": 2, "random_state": 0}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", [GeneticSVC, GeneticSVR])
def test_scikit_learn_conventions(kind):
    check_estimator(kind(population=2, generations=1, cv=2, gamma_range=(0.01, 0.1)))


@pytest.mark.parametrize(
    ("kind", "plain", "scoring"),
    [(GeneticSVC, SVC, None), (GeneticSVC, SVC, "f1_macro"), (GeneticSVR, SVR, None)],
)
def test_every_fitness_is_a_cross_validated_score(kind, plain, scoring):
    cv = KFold(3, shuffle=True, random_state=0)
    model = kind(cv=cv, scoring=scoring, **SMALL).fit(X, y)
    tried = model.results_.dropna()
    assert not tried.duplicated(["columns", "C", "gamma"]).any()
    assert model.search_.fitness == tried["score"].max()
    for columns, C, gamma, score in tried.itertuples(index=False):
        scores = cross_val_score(plain(C=C, gamma=gamma), X[:, columns], y, cv=cv, scoring=scoring)
        assert score == pytest.approx(scores.mean())
    best = plain(C=model.C_, gamma=model.gamma_).fit(X[:, model.support_], y)
    assert np.array_equal(model.predict(X), best.predict(X[:, model.support_]))


def test_an_empty_mask_never_wins():
    model = GeneticSVC(mutation=0.5, **SMALL).fit(X[:, 2:3], y)
    assert model.results_["score"].isna().any()
    assert model.support_.all()


def test_workers_do_not_change_the_result():
    with parallel_config(backend="threading"):
        shared = GeneticSVC(n_jobs=2, **SMALL).fit(X, y)
    pd.testing.assert_frame_equal(shared.results_, GeneticSVC(**SMALL).fit(X, y).results_)


@pytest.mark.parametrize(
    "setting", [{"C_range": (0, 1)}, {"gamma_range": (2, 1)}, {"C_range": 3}, {"cv": 1}]
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        GeneticSVC(**setting).fit(X, y)
