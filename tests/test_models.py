"""The perovskite model: its mathematics, its promises, its files and the shipped fits."""

import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from autograd.misc import flatten
from pymatgen.core import Lattice
from scipy.stats import multivariate_normal

from perovnb import PerovskiteModel, datasets, explain, predict
from perovnb.chemistry.candidates import candidates
from perovnb.chemistry.compounds import read_compounds
from perovnb.models import regression
from perovnb.models.answers import answer, shipped_model
from perovnb.models.distortions import CELL
from perovnb.models.encoding import encode, ion_array
from perovnb.models.noise import initial_noise
from perovnb.models.perovskite import COLUMNS
from perovnb.models.site_kernel import factors, gram, initial_parameters
from perovnb.models.training import FAMILY, training_table

SAVED = Path(__file__).parent / "saved"


@pytest.fixture(scope="module")
def made_up():
    """Halides whose energy follows the tolerance factor, and whose size follows the radii."""
    elements = "Li Na K Ag Al Sc Y Sb Bi".split()
    sites = candidates("halide_double", A=["K", "Rb", "Cs"], B=elements)
    sites = sites.sample(frac=1, random_state=0).reset_index(drop=True)
    noise = np.random.default_rng(0).normal(0, 0.003, (2, len(sites)))
    return sites[["formula"]].assign(
        e_hull=np.maximum(0.6 * abs(sites["tolerance_factor"] - 1) - 0.02 + noise[0], 0),
        a_pc=sites["radius_B1"] + sites["radius_B2"] + 2 * sites["radius_X"] + noise[1],
    )


@pytest.fixture(scope="module")
def model(made_up):
    return PerovskiteModel("halide_double").fit(made_up[:140])


def test_gradient_is_that_of_the_marginal_likelihood(made_up):
    basis, y = encode(ion_array(read_compounds(made_up[:30]))), np.sin(np.arange(30))
    seen = regression._Observations(basis, np.arange(30), y, np.zeros(30, bool))
    noise, start = np.diag(seen.variances), initial_parameters(basis)
    point, unflatten = flatten(start)
    step = 1e-5 * np.random.default_rng(0).normal(size=point.size)

    def loss(at):
        kernel = gram(factors(unflatten(at), basis, basis), basis.frame, basis.pair)
        return -multivariate_normal(cov=kernel + noise).logpdf(y)

    parameters = {"kernel": start, "noise": initial_noise(seen.traits.shape[1])}
    gradient, _ = flatten(regression._gradient(parameters, basis, seen)["kernel"])
    assert 2 * gradient @ step == pytest.approx(loss(point + step) - loss(point - step), rel=1e-3)


def test_a_left_out_fold_loses_what_only_it_knows(made_up):
    basis = encode(ion_array(read_compounds(made_up[:100])))
    y = made_up["formula"][:100].str.contains("Bi").to_numpy(float)
    fitted, left_out = regression.fit_regression(basis, y, folds=[np.flatnonzero(y)])
    assert abs(fitted.predict(basis, basis) - y).max() < 0.1
    assert left_out.max() < 0.5


def test_a_fit_learns_and_its_intervals_cover(model, made_up):
    test = made_up[140:]
    result = model.predict(test)
    assert list(result) == COLUMNS and result.index.equals(test.index)
    for name in ("e_hull", "a_pc"):
        assert (result[name] - test[name]).abs().mean() < test[name].std() / 4
        assert test[name].between(result[f"{name}_low"], result[f"{name}_high"]).mean() > 0.8
    assert result[["dft_gap", "formation_energy_low"]].isna().all(axis=None)
    assert not result["in_training"].any() and model.predict(made_up[:140])["in_training"].all()


def test_neither_row_order_nor_the_order_of_b_changes_a_fit(made_up):
    table = made_up[:40][["formula", "e_hull"]]
    sites = read_compounds(table)[["A", "B1", "B2", "X"]].assign(e_hull=table["e_hull"])
    swapped = sites.rename(columns={"B1": "B2", "B2": "B1"})[::-1]
    first, second = (PerovskiteModel("halide_double").fit(each) for each in (table, swapped))
    pd.testing.assert_frame_equal(first.predict(made_up), second.predict(made_up))


