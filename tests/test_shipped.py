"""The shipped model is up to date, keeps its promises, and knows the well-known compounds."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Lattice

from perovnb import PerovskiteModel, datasets, predict
from perovnb.chemistry.candidates import candidates
from perovnb.chemistry.families import FAMILIES
from perovnb.chemistry.settings import CELL, units
from perovnb.models.answers import answer
from perovnb.models.fits import estimates_of
from perovnb.models.recipe import STEPS
from perovnb.models.storage import shipped_fits
from perovnb.models.targets import TARGETS
from perovnb.regression.occupancy import compounds_of
from perovnb.regression.species import element_data

STALE = "run perovnb refit"
DFT = ["e_hull", "formation_energy", "dft_gap", "a_pc"]


def one(formula):
    return predict(formula).iloc[0]


def inside(table, name, values):
    return values.between(table[f"{name}_low"], table[f"{name}_high"])


@pytest.mark.parametrize("place", range(len(STEPS)), ids=[step.name for step in STEPS])
def test_each_fit_is_of_todays_table_and_holds_its_values_inside_their_intervals(place):
    (sites, targets), fit = STEPS[place].rows(), shipped_fits()[place]
    assert len(STEPS) == len(shipped_fits()) and fit.families == STEPS[place].families, STALE
    ions = compounds_of(sites, element_data()).ions
    assert ions.shape == fit.compounds.ions.shape and np.allclose(ions, fit.compounds.ions), STALE
    assert list(fit.layers) == [name for name in TARGETS if name in targets], STALE
    sample = sites.query("family in @fit.families").sample(frac=1, random_state=0).index[:400]
    found = estimates_of(shipped_fits()[: place + 1], sites.loc[sample]) if fit.layers else {}
    for name, layer in fit.layers.items():
        rows, floor = targets[name].notna(), TARGETS[name].prior.floor
        sound = ~pd.Series(layer.anchors.failed, targets.index[rows]).reindex(
            sample, fill_value=True
        )
        value, half_width, _, _ = found[name]
        truth = np.maximum(targets[name][sample], floor)
        held = (value - half_width <= truth) & (truth <= np.maximum(value + half_width, floor))
        assert held[sound & np.isfinite(value)].mean() > 0.99, f"{name}: {STALE}"
        assert TARGETS[name].measured or layer.anchors.failed.mean() < 0.03


@pytest.mark.parametrize("name", ["chalcogenides", "measured edges"])
def test_todays_code_gives_the_shipped_fits(name):
    """The two quickest steps: one from nothing, and one over a base."""
    place = [step.name for step in STEPS].index(name)
    earlier, (sites, _) = list(shipped_fits()[:place]), STEPS[place].rows()
    asked = pd.concat([sites[:20], candidates(STEPS[place].families[0])[::97]])
    now, then = (
        estimates_of([*earlier, f], asked)
        for f in (STEPS[place].fit(earlier), shipped_fits()[place])
    )
    for target in shipped_fits()[
        place
    ].layers:  # rounding differs between machines, and grows in a fit
        assert np.allclose(
            now[target][:2], then[target][:2], rtol=0, atol=0.02 * then[target].half_width
        ), STALE


@pytest.mark.parametrize(
    ("family", "energy", "size"),
    [
        ("halide_double", 0.030, 0.035),
        ("oxide_double", 0.042, 0.025),
        ("oxide", 0.260, 0.110),
        ("halide", 0.065, 0.060),
        ("halide_vacancy", 0.010, 0.070),
        ("chalcogenide", 0.140, 0.110),
    ],
)
def test_a_floor_on_held_out_error_and_coverage(family, energy, size):
    """At most 400 rows train, so these errors are well above the benchmarks'."""
    table = datasets.load_perovskites(family).sample(frac=1, random_state=0)
    table = table.filter(["formula", "A", "B1", "B2", "X", "e_hull", "a_pc"])
    cut = min(400, round(0.7 * len(table)))
    test = table[cut : cut + 600]
    result = PerovskiteModel().fit(table[:cut]).predict(test)
    errors = (result[["e_hull", "a_pc"]] - test[["e_hull", "a_pc"]]).abs().mean()
    assert errors["e_hull"] < energy and errors["a_pc"] < size
    held = pd.concat(inside(result, name, test[name])[test[name].notna()] for name in errors.index)
    luck = 2 * np.sqrt(0.09 / len(test))  # two standard errors of a share of 90%
    assert held.mean() > 0.86 - luck


