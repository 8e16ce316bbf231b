"""`explain`: what it says is true of the compound, with any model, with or without the tables."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from perovnb import PerovskiteModel, datasets, explain, predict
from perovnb.chemistry.candidates import candidates
from perovnb.chemistry.compounds import read_compounds
from perovnb.regression.encoding import encode
from perovnb.regression.kernel import gram, initial_parameters
from perovnb.regression.occupancy import compounds_of
from perovnb.use.relatives import formulas_of, kernel_distances

ONE_OF_EACH = ["CaTiO3", "La2NiMnO6", "MAPbI3", "Cs2AgBiBr6", "Cs2TeI6", "SrHfS3"]
MIXED = ["FA0.83Cs0.17PbI1.8Br1.2", "Sr0.9TiO2.9", "Cs2Sn0.5Te0.5Cl6", "Cs2Ag0.6Na0.4InCl6"]


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """No public table is at hand, and a download fails the test."""
    monkeypatch.setenv("PEROVNB_DATA", str(tmp_path))
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path)
    monkeypatch.setattr("pooch.retrieve", lambda *_, **__: pytest.fail("explain tried to download"))


@pytest.fixture
def tables():
    datasets.fetch_all()


@pytest.fixture(scope="module")
def made_up():
    sites = candidates("halide_double", A=["K", "Cs"], B="Li Na Ag Al Sc Y Sb Bi".split())
    misfit = abs(sites["tolerance_factor"] - 1)
    size = sites["radius_B1"] + sites["radius_B2"] + 2 * sites["radius_X"]
    table = sites[["formula"]].assign(e_hull=0.6 * misfit, a_pc=size, forms=1 * (misfit < 0.1))
    return table.sample(40, random_state=0)


def words(why):
    return " ".join(str(why).split())


@pytest.mark.parametrize("formula", ONE_OF_EACH + MIXED)
def test_the_masses_are_those_behind_the_prediction(offline, formula):
    why = explain(formula)
    row, fused = why.prediction, why.witnesses.loc["fused"]
    pd.testing.assert_series_equal(row, predict(formula).iloc[0])
    assert [fused["yes"], 1 - fused["no"]] == pytest.approx(
        [row["forms_belief"], row["forms_plausibility"]]
    )
    yes, no, either = why.witnesses.drop("fused").to_numpy().T
    agreed = (yes + either).prod() + (no + either).prod() - either.prod()
    assert why.conflict == pytest.approx(1 - agreed)
    stable, unstable, either, kept, _ = why.evidence.loc["energy"]
    assert stable == row["belief"] and stable + unstable + either == pytest.approx(1)
    assert stable + unstable <= kept + 1e-9 and kept <= 1


def test_without_the_tables_it_says_how_to_fetch_them(offline):
    why = explain("Cs2AgBiBr6")
    assert list(why.neighbours) == ["distance"] and why.record is why.decomposition is None
    assert "perovnb fetch" in words(why) and "has been made as a perovskite" in words(why)
    assert len(why.relatives) == 5 and "Cs2AgBiBr6" not in why.relatives.index
    assert "<img" in why._repr_html_()


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("BaNiO3", "Ba is too large for the cage (t = 1.1"),
        ("GAPbI3", "GA is too large for the cage"),
        ("GAPbI3", "no near relative"),
        ("KPbI3", "K is too small for the cage"),
        ("KMgF3", "it is on record as a perovskite"),
        ("CsGeBr3", "against geometry"),
        ("K2LiNaF6", "): the charges cannot balance"),
        ("Sr2FeMoO6", "charges taken as"),
    ],
)
def test_sentences_give_the_reason(offline, formula, reason):
    assert reason in words(explain(formula))


def test_the_record_gives_references_and_other_structures(tables):
    why = explain("CsNiCl3")
    assert why.record["forms"] == 0 and why.record["other_reference"] in words(why)
    assert "has been made as a perovskite" not in words(why) and "perovnb fetch" not in words(why)
    assert why.relatives.loc["CsNiBr3", "made as"].startswith("face-sharing")
    assert "are listed as face-sharing" in words(why)


def test_a_solar_cell_does_not_make_a_yellow_phase_a_perovskite(tables):
    text = words(explain("RbPbI3"))
    assert "solar cells" in text and "has been made as a perovskite" not in text


@pytest.mark.parametrize("formula", ONE_OF_EACH)
def test_a_training_compound_is_its_own_nearest_neighbour(tables, formula):
    why = explain(formula)
    own = why.neighbours.iloc[0]
    assert own.name == formula and own["distance"] < 1e-4
    assert why.prediction["a_pc_low"] <= own["DFT a_pc"] <= why.prediction["a_pc_high"]
    assert why.neighbours["DFT a_pc"].notna().all()


def test_neighbours_have_the_published_values(tables):
    grid = datasets.load_perovskites("oxide").set_index(["A", "B1"])
    own = explain("RaTiO3").neighbours.loc["BaTiO3"]
    assert own["table"] == "MP"
    assert (
        own["DFT a_pc"]
        == datasets.load_ground_states(["Ba", "Ti", "O"]).set_index("formula").loc["BaTiO3", "a_pc"]
    )
    own = explain(pd.DataFrame([{"A": "Ti", "B1": "Cs", "X": "O"}])).neighbours.loc["TiCsO3"]
    assert own["table"] == "OQMD" and own["DFT e_hull"] == grid.loc[("Ti", "Cs"), "e_hull"]


def test_distances_are_those_of_the_whole_kernel_matrix():
    compounds = compounds_of(read_compounds(MIXED + ONE_OF_EACH))
    basis, rows = encode(compounds), np.arange(len(compounds))
    parameters = initial_parameters(basis)
    kernel = gram(parameters, basis, basis)
    expected = np.sqrt(kernel[0, 0] + kernel.diagonal() - 2 * kernel[0])
    first = compounds_of(read_compounds(MIXED[0]))
    assert kernel_distances(parameters, first, compounds.subset(rows[1:])) == pytest.approx(
        expected[1:]
    )
    assert formulas_of(compounds) == MIXED + ONE_OF_EACH


@pytest.mark.parametrize(
    ("formula", "phases"),
    [
        ("Cs2AgBiI6", {"Cs3Bi2I9": 0.7, "Cs2AgI3": 0.15, "AgI": 0.15}),
        ("BaCeO3", {"CeO2": 0.6, "BaO": 0.4}),
        ("Ba0.6Sr0.4TiO3", {"BaTiO3": 0.6, "SrTiO3": 0.4}),
        ("MAPbI3", {"PbI2": 0.6, "MAI": 0.4}),
        ("MA2AgBiBr6", {"MABr": 0.4, "BiBr3": 0.4, "AgBr": 0.2}),
        ("MA2SnI6", {"SnI4": 5 / 9, "MAI": 4 / 9}),
        ("Cs2NaAmCl6", None),
    ],
)
def test_competing_phases(tables, formula, phases):
    assert explain(formula).decomposition == (phases and pytest.approx(phases))


@pytest.mark.parametrize(
    ("formula", "members"),
    [
        (
            "Ba0.25Sr0.75Ti0.4Zr0.6O3",
            {"SrZrO3": 0.45, "SrTiO3": 0.3, "BaZrO3": 0.15, "BaTiO3": 0.1},
        ),
        ("0.7BiFeO3-0.3BaTiO3", {"BiFeO3": 0.7, "BaTiO3": 0.3}),
        ("La0.7Sr0.3MnO3", {"LaMnO3": 0.7, "SrMnO3": 0.3}),
        ("Cs2Sn0.5Te0.5Cl6", {"Cs2SnCl6": 0.5, "Cs2TeCl6": 0.5}),
        ("Cs2Ag0.6Na0.4InCl6", {"Cs2AgInCl6": 0.6, "Cs2NaInCl6": 0.4}),
        ("Pb(Mg1/3Nb2/3)O3", None),
        ("0.7Pb(Mg1/3Nb2/3)O3-0.3PbTiO3", None),
        ("Pb(Ni1/3Nb2/3)O3", None),
        ("Na0.5Bi0.5TiO3", None),
        ("La0.9Sr0.1Ga0.8Mg0.2O2.85", None),
        ("Sr0.99La0.01ZrO3", None),
        ("SrTaO2N", None),
        ("SrTiO3", None),
    ],
)
def test_end_members_are_real_or_absent(offline, formula, members):
    table = explain(formula).end_members
    assert (None if table is None else table["share"].to_dict()) == (
        members and pytest.approx(members)
    )


@pytest.mark.parametrize(
    "formula",
    [
        "CsGeBr3",
        "Cs0.05FA0.79MA0.16Pb0.9Sn0.1I2.49Br0.45Cl0.06",
        "La0.13Pr0.13Nd0.13Sm0.13Gd0.12Dy0.12Ho0.12Er0.12Cr0.21Mn0.21Fe0.21Co0.19Ni0.18O3",
    ],
)
def test_text_fits_a_hundred_columns(tables, formula):
    assert max(map(len, str(explain(formula)).splitlines())) <= 100


def test_html_keeps_text_as_text(offline):
    why = explain("SrTiO3")
    why.reasons["Why"].append("<script>")
    why.sites.loc["A", "ion"] = "<b>"
    html = why._repr_html_()
    assert "<script>" not in html and "<b>" not in html and "&lt;script&gt;" in html


def test_a_compound_that_no_model_covers(offline):
    why = explain("SrTaO2N")
    assert why.evidence is why.witnesses is why.neighbours is None
    assert "no model" in str(why) and "<table" in why._repr_html_()
    with pytest.raises(ValueError, match="no evidence"):
        why.plot()
    with pytest.raises(ValueError, match="perovskite"):
        explain("NaCl")


@pytest.mark.parametrize("target", ["e_hull", "a_pc", "forms"])
def test_a_model_of_one_target(tables, made_up, target):
    model = PerovskiteModel().fit(made_up[["formula", target]])
    why = explain("Cs2Ag0.5Na0.5BiCl6", model=model)
    assert (why.evidence is not None) == (target == "e_hull")
    assert (why.witnesses is not None) == (why.relatives is not None) == (target == "forms")
    assert ("<img" in why._repr_html_()) == (target != "a_pc") and "nan" not in words(why).split()
    near = why.relatives if target == "forms" else why.neighbours
    assert set(near.index) <= set(made_up["formula"]) and "DFT e_hull" not in near


def test_a_model_over_a_base(offline, made_up):
    model = PerovskiteModel().fit(made_up[["formula", "forms"]], base="shipped")
    own = explain(made_up.query("forms == 0")["formula"].iloc[0], model=model)
    assert own.prediction["forms"] == "no" and "own table" in words(own)
    assert explain("SrTiO3", model=model).reasons == explain("SrTiO3").reasons


def test_a_model_file_of_the_first_release(offline):
    model = PerovskiteModel.load(Path(__file__).parent / "saved" / "format_1_oxide.npz")
    why = explain("SrTiO3", model=model)
    assert why.witnesses is None and why.conflict == 0 and "<img" in why._repr_html_()
    assert why.neighbours["distance"].is_monotonic_increasing