@pytest.mark.parametrize(("threshold", "verdict"), [(0.9, "stable"), (0.0, "unstable")])
def test_a_table_on_one_side_of_the_threshold(made_up, threshold, verdict):
    table = made_up[:40][["formula"]].assign(e_hull=made_up["e_hull"] + 0.2)
    result = PerovskiteModel("halide_double", threshold).fit(table).predict(made_up[40:80])
    assert (result["verdict"] == verdict).mean() > 0.9


def test_unseen_elements_and_unbalanced_charges_widen_the_ignorance(model):
    result = model.predict(["K2NaYCl6", "K2NaLaCl6", "K2NaLiCl6"])
    usual, unseen, unbalanced = result.eval("plausibility - belief")
    assert usual < min(unseen, unbalanced)
    assert "La on B" in result["note"][1] and "balance" in result["note"][2]


def test_a_table_with_one_a_element_and_cells_for_sizes(made_up):
    caesium = made_up[made_up["formula"].str.startswith("Cs")][:40]
    table = caesium.assign(cell_a=2 * caesium["a_pc"]).drop(columns="a_pc")
    fitted = PerovskiteModel("halide_double").fit(table)
    known, blind = fitted.predict({"formula": [table["formula"].iloc[0], "K2NaAlF6"]}).iloc
    assert known["a_pc"] == pytest.approx(caesium["a_pc"].iloc[0], abs=0.02)
    assert blind[["verdict", "belief", "plausibility"]].tolist() == ["undecided", 0, 1]
    assert blind[["e_hull", "a_pc", "crystal_system"]].isna().all() and "K on A" in blind["note"]
    assert explain("K2NaAlF6", model=fitted).evidence is None


def test_rows_that_a_model_cannot_answer(model):
    result = model.predict(["SrTiO3", "CsPbI3", "NaCl", "Cs2AgBiBr3Cl3"])
    assert "halide_double" in result["error"][0] and result["e_hull"].isna().all()
    assert result["error"].notna().tolist() == [True, False, True, False]
    assert result["a_pc"].notna().tolist() == [False, False, False, True]
    assert list(model.predict([])) == COLUMNS


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t.assign(e_hull=t["e_hull"].mask(t.index == 3)), "needs an e_hull.*row 4"),
        (lambda t: t.assign(a_pc=100 * t["a_pc"]), "a_pc must be in Å"),
        (lambda t: t.assign(formation_energy=-1800.0), "meV"),
        (lambda t: t.assign(formula=t["formula"].mask(t.index == 0, "Cs2AgXxBr6")), "row 1.*Xx"),
        (lambda t: t.assign(formula=t["formula"].mask(t.index == 0, "Cs2AgBiBr3I3")), "ordered"),
        (lambda t: t.sample(15_001, replace=True, random_state=0), "at most 15,000"),
        (lambda t: t[:0], "at least 20"),
    ],
)
def test_a_bad_table_is_refused_with_its_reason(made_up, change, reason):
    with pytest.raises(ValueError, match=reason):
        PerovskiteModel("halide_double").fit(change(made_up))


def test_bad_settings_and_an_unfitted_model():
    with pytest.raises(ValueError, match="family must be"):
        PerovskiteModel("halide")
    with pytest.raises(ValueError, match="eV/atom"):
        PerovskiteModel("oxide", threshold=25)
    with pytest.raises(ValueError, match="not fitted"):
        PerovskiteModel("oxide").predict("SrTiO3")


