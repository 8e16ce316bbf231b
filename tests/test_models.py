"""What `PerovskiteModel` promises of a fit to a user's table, and of its files."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from perovnb import PerovskiteModel
from perovnb.chemistry.candidates import candidates
from perovnb.chemistry.compounds import read_compounds
from perovnb.models.storage import FORMAT
from perovnb.models.targets import COLUMNS
from perovnb.models.training import training_table

SAVED = Path(__file__).parent / "saved"


def invented(sites):
    """An energy that follows the tolerance factor, and a size that follows the radii."""
    sites = sites.sample(frac=1, random_state=0).reset_index(drop=True)
    noise = np.random.default_rng(0).normal(0, 0.003, (2, len(sites)))
    on_b = sites["radius_B1"] + sites["radius_B2"].fillna(sites["radius_B1"])
    return sites[["formula"]].assign(
        e_hull=np.maximum(0.6 * abs(sites["tolerance_factor"] - 1) - 0.02 + noise[0], 0),
        a_pc=on_b + 2 * sites["radius_X"] + noise[1],
    )


@pytest.fixture(scope="module")
def made_up():
    return invented(candidates("halide_double", A="K Rb Cs", B="Li Na K Ag Al Sc Y Sb Bi"))


@pytest.fixture(scope="module")
def model(made_up):
    return PerovskiteModel("halide_double").fit(made_up[:140])


def covered(table, result, name):
    return table[name].between(result[f"{name}_low"], result[f"{name}_high"]).mean()


def test_a_fit_learns_and_its_intervals_cover(model, made_up):
    test = made_up[140:]
    result = model.predict(test)
    assert list(result) == list(COLUMNS) and result.index.equals(test.index)
    for name in ("e_hull", "a_pc"):
        assert (result[name] - test[name]).abs().mean() < test[name].std() / 4
    # One fit's coverage of one target scatters by five points; test_shipped.py has the real tables.
    assert np.mean([covered(test, result, name) for name in ("e_hull", "a_pc")]) > 0.82
    assert result[["dft_gap", "formation_energy_low", "forms"]].isna().all(axis=None)
    assert not result["in_training"].any() and model.predict(made_up[:140])["in_training"].all()


def test_a_training_value_is_inside_its_interval_or_reported_as_failed(made_up):
    table = made_up[:60].copy()
    table.loc[0, "e_hull"] += 0.15  # odd, but chemistry could do it
    table.loc[1, "a_pc"] += 1.0  # a failed relaxation
    fitted = PerovskiteModel().fit(table)
    result = fitted.predict(table)
    assert covered(table, result, "e_hull") == covered(table[2:], result[2:], "a_pc") == 1
    assert result["note"].str.contains("failed calculation").eq(True).tolist() == list(
        table.index == 1
    )
    assert result["a_pc"][1] == pytest.approx(made_up["a_pc"][1], abs=0.1)
    assert table["formula"][1] in fitted.report


def test_a_mixture_runs_smoothly_into_its_end_members_and_is_less_sure(model, made_up):
    known = set(made_up["formula"][:140])
    start = next(f for f in sorted(known) if f.endswith("Br6") and f.replace("Br", "Cl") in known)
    shares = [0, 1e-3, *np.linspace(0.05, 0.95, 19), 1 - 1e-3, 1]
    result = model.predict([f"{start[:-3]}Br{6 - 6 * x:.4f}Cl{6 * x:.4f}" for x in shares])
    steps = result[["a_pc", "a_pc_high", "e_hull", "e_hull_high"]].diff().abs()
    assert (steps.iloc[[1, -1]] < 0.001).all(axis=None) and (steps < 0.03)[1:].all(axis=None)
    width = result.eval("a_pc_high - a_pc_low")
    assert width[11] > 1.5 * max(width.iloc[[0, -1]])


def test_any_mix_of_families_and_mixed_sites_can_train_and_bowing_is_learned():
    grid = np.linspace(0, 1, 9)
    series = [(a, x, s) for a in ("Cs", "MA", "FA") for x in ("I", "Br") for s in grid]
    table = pd.DataFrame(
        [
            (f"{a}Pb{1 - s:g}Sn{s:g}{x}3", 1.6 + 0.7 * (x == "Br") - 0.3 * s - s * (1 - s))
            for a, x, s in series
        ]
        + [("Cs2AgBiBr6", 1.9), ("Cs2SnI6", 1.3)],
        columns=["formula", "optical_gap"],
    )
    fitted = PerovskiteModel().fit(table)
    result = fitted.predict(["MAPb0.45Sn0.55I3", "Rb2AgBiBr6", "SrTiO3"])
    assert result["optical_gap"][0] == pytest.approx(1.6 - 0.3 * 0.55 - 0.55 * 0.45, abs=0.03)
    assert result["optical_gap"].notna().tolist() == [True, True, False]
    assert result[["verdict", "e_hull"]].isna().all(axis=None) and "not oxide" in result["error"][2]


def test_neither_row_order_nor_the_order_of_b_changes_a_fit(made_up):
    table = made_up[:40][["formula", "e_hull"]]
    sites = read_compounds(table)[["A", "B1", "B2", "X"]].assign(e_hull=table["e_hull"])
    swapped = sites.rename(columns={"B1": "B2", "B2": "B1"})[::-1]
    first, second = (PerovskiteModel("halide_double").fit(each) for each in (table, swapped))
    pd.testing.assert_frame_equal(first.predict(made_up), second.predict(made_up))


def test_a_new_threshold_takes_effect_at_once(model, made_up):
    other = pickle.loads(pickle.dumps(model))
    other.threshold = 0.9
    assert (model.predict(made_up)["verdict"] == "unstable").any()
    assert (other.predict(made_up)["verdict"] == "stable").all()
    with pytest.raises(ValueError, match="eV/atom"):
        other.threshold = 25


def test_unseen_elements_widen_the_ignorance_and_unbalanced_charges_are_never_stable(model):
    result = model.predict(["K2NaAlF6", "K2NaGaF6", "K2NaLiF6"])
    usual, unseen, _ = result.eval("plausibility - belief")
    assert usual < unseen and result["belief"][2] == 0 and result["p_stable"][2] <= 0.5
    assert "Ga on B" in result["note"][1] and "balance" in result["note"][2]


def test_a_table_with_one_a_element_and_cells_for_sizes(made_up):
    caesium = made_up[made_up["formula"].str.startswith("Cs")][:40]
    table = caesium.assign(cell_a=2 * caesium["a_pc"]).drop(columns="a_pc")
    fitted = PerovskiteModel("halide_double").fit(table)
    known, blind = fitted.predict({"formula": [table["formula"].iloc[0], "K2NaAlF6"]}).iloc
    assert known["a_pc"] == pytest.approx(caesium["a_pc"].iloc[0], abs=0.02)
    assert blind[["verdict", "belief", "plausibility"]].tolist() == ["undecided", 0, 1]
    assert blind[["e_hull", "a_pc", "crystal_system"]].isna().all() and "K on A" in blind["note"]


@pytest.mark.parametrize("family", ["oxide", "oxide_double"])
def test_a_users_oxides_keep_their_crystal_systems_at_any_energy(family):
    sites = candidates(family, A="Ca Sr Ba La Nd Y Gd", B="Al Sc Ti V Cr Fe Zr Nb Hf Sn")[:120]
    table = invented(sites)
    tilted = read_compounds(table)["tolerance_factor"] < sites["tolerance_factor"].median()
    table = table[["formula"]].assign(
        e_hull=table["e_hull"] + 0.45, crystal_system=np.where(tilted, "Orthorhombic", "Cubic")
    )
    result = PerovskiteModel(family).fit(table).predict(table)
    assert (result["e_hull"] > 0.5).any()
    assert (result["crystal_system"] == table["crystal_system"].str.lower()).mean() > 0.95


def test_a_table_with_a_seam_gives_no_crystal_system_above_it(made_up):
    far = made_up["e_hull"] > made_up["e_hull"].median()
    table = made_up.assign(e_hull=made_up["e_hull"] + 0.6 * far, crystal_system="cubic")[:90]
    table.attrs["seam"] = 0.5
    result = PerovskiteModel().fit(table).predict(made_up[90:])
    assert ((result["e_hull"] > 0.5) == far[90:]).mean() > 0.85
    assert (result["crystal_system"].isna() == (result["e_hull"] > 0.5)).all()


def test_the_report_names_what_was_learned_and_what_was_ignored(made_up):
    table = made_up[:24].rename(
        columns={"formula": "formula_pretty", "e_hull": "Energy Above Hull"}
    )
    table = table.assign(band_gap=table.pop("a_pc") - 3, material_id="mp-1")
    fitted = PerovskiteModel().fit(table)
    assert fitted.report.splitlines() == [
        "Learned e_hull from 24 compounds (column 'Energy Above Hull').",
        "Learned dft_gap from 24 compounds (column 'band_gap').",
        "Ignored the columns 'material_id'.",
    ]
    assert fitted.report in repr(fitted)


def test_repeated_measurements_give_their_median_and_partial_rows_are_joined():
    table = pd.DataFrame(
        {
            "formula": ["MAPbI3", "CH3NH3PbI3", "MAPbI3", "CsPbI3", "CsPbI3"],
            "optical_gap": [1.5, 1.6, 2.3, 1.7, None],
            "dft_gap": [1.8, None, None, None, 1.5],
        }
    )
    sites, targets, _ = training_table(table)
    assert targets.set_axis(sites["formula"]).to_dict("index") == {
        "MAPbI3": {"optical_gap": 1.6, "dft_gap": 1.8},
        "CsPbI3": {"optical_gap": 1.7, "dft_gap": 1.5},
    }


def test_a_layer_corrects_its_target_and_lets_the_others_through(model, made_up, tmp_path):
    truth = made_up[["formula"]].assign(a_pc=0.97 * made_up["a_pc"] + 0.05)
    layered = PerovskiteModel().fit(truth[140:146], base=model)
    before, after = (each.predict(truth[146:]) for each in (model, layered))
    errors = [(each["a_pc"] - truth["a_pc"]).abs().mean() for each in (before, after)]
    assert errors[1] < errors[0] / 4 and covered(truth[146:], after, "a_pc") > 0.8
    assert np.allclose(after["cell_a"], 2 * after["a_pc"])
    pd.testing.assert_frame_equal(
        *(each[["verdict", "e_hull", "e_hull_high"]] for each in (before, after))
    )
    layered.save(tmp_path / "ours.npz")
    pd.testing.assert_frame_equal(
        PerovskiteModel.load(tmp_path / "ours.npz").predict(truth[146:]), after
    )


def test_rows_that_a_model_cannot_answer(model):
    result = model.predict(["SrTiO3", "LaTaON2", "NaCl", "Cs2AgBiBr3Cl3"])
    assert "halide_double" in result["error"][0]
    assert result["error"].notna().tolist() == [True, False, True, False]
    assert result["e_hull"].notna().tolist() == [False, False, False, True]
    assert list(model.predict([])) == list(COLUMNS)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda t: t.assign(a_pc=100 * t["a_pc"]), "a_pc must be in Å"),
        (lambda t: t.assign(a_pc=2**0.5 * t["a_pc"]), "another cell"),
        (lambda t: t.assign(cell_a=2**0.5 * t["a_pc"]).drop(columns="a_pc"), "setting"),
        (lambda t: t.assign(formation_energy=-1800.0), "meV"),
        (lambda t: t.assign(formation_energy=2 + t["e_hull"]), "wrong sign"),
        (lambda t: t.assign(e_hull=-t["e_hull"]), "wrong sign"),
        (lambda t: t.assign(e_hull=0.0), "e_hull is constant"),
        (lambda t: t.assign(e_hull=0.1 * (t.index == 0)), "e_hull is constant"),
        (lambda t: t.assign(dft_gap=1.5), "dft_gap is constant"),
        (lambda t: t.assign(forms=1), "forms is constant"),
        (lambda t: t.assign(dft_gap=t["a_pc"].where(t.index < 9)), "dft_gap for at least 20"),
        (lambda t: t.assign(formula=t["formula"].mask(t.index == 0, "Cs2AgXxBr6")), "row 1.*Xx"),
        (lambda t: t.sample(15_001, replace=True, random_state=0), "at most 15,000"),
        (lambda t: t[["formula"]], "nothing to learn"),
        (lambda t: t[:0], "has 0 rows"),
        (lambda t: t.assign(in_training=True, tau=4.0, p_stable=0.5), "holds predictions"),
    ],
)
def test_a_bad_table_is_refused_with_its_reason(made_up, change, reason):
    with pytest.raises(ValueError, match=reason):
        PerovskiteModel("halide_double").fit(change(made_up))


def test_bad_settings_and_an_unfitted_model(made_up):
    with pytest.raises(ValueError, match="family must be"):
        PerovskiteModel("nitride")
    with pytest.raises(ValueError, match="eV/atom"):
        PerovskiteModel("oxide", threshold=25)
    with pytest.raises(ValueError, match="not fitted"):
        PerovskiteModel("oxide").predict("SrTiO3")
    with pytest.raises(ValueError, match="base is"):
        PerovskiteModel().fit(made_up, base="ours.npz")


def test_saving_and_pickling_change_no_answer(model, made_up, tmp_path):
    model.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    asked = [*made_up["formula"], "Cs2NaGaF6", "Cs2AgBiBr3Cl3"]
    for again in (PerovskiteModel.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        pd.testing.assert_frame_equal(again.predict(asked), model.predict(asked))
        assert again.report == model.report


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.npz")), ids=lambda path: path.stem)
def test_a_saved_file_answers_as_it_did_and_again_after_saving(path, tmp_path):
    expected, opened = pd.read_csv(path.with_suffix(".csv")), PerovskiteModel.load(path)
    opened.save(tmp_path / "again.npz")
    for each in (opened, PerovskiteModel.load(tmp_path / "again.npz")):
        result = each.predict(expected["input"])[list(expected)]
        pd.testing.assert_frame_equal(result, expected, atol=1e-5, check_dtype=False)


def test_there_is_a_saved_file_of_every_format():
    assert {int(path.stem.split("_")[1]) for path in SAVED.glob("*.npz")} == set(
        range(1, FORMAT + 1)
    )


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
    np.savez(path, header=np.frombuffer(json.dumps({"perovnb_model": 99}).encode(), np.uint8))
    with pytest.raises(ValueError, match="version 99; upgrade"):
        PerovskiteModel.load(path)


def test_classes_over_a_base_are_exact_for_your_rows_and_pass_through_for_the_rest():
    ours = pd.DataFrame(
        {
            "formula": "SrTiO3 BaZrO3 CaTiO3 LaAlO3 KTaO3".split(),
            "forms": ["no", "yes", "Yes", "1", True],
            "room_system": ["tetragonal", *["cubic"] * 4],
            "crystal_system": ["orthorhombic", *["cubic"] * 4],
        }
    )
    result = PerovskiteModel().fit(ours, base="shipped").predict(["SrTiO3", "CaTiO3", "BiFeO3"])
    shipped = PerovskiteModel.shipped().predict("BiFeO3").iloc[0]
    assert result[["forms", "room_system", "crystal_system"]].to_numpy().tolist() == [
        ["no", "tetragonal", "orthorhombic"],
        ["yes", "cubic", "cubic"],
        shipped[["forms", "room_system", "crystal_system"]].tolist(),
    ]
    assert result["cell_a"][1] == pytest.approx(result["a_pc"][1])


@pytest.mark.parametrize("seed", range(4))
def test_five_rows_give_intervals_of_a_useful_width(seed):
    shipped = PerovskiteModel.shipped()
    oxides = shipped.predict(
        [a + b + "O3" for a in ("Ca", "Sr", "Ba") for b in "Ti Zr Hf Sn".split()]
    )
    noise = np.random.default_rng(seed).normal(0, 0.02, len(oxides))
    ours = oxides[["formula"]].assign(a_pc=oxides["a_pc"] + noise).sample(frac=1, random_state=seed)
    after = PerovskiteModel().fit(ours[:5], base=shipped).predict(ours[5:])
    assert (after["a_pc_high"] - after["a_pc"]).max() < 0.25


def test_a_few_rows_do_no_harm_far_from_themselves():
    shipped, asked = PerovskiteModel.shipped(), ["MAPbI3", "BaZrO3", "Cs2AgInCl6"]
    doubles = "Cs2AgBiBr6 Cs2AgBiCl6 Cs2AgSbCl6 Cs2AgInCl6 Cs2NaBiCl6".split()
    gaps = pd.DataFrame({"formula": doubles, "optical_gap": [2.1, 2.7, 2.6, 3.3, 3.4]})
    series = [f"Ba{1 - x:g}Sr{x:g}TiO3" for x in (0.1, 0.3, 0.4, 0.6, 0.8)]
    edges = pd.DataFrame({"formula": series, "room_a_pc": [3.98, 3.96, 3.95, 3.93, 3.91]})
    before = shipped.predict(asked)
    after = PerovskiteModel().fit(pd.concat([gaps, edges]), base=shipped).predict(asked)
    assert after["optical_gap"][0] == before["optical_gap"][0]
    assert after["optical_gap"][2] == pytest.approx(3.3, abs=0.05)
    assert after["room_a_pc_low"][1] < before["room_a_pc"][1] < after["room_a_pc_high"][1]
