"""The second paper's features and pipelines, on compounds and made-up labels that need no table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression

from perovnb.models.abo3_features import (
    ATOM_FEATURES,
    GoldschmidtClassifier,
    atom_features,
    table_features,
)
from perovnb.models.abo3_pipelines import (
    SystemInformedRegressor,
    crystal_system_models,
    lattice_models,
)

FORMULAS = [f"{a}{b}O3" for a in ("Ca", "Sr", "Ba") for b in ("Ti", "Zr", "Hf", "Sn", "Mn")]
FORMULAS += [f"{a}{b}O3" for a in ("La", "Nd", "Gd") for b in ("Al", "Fe", "Cr", "Ga", "Sc")]
QUICK = {"generations": 2, "population": 4, "patience": 1, "n_init": 1, "refine_epochs": 3}
QUICK |= {"n_estimators": 5, "cv": 2}


@pytest.fixture(scope="module")
def X():
    return atom_features(FORMULAS)


@pytest.fixture(scope="module")
def system(X):
    return np.where(X["valence_A"] == 2, "cubic", "orthorhombic")


def quick(pipeline):
    known = pipeline["model"].get_params()
    return clone(pipeline).set_params(**{f"model__{k}": v for k, v in QUICK.items() if k in known})


def test_site_columns_overrule_and_the_index_is_kept():
    table = pd.DataFrame({"A": ["Ti", "Sr"], "B1": ["Sr", "Ti"], "X": "O"}, index=[7, 3])
    features = atom_features(table)
    assert list(features.columns) == ATOM_FEATURES
    assert features["number_A"].to_dict() == {7: 22, 3: 38}


def test_a_tables_own_values_win_where_it_has_them():
    own = {"valence_A": [3, np.nan], "valence_B": [3, np.nan], "table_radius_A": [1.0, 1.1]}
    table = pd.DataFrame({"formula": "SrTiO3", **own, "table_radius_B": 0.7}, index=[5, 2])
    features = table_features(table)[["valence_A", "valence_B", "radius_A", "radius_B"]]
    assert features.to_numpy().tolist() == [[3, 3, 1.0, 0.7], [2, 4, 1.1, 0.7]]


def test_goldschmidts_bands():
    t = np.array([0.8, 0.959, 0.961, 0.999, 1.001, 1.1])
    radii = pd.DataFrame({"radius_A": t * np.sqrt(2) * 2 - 1.4, "radius_B": 0.6})
    expected = np.repeat(["orthorhombic", "rhombohedral", "cubic"], 2)
    assert np.array_equal(GoldschmidtClassifier().fit(radii).predict(radii), expected)


def test_goldschmidt_refuses_what_is_not_a_radius(X):
    with pytest.raises(ValueError, match="DataFrame with radius_A"):
        GoldschmidtClassifier().fit(X.to_numpy())
    with pytest.raises(ValueError, match="not missing"):
        GoldschmidtClassifier().fit(X.assign(radius_B=np.nan))


@pytest.mark.parametrize("name", crystal_system_models())
@pytest.mark.parametrize("atomic_numbers", [True, False])
def test_each_classifier_fits_and_pickles(name, atomic_numbers, X, system):
    model = quick(crystal_system_models(atomic_numbers=atomic_numbers)[name]).fit(X, system)
    assert model["model"].n_features_in_ == (12 if atomic_numbers else 10)
    restored = pickle.loads(pickle.dumps(model))
    assert np.array_equal(restored.predict(X[ATOM_FEATURES[::-1]]), model.predict(X))


@pytest.mark.parametrize("name", ["SVR", "GA-SVR"])
def test_each_regressor_learns_a_smooth_edge(name, X):
    edge = 4 * X["radius_B"] + 2 * X["radius_A"]
    assert quick(lattice_models("a")[name]).fit(X, edge).score(X, edge) > 0.7


def test_a_predicted_system_never_reads_the_true_one(X):
    system = np.resize(["cubic", "cubic", "orthorhombic"], len(X))
    known, edge = X.assign(crystal_system=system), np.where(system == "cubic", 4.0, 8.0)
    told = SystemInformedRegressor(LinearRegression()).fit(known, edge)
    guessing = SystemInformedRegressor(LinearRegression(), DummyClassifier()).fit(known, edge)
    assert np.allclose(told.predict(known), edge)
    assert np.allclose(guessing.predict(known), 4)
    with pytest.raises(ValueError, match="crystal_system with values among"):
        told.predict(X.assign(crystal_system="hexagonal"))