@pytest.mark.parametrize("family", FAMILIES)
def test_answers_keep_the_tables_promises(family):
    table = answer(candidates(family).sample(frac=1, random_state=0)[:600])
    assert table["error"].isna().all()
    assert table.eval("0 <= belief <= p_stable <= plausibility <= 1").all()
    assert table.eval("0 <= forms_belief <= p_forms <= forms_plausibility <= 1 + 1e-12").all()
    assert ((table["verdict"] == "stable") == (table["belief"] > 0.5)).all()
    assert ((table["verdict"] == "unstable") == (table["plausibility"] < 0.5)).all()
    assert (table.query("verdict == 'stable'")["e_hull"] <= 0.025).all()
    assert (table.query("verdict == 'unstable'")["e_hull"] > 0.025).all()
    for name in [*DFT, "room_a_pc"]:
        assert table.eval(f"{name}_low <= {name} <= {name}_high and {name}_low < {name}_high").all()
    assert (table[["e_hull_low", "dft_gap_low"]] >= 0).all(axis=None) and table[
        "dft_gap_high"
    ].max() < 14
    strangers = table[table["note"].str.contains("unseen").eq(True)]
    assert (strangers["e_hull_high"] > 0.005).all()
    assert table[["crystal_system", "room_system", "forms"]].notna().all(axis=None)
    assert table["e_hull_air"].notna().all() == family.startswith("oxide")
    double = table["B2"].notna() | FAMILIES[family].vacancy_ordered
    for row, kind in zip(table[:100].to_dict("records"), double, strict=False):
        volume = Lattice.from_parameters(*(row[name] for name in CELL)).volume
        assert volume == pytest.approx(row["a_pc"] ** 3 * units(row["crystal_system"], kind))


def test_every_kind_of_perovskite_gets_every_figure_whatever_its_company():
    formulas = [
        *"CsPbI3 MAPbI3 FA0.83Cs0.17Pb(I0.6Br0.4)3 Cs2SnI6 BaZrS3 La2NiMnO6 MA2AgBiBr6".split(),
        *"La0.6Sr0.4Co0.2Fe0.8O3 Ba0.5Sr0.5Co0.8Fe0.2O2.6 Li0.33La0.557TiO3".split(),
        "Cs2Ag0.6Na0.4InCl6",
    ]
    table = predict(formulas)
    ends = [name + end for name in DFT for end in ("", "_low", "_high")]
    assert (
        table[["verdict", "forms", "room_a_pc", "crystal_system", *CELL, *ends]]
        .notna()
        .all(axis=None)
    )
    assert table["optical_gap"].notna().tolist() == [True] * 3 + [False] * 8
    alone = pd.concat(map(predict, formulas), ignore_index=True)
    pd.testing.assert_frame_equal(table, alone, check_dtype=False, atol=1e-4)


def test_what_the_computed_tables_know():
    systems = {
        "KTaO3": "cubic",
        "BiFeO3": "rhombohedral",
        "SrTiO3": "tetragonal",
        "La2NiMnO6": "monoclinic",
    }
    assert predict(list(systems))["crystal_system"].tolist() == list(systems.values())
    assert one("BaCeO3")["verdict"] == "stable"
    assert "unstable" not in predict(["LaMnO3", "NdFeO3", "SmCrO3"])["verdict"].values
    absorber = one("Cs2AgBiBr6")
    assert absorber["dft_gap_low"] < 1.355 < absorber["dft_gap_high"]  # the Materials Project's
    assert (predict(["Rb2CaMgF6", "Cs2CaSrCl6", "K2MgSrF6"])["dft_gap"] > 3.5).all()


