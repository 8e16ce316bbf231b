"""The KDE evidence classifier, its landscape and its genetic search, used as estimators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import gaussian_kde
from sklearn.base import clone
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from perovnb.data.public import load_iris, load_wine
from perovnb.density.kernels import KERNELS
from perovnb.learn.chromosome import SETTINGS, decode, encode
from perovnb.learn.classifier import KDEEvidenceClassifier
from perovnb.learn.fitness import make_folds
from perovnb.learn.genetic_kde import GeneticKDEClassifier
from perovnb.learn.landscape import accuracy_landscape

X, y = load_iris()
SMALL = {"population": 8, "generations": 3, "random_state": 0}
MODES = [{}, {"focal_sets": "nested"}, {"reliability": 0.8}]


def awkward():
    """Missing cells, a constant, a flag, a column that one class lacks, and a class of one row."""
    rng = np.random.default_rng(0)
    labels = np.r_[np.arange(60) % 3, 3]
    rows = rng.normal(size=(61, 5)) + labels[:, None]
    rows[:, 0], rows[:, 1] = 0.1, labels == 1
    rows[labels == 2, 2] = np.nan
    rows[rng.random(rows.shape) < 0.2] = np.nan
    rows[5] = np.nan
    return rows, labels


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [*(KDEEvidenceClassifier(**mode) for mode in MODES), GeneticKDEClassifier(cv=2, **SMALL)],
    ids=str,
)
def test_check_estimator(model):
    check_estimator(model)


def test_is_naive_bayes_on_scipy_densities():
    logs = [
        sum(
            np.log(np.maximum(gaussian_kde(X[c][y == k], "silverman")(X[c]), 1e-3 / X[c].std()))
            for c in X
        )
        for k in np.unique(y)
    ]
    assert_allclose(KDEEvidenceClassifier().fit(X, y).predict_proba(X), softmax(logs, axis=0).T)


@pytest.mark.parametrize("kernel", KERNELS)
def test_units_change_nothing(kernel):
    for rows, labels in (load_wine(), awkward()):
        other = (rows + 3) * np.geomspace(1e-9, 1e9, rows.shape[1])
        model = KDEEvidenceClassifier(kernel)
        expected = model.fit(rows, labels).predict_proba(rows)
        assert_allclose(model.fit(other, labels).predict_proba(other), expected, atol=1e-9)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_missing_and_constant_columns_are_no_evidence(mode):
    expected = KDEEvidenceClassifier(**mode).fit(X.iloc[:, 1:], y).predict_proba(X.iloc[:, 1:])
    full = X.assign(constant=0.1, empty=np.nan)
    model = KDEEvidenceClassifier(**mode).fit(full, y)
    asked = full.assign(constant=7.0, empty=1.0, **{X.columns[0]: np.nan}).astype("Float64")
    assert_allclose(model.predict_proba(asked), expected, atol=1e-12)
    model.set_params(feature_weights={X.columns[0]: 0}).fit(full, y)
    assert_allclose(model.predict_proba(full), expected, atol=1e-12)


@pytest.mark.parametrize("mode", MODES, ids=str)
def test_every_view_of_the_evidence_agrees(mode):
    rows, labels = awkward()
    model = KDEEvidenceClassifier(**mode).fit(rows, labels)
    p, (fused, conflict) = model.predict_proba(rows), model.fuse(rows)
    assert (model.belief(rows) <= p + 1e-12).all() and (p <= model.plausibility(rows) + 1e-12).all()
    assert_allclose(fused.pignistic(), p, atol=1e-12)
    assert_allclose(model.plausibility(rows)[5] - model.belief(rows)[5], 1)
    assert model.predict(rows)[-1] == 3
    for i in (0, 5, 60):
        table = model.fusion_table(rows[i])
        assert table.result == fused[i]
        assert 1 - np.prod(1 - np.array(table.conflicts)) == pytest.approx(conflict[i])


def test_weights_are_factors_and_exponents():
    evidence = KDEEvidenceClassifier().fit(X, y).log_evidence(X)
    powers, factors = np.array([0.5, 2, 1, 0]), np.array([1, 3, 1])
    model = KDEEvidenceClassifier(feature_weights=powers, class_weight={"versicolor": 3}).fit(X, y)
    assert_allclose(model.predict_proba(X), softmax(powers @ evidence + np.log(factors), axis=1))
    model = KDEEvidenceClassifier(class_weight="prior").fit(X[:75], y[:75])
    assert_allclose(model.predict_proba(X[:1] * np.nan), [[2 / 3, 1 / 3]])


def test_a_row_is_read_by_its_names():
    model = KDEEvidenceClassifier().fit(X, y)
    expected = model.fusion_table(X.iloc[[91]]).result
    assert model.fusion_table(X.iloc[91]).result == expected
    with pytest.raises(ValueError, match="same order"):
        model.fusion_table(X.iloc[91][::-1])
    assert model.fusion_table(X.iloc[91].tolist()).result == expected


def test_5000_features_and_40_classes():
    rng = np.random.default_rng(0)
    for classes, features in ((2, 5000), (40, 5)):
        labels = np.arange(10 * classes) % classes
        train, test = rng.normal(size=(2, len(labels), features)) + 3 * labels[:, None]
        model = KDEEvidenceClassifier().fit(train, labels)
        assert model.score(test, labels) > 0.9
        assert_allclose(model.belief(test[:2]).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (KDEEvidenceClassifier(kernel="normal"), "unknown kernel"),
        (KDEEvidenceClassifier(alpha=-1), "alpha"),
        (KDEEvidenceClassifier(alpha=[1, 0, 1, 1]), "alpha"),
        (KDEEvidenceClassifier(floor="none"), "floor"),
        (KDEEvidenceClassifier(class_weight={"rose": 2}), "rose"),
        (KDEEvidenceClassifier(feature_weights=[1, 2]), "4 numbers"),
        (KDEEvidenceClassifier(focal_sets="pairs"), "focal_sets"),
        (KDEEvidenceClassifier(reliability=2), "reliability"),
        (GeneticKDEClassifier(weights="all"), "weights"),
        (GeneticKDEClassifier(floor=0), "floor"),
    ],
)
def test_bad_settings_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)


def test_every_chromosome_decodes_to_its_own_setting():
    assert [decode(encode(*setting)) for setting in SETTINGS] == SETTINGS


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ((X, y), {"cv": 5}),
        ((X, y), {"cv": 2, "floor": "paper"}),
        (awkward(), {"cv": KFold(3)}),
        ((X.assign(word=np.resize(list("aabbc"), 150)).replace(4.4, -9999), y), {"cv": 2}),
    ],
)
def test_landscape_is_what_single_fits_score(data, options):
    landscape = accuracy_landscape(*data, **options)
    assert landscape.shape == (256, 8)
    for kernel, alpha in SETTINGS[::67]:
        model = KDEEvidenceClassifier(kernel, alpha, floor=options.get("floor", 1e-3))
        expected = cross_val_score(model, *data, cv=options["cv"]).mean()
        assert landscape.loc[alpha, kernel] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("rows", "scoring"),
    [
        (90, "roc_auc"),
        (90, "neg_log_loss"),
        (90, make_scorer(f1_score, pos_label="no")),
        (90, lambda model, X, y: model.alpha),
        (4400, "accuracy"),
    ],
)
def test_folds_take_any_scorer_and_any_size(rows, scoring):
    labels = np.resize(["no", "yes"], rows)
    data = np.random.default_rng(0).normal(size=(rows, 2)) + (labels == "yes")[:, None]
    numbers = [0, 900, 2047]
    scores = [f.score_chromosomes(numbers) for f in make_folds(data, labels, 2, scoring, 1e-3)]
    for number, found in zip(numbers, np.transpose(scores), strict=True):
        model = KDEEvidenceClassifier(*SETTINGS[number])
        assert_allclose(found, cross_val_score(model, data, labels, cv=2, scoring=scoring))


@pytest.mark.parametrize(
    ("weights", "scoring"),
    [
        ("both", "accuracy"),
        ("feature", "neg_log_loss"),
        ("class", lambda model, X, y: model.score(X, y)),
        (None, "f1_macro"),
    ],
)
def test_search_reports_the_score_of_what_it_found(weights, scoring):
    found = GeneticKDEClassifier(weights=weights, scoring=scoring, cv=3, **SMALL).fit(X, y)
    same = KDEEvidenceClassifier(
        found.kernel_,
        found.alpha_,
        class_weight=found.class_weight_,
        feature_weights=found.feature_weights_,
    )
    expected = cross_val_score(same, X, y, cv=3, scoring=scoring).mean()
    assert found.best_score_ == pytest.approx(expected)
    assert_allclose(found.predict_proba(X), same.fit(X, y).predict_proba(X))


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss"])
@pytest.mark.parametrize("weights", ["both", "feature", "class"])
def test_weights_act_only_if_searched_and_kept(weights, scoring):
    rows, labels = awkward()
    for min_gain in (0, 1e6):
        search = GeneticKDEClassifier(weights=weights, scoring=scoring, min_gain=min_gain, **SMALL)
        found = search.set_params(cv=KFold(3), generations=10).fit(rows[:60], labels[:60])
        kept = found.best_score_ > found.history_.fitness
        assert not (kept and min_gain)
        for kind, values in {
            "feature": found.feature_weights_,
            "class": found.class_weight_,
        }.items():
            if kept and weights in (kind, "both"):
                assert np.linalg.norm(values) == pytest.approx(1)
            else:
                assert (values == 1).all()


def test_rejected_weights_leave_the_plain_classifier():
    found = GeneticKDEClassifier(random_state=0).fit(X, y)
    plain = KDEEvidenceClassifier(found.kernel_, found.alpha_).fit(X, y)
    assert_array_equal(found.predict_proba(X), plain.predict_proba(X))
    assert found.best_score_ == found.history_.fitness


def test_the_search_ignores_the_order_of_rows_and_the_names_of_classes():
    rows, labels = load_wine()
    order = np.random.default_rng(0).permutation(len(labels))
    renamed = 2 - pd.factorize(labels, sort=True)[0]
    search = GeneticKDEClassifier(min_gain=0, **SMALL)
    first, second = clone(search).fit(rows, labels), search.fit(rows.iloc[order], renamed[order])
    assert_allclose(second.predict_proba(rows)[:, ::-1], first.predict_proba(rows), atol=1e-9)


@pytest.mark.parametrize("jitter", [0, 1e-3])
def test_copies_do_not_flatter_the_search(jitter):
    rng = np.random.default_rng(0)
    rows = np.repeat(rng.normal(size=(60, 12)), 3, axis=0) + rng.normal(0, jitter, (180, 12))
    search = GeneticKDEClassifier(weights=None, population=40, generations=3, random_state=0)
    assert search.fit(rows, np.arange(180) // 90).best_score_ < 0.72


@pytest.mark.parametrize("model", [KDEEvidenceClassifier(), GeneticKDEClassifier(**SMALL)], ids=str)
def test_wild_values_are_missing_values(model):
    wild = np.random.default_rng(0).random(X.shape) < 0.03
    expected = clone(model).fit(X.mask(wild), y).predict_proba(X.mask(wild))
    spoiled = X.mask(wild, np.resize([-9999, 1e6, 999], X.shape))
    assert_allclose(model.fit(spoiled, y).predict_proba(spoiled), expected)


@pytest.mark.parametrize("model", [KDEEvidenceClassifier(), GeneticKDEClassifier(**SMALL)], ids=str)
@pytest.mark.parametrize("form", ["str", "category", "array", "list"])
def test_text_columns_are_evidence(model, form):
    table = pd.DataFrame({"size": X.iloc[:, 1], "word": y.str[:2], "name": y.index.map(hex)})
    table.loc[:4, "word"], table.loc[149, "word"] = None, "new"
    forms = {"array": table.to_numpy(), "list": table.to_numpy().tolist()}
    table = forms[form] if form in forms else table.astype({"word": form}).where(table.notna())
    assert model.fit(table[::2], y[::2]).score(table[1::2], y[1::2]) > 0.9
    # All 25 versicolors say "ve" and no virginica does; half a row is imagined in a class of 24.
    odds = np.exp(model.log_evidence(table)[60, 1] @ [0, 1, -1])
    assert odds == pytest.approx(49 ** model.feature_weights_[1])
    assert model.log_evidence(table)[149, 1:].tolist() == [[0, 0, 0]] * 2
    row = table[60] if form in forms else table.iloc[60]
    assert model.fusion_table(row).result == model.fuse(table)[0][60]


def test_same_seed_same_result_through_clone_pickle_pipeline_and_workers():
    pipeline = make_pipeline(StandardScaler(), GeneticKDEClassifier(**SMALL)).fit(X, y)
    with parallel_config(backend="threading"):
        twin = clone(pipeline).set_params(genetickdeclassifier__n_jobs=2).fit(X, y)
        pd.testing.assert_frame_equal(accuracy_landscape(X, y, n_jobs=2), accuracy_landscape(X, y))
    twin = pickle.loads(pickle.dumps(twin))
    assert_array_equal(twin.predict_proba(X), pipeline.predict_proba(X))
    assert_array_equal(twin[-1].history_.mean_fitness, pipeline[-1].history_.mean_fitness)


@pytest.mark.parametrize("model", [KDEEvidenceClassifier(), GeneticKDEClassifier(**SMALL)], ids=str)
def test_shap_values_of_the_log_odds_are_the_weights_of_evidence(model):
    import shap

    rows, background = X.to_numpy()[[70, 91]], X.to_numpy()[::15]
    model.fit(X.to_numpy(), y)
    explainer = shap.KernelExplainer(lambda z: model.predict_log_proba(z) @ [0, 1, -1], background)
    weight, usual = (model.log_evidence(z) @ [0, 1, -1] for z in (rows, background))
    assert_allclose(explainer.shap_values(rows), weight - usual.mean(axis=0), atol=1e-8)
    values = shap.KernelExplainer(model.predict_proba, background).shap_values(rows)
    expected = model.predict_proba(rows) - model.predict_proba(background).mean(axis=0)
    assert_allclose(values.sum(axis=1), expected, atol=1e-8)