def test_saving_and_pickling_change_no_answer(model, made_up, tmp_path):
    model.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    asked = [*made_up["formula"], "Cs2NaGaF6"]
    for again in (PerovskiteModel.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(again.predict(asked), model.predict(asked))


def test_a_file_of_format_1_still_opens_and_answers_as_it_did():
    expected = pd.read_csv(SAVED / "format_1.csv")
    result = PerovskiteModel.load(SAVED / "format_1.npz").predict(expected["input"])
    pd.testing.assert_frame_equal(result[list(expected)], expected, atol=1e-5, check_dtype=False)


class Payload:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_foreign_and_damaged_files_are_refused_and_run_nothing(model, tmp_path):
    path, sign = tmp_path / "model.npz", tmp_path / "ran"
    model.save(path)
    whole = path.read_bytes()
    np.savez(path, header=np.array([Payload(sign)], dtype=object))
    flipped = whole[:200] + bytes([whole[200] ^ 255]) + whole[201:]
    for content in (path.read_bytes(), pickle.dumps(Payload(sign)), b"", whole[:-99], flipped):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="not a perovnb model"):
            PerovskiteModel.load(path)
    assert not sign.exists()
    np.savez(path, header=np.frombuffer(json.dumps({"perovnb_model": 2}).encode(), np.uint8))
    assert zipfile.is_zipfile(path)
    with pytest.raises(ValueError, match="version 2; upgrade"):
        PerovskiteModel.load(path)


@pytest.mark.parametrize("family", FAMILY)
def test_shipped_answers_keep_the_tables_promises(family):
    table = answer(candidates(family).sample(1500, random_state=0))
    assert table["error"].isna().all()
    assert table.eval("0 <= belief <= p_stable <= plausibility <= 1").all()
    assert ((table["verdict"] == "stable") == (table["belief"] > 0.5)).all()
    assert ((table["verdict"] == "unstable") == (table["plausibility"] < 0.5)).all()
    assert (table.query("verdict == 'stable'")["e_hull"] <= 0.025).all()
    assert (table.query("verdict == 'unstable'")["e_hull"] > 0.025).all()
    for name in ("e_hull", "formation_energy", "dft_gap", "a_pc"):
        assert table.eval(f"{name}_low <= {name} <= {name}_high and {name}_low < {name}_high").all()
    assert (table[["e_hull_low", "dft_gap_low"]] >= 0).all(axis=None)
    has_cell = {"halide_double": True, "oxide_double": False, "oxide": table["e_hull"] <= 0.5}
    assert (table["crystal_system"].notna() == has_cell[family]).all()
    for row in table.dropna(subset="crystal_system").to_dict("records"):
        units = {"rhombohedral": 2, "orthorhombic": 4}.get(row["crystal_system"], 1)
        volume = Lattice.from_parameters(*(row[name] for name in CELL)).volume
        assert volume == pytest.approx(row["a_pc"] ** 3 * (units if family == "oxide" else 8))


@pytest.mark.parametrize("family", FAMILY)
def test_shipped_models_were_fitted_on_todays_chemistry(family):
    sites, _ = training_table(datasets.load_perovskites(family), family)
    assert np.allclose(shipped_model(family).fitted.ions, ion_array(sites)), "run perovnb refit"


def test_an_answer_does_not_depend_on_its_company():
    formulas = ["Cs2AgBiBr6", "Cs2ZnSnCl6", "Sr2FeMoO6", "CaTiO3", "Pb(Zr0.52Ti0.48)O3", "MAPbI3"]
    alone = pd.concat(map(predict, formulas), ignore_index=True)
    pd.testing.assert_frame_equal(predict(formulas), alone, check_dtype=False)


def test_explain_uses_a_table_only_if_it_is_at_hand(model, monkeypatch, tmp_path):
    assert list(explain("Cs2AgBiBr6", model=model).neighbours) == ["distance"]
    monkeypatch.setenv("PEROVNB_DATA", str(tmp_path))
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path)
    monkeypatch.setattr("pooch.retrieve", lambda *_: pytest.fail("explain tried to download"))
    why = explain("Cs2AgBiBr6")
    assert list(why.neighbours) == ["distance"] and "<img" in why._repr_html_()


def test_explain_shows_the_neighbours_dft_values():
    table = datasets.load_perovskites("oxide").set_index(["A", "B1"])
    shown = explain("SrTiO3").neighbours.loc["SrTiO3", "DFT a_pc"]
    assert shown == table.loc[("Sr", "Ti"), "a_pc"]


def test_explain_without_a_model_or_a_perovskite():
    why = explain("CsPbI3")
    assert why.evidence is None and "no model" in str(why) and "<table" in why._repr_html_()
    assert "<img" in explain("La0.5Sr0.5MnO3")._repr_html_()
    with pytest.raises(ValueError, match="perovskite"):
        explain("NaCl")