def test_what_they_do_not_know():
    assert one("Ba2PmIrO6")["e_hull_high"] > 0.02 and one("Yb2AuYbO6")["dft_gap_high"] < 6
    assert (
        predict(["Rb2LiNaF6", "Cs2NaLiF6", "K2LiAgCl6"])[["verdict", "forms"]].isin(
            ["stable", "yes"]
        )
    ).sum(axis=None).sum() == 0
    assert predict(["CsGeBr3", "CsSnCl3", "KMgF3"])["optical_gap"].isna().all()
    assert not one("RbPbI3")["made"]  # its solar cells are of the yellow phase
    hybrid, never_made, platinate = predict(["MA2AgBiBr6", "Cs2PbI6", "K2PtCl6"]).iloc
    assert "MA on A" in hybrid["note"] and hybrid["a_pc_high"] - hybrid["a_pc_low"] > 0.05
    assert never_made["verdict"] == "undecided" and platinate["verdict"] == "stable"
    assert platinate["dft_gap_high"] > 2 and "rough guess" in platinate["note"]


@pytest.mark.parametrize(
    "series",
    [
        "Ba{y}Sr{x}TiO3",
        "La{y}Sr{x}MnO3",
        "PbZr{y}Ti{x}O3",
        "MAPb{y}Sn{x}I3",
        "CsPb(I{y}Br{x})3",
        "Cs2Ag{y}Na{x}InCl6",
    ],
)
def test_figures_run_smoothly_from_a_mixture_to_its_end_members(series):
    shares = [0, 0.001, *np.linspace(0.02, 0.98, 49), 0.999, 1]
    table = predict([series.format(x=f"{x:.3f}", y=f"{1 - x:.3f}") for x in shares])
    steps = table[[*DFT, "room_a_pc"]].diff().abs()[1:] / [0.02, 0.05, 0.25, 0.02, 0.02]
    assert (steps < 1).all(axis=None) and (steps.iloc[[0, -1]] < 0.1).all(axis=None)


def test_lead_and_tin_bow_below_both_ends():
    lead, alloy, tin = predict(["MAPbI3", "MAPb0.3Sn0.7I3", "MASnI3"])["optical_gap"]
    assert alloy < min(lead, tin)


def test_the_compounds_that_people_know():
    known = pd.read_csv(Path(__file__).parent / "known.csv")
    table, made = predict(known["formula"]), known["forms"] == "yes"
    assert (table["forms"][made] == "yes").mean() >= 0.95 and "yes" not in table["forms"][
        ~made
    ].values
    assert (table["room_system"] == known["room_system"])[made].mean() >= 0.9
    assert (table["room_a_pc"] / known["room_a_pc"] - 1).abs().mean() < 0.005
    assert (table["optical_gap"] - known["optical_gap"]).abs().max() < 0.1


def test_an_answer_needs_neither_lightgbm_nor_todays_element_data():
    script = """
import sys
sys.modules["lightgbm"] = None
from pymatgen.core import Element
Element("Pt").data["Electron affinity"] = 0.1
Element("Pt").data["Shannon radii"]["4"]["VI"][""]["ionic_radius"] = 0.7
from perovnb import predict
print(*predict(["BiPtO3", "Ba2CePtO6", "Cs2RaPtCl6"])["a_pc"])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    expected = predict(["BiPtO3", "Ba2CePtO6", "Cs2RaPtCl6"])["a_pc"]
    assert np.allclose([float(each) for each in run.stdout.split()], expected)


def test_losing_oxygen_swells_ferrites_and_shrinks_tungstates():
    def change(cations):
        return predict([f"{cations}O3", f"{cations}O2.5"])["a_pc"].diff()[1]

    assert min(map(change, ["CaFe", "SrFe", "BaFe", "Ba0.5Sr0.5Fe"])) > 0.01
    assert max(map(change, ["CaW", "SrW"])) < -0.01


def test_mixed_manganites_are_near_the_hull_as_their_end_members_are():
    table = predict(["La0.7Sr0.3MnO3", "La0.7Ca0.3MnO3", "La0.5Pr0.5MnO3", "La0.5Nd0.2Sr0.3MnO3"])
    assert (table["e_hull"] < 0.04).all() and (table["verdict"] != "unstable").all()
