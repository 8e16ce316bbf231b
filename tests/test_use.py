"""`predict`, `screen` and `sweep` as a researcher calls them."""

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config

from perovnb.use.prediction import predict
from perovnb.use.screening import screen
from perovnb.use.screening_plots import plot_gaps, plot_pairs, plot_periodic_table
from perovnb.use.sweeps import sweep

FORMULAS = ["SrTiO3", "NaCl", "Cs2AgBiBr6", "SrTiO3", "La0.7Sr0.3MnO3", "CsPbI3"]


def test_every_door_gives_the_same_table(tmp_path):
    expected = predict(FORMULAS)
    assert expected.input.tolist() == FORMULAS
    (path := tmp_path / "list.txt").write_text("\n".join(FORMULAS))
    frame = pd.DataFrame({"formula": FORMULAS})
    for given in (iter(FORMULAS), np.array(FORMULAS), frame, frame.formula, path, str(path)):
        pd.testing.assert_frame_equal(predict(given), expected)
    alone = predict(FORMULAS[2]).iloc[0]
    pd.testing.assert_series_equal(alone, expected.iloc[2], check_names=False)


def test_nothing_and_nonsense():
    assert list(predict([])) == list(predict("SrTiO3")) and predict([]).empty
    table = predict([None, "", np.nan, 3.5, "SrTiO3"])
    assert table.error.notna().tolist() == [True, True, True, True, False]
    with pytest.raises(FileNotFoundError):
        predict("no_such_file.csv")


def test_own_columns_are_renamed_and_never_overwritten():
    headings = ["Compound", "note", "note_user", "e_hull", "T", "T", ""]
    own = pd.DataFrame([["TiSrO3", *"abcdef"], ["NaCl", *"ghijkl"]], ["y", "y"], headings)
    before, table = own.copy(), predict(own)
    renamed = ["Compound", "note_user_2", "note_user", "e_hull_user", "T", "T_2", "column_7"]
    pd.testing.assert_frame_equal(table.iloc[:, :7], own.set_axis(renamed, axis=1))
    pd.testing.assert_frame_equal(own, before)
    assert table.formula.iloc[0] == "SrTiO3"


def test_overrides_are_read_row_by_row(tmp_path):
    (path := tmp_path / "t.csv").write_text("formula;radius_A\nSrTiO3;\nSrTiO3;1,20\nSrTiO3;big\n")
    table = predict(path)
    assert table.radius_A.tolist()[1:] == ["1,20", "big"]
    assert table.tolerance_factor[1] < table.tolerance_factor[0]
    assert table.error.notna().tolist() == [False, False, True]


def test_some_site_columns_beside_a_formula_overrule_it():
    table = predict(pd.DataFrame({"formula": ["SrTiO3"], "A": "Ti", "B": "Sr", "x": 0.1}))
    assert (table.A[0], table.B1[0], table.x[0]) == ("Ti", "Sr", 0.1)
    assert predict(pd.DataFrame({"formula": ["SrTiO3"], "X": "yes"})).error.isna().all()


@pytest.fixture(scope="module")
def bromides():
    return screen("halide_double", A="Cs", X="Br", exclude="Pb")


@pytest.mark.parametrize("family", ["halide_double", "oxide_double", "oxide"])
def test_a_screen_is_what_predict_says_of_its_formulas(family):
    table = screen(family, A="Cs Sr La", B="Na Ag Bi Ti Nb Fe Mg W")
    assert len(table) > 3 and table.formula.is_unique and table.belief.is_monotonic_decreasing
    pd.testing.assert_frame_equal(predict(table.formula), table)


def test_limits_keep_exactly_the_rows_within_them(bromides):
    limits = dict(gap=(1, None), max_e_hull=0.08, min_belief=0.01, novel=True)
    table = screen("halide_double", A="Cs", X="Br", exclude="Pb", **limits)
    kept = bromides.query("dft_gap >= 1 and e_hull <= 0.08 and belief >= 0.01 and not in_training")
    assert 0 < len(kept) < len(bromides) and table.formula.tolist() == kept.formula.tolist()


def test_an_empty_screen_has_the_usual_columns(bromides):
    for options in (dict(B="Li"), dict(B="Ag Bi", gap=(20, 30), min_belief=0.5, novel=True)):
        table = screen("halide_double", **options)
        assert table.empty and list(table) == list(bromides)


def test_workers_do_not_change_a_screen():
    options = dict(A="K Rb Cs", X="Cl Br")
    with parallel_config(backend="threading"):
        parallel = screen("halide_double", **options, n_jobs=2)
    assert len(parallel) > 5000
    pd.testing.assert_frame_equal(parallel, screen("halide_double", **options))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (dict(gap=(2, 1)), "not below"),
        (dict(gap=1.5), "a pair"),
        (dict(max_e_hull=25), "meV"),
        (dict(min_belief=90), "from 0 to 1"),
        (dict(exclude="Pd Pv"), "Pv"),
    ],
)
def test_a_screen_refuses_limits_that_make_no_sense(options, reason):
    with pytest.raises(ValueError, match=reason):
        screen("halide_double", **options)


def test_plots_show_the_tables_own_values(bromides):
    from matplotlib.figure import Figure

    silver = bromides.query("B1 == 'Ag' and B2 in ['Bi', 'In']")
    pairs, periodic, gaps = Figure().subplots(3)
    squares = plot_pairs(silver, ax=pairs).images[0].get_array().compressed()
    tiles = plot_periodic_table(silver, "B2", ax=periodic).collections[0].get_array().compressed()
    assert sorted(squares) == sorted(tiles) == sorted(silver.belief)
    with pytest.raises(ValueError, match="No row"):
        plot_gaps(silver.iloc[:0], ax=gaps)


@pytest.mark.parametrize(
    ("series", "start", "end", "family"),
    [
        ("LaNi1-xMnxO3", "LaNiO3", "LaMnO3", "oxide"),
        ("PbZr₁₋ₓTiₓO₃", "PbZrO3", "PbTiO3", "oxide"),
        ("Cs2AgBi(Cl1-xBrx)6", "Cs2AgBiCl6", "Cs2AgBiBr6", "halide_double"),
        ("Cs2AgxNa(1-x)InCl6", "Cs2NaInCl6", "Cs2AgInCl6", "halide_double"),
        ("Sr2-2xBa2xMgWO6", "Sr2MgWO6", "Ba2MgWO6", "oxide_double"),
        ("Cs2Ca1-xSnxGeCl6", "Cs2CaGeCl6", "Cs2SnGeCl6", "halide_double"),
        ("(1-x)BaTiO3-xBiFeO3", "BaTiO3", "BiFeO3", "oxide"),
        ("CsPb1-xSnxI3", "CsPbI3", "CsSnI3", "other"),
    ],
)
def test_a_sweep_runs_between_its_ends_in_one_family(series, start, end, family):
    table = sweep(series, x=5)
    pd.testing.assert_frame_equal(table, sweep(start, end, x=5))
    assert set(table.family) == {family} and table.error.isna().all()
    columns = ["formula", "verdict", "a_pc", "tau"]
    ends = table.iloc[[0, -1]].reset_index()[columns]
    pd.testing.assert_frame_equal(ends, predict([start, end])[columns])


def test_a_sweep_agrees_with_predict_between_its_ends():
    columns = ["formula", "verdict", "a_pc", "a_pc_low", "tau"]
    for start, end, point in [
        ("BaTiO3", "SrTiO3", "Ba0.7Sr0.3TiO3"),
        ("Cs2CaGeCl6", "Cs2SnGeCl6", "Cs2Ca0.7Sn0.3GeCl6"),
    ]:
        pd.testing.assert_frame_equal(sweep(start, end, x=[0.3])[columns], predict(point)[columns])


@pytest.mark.parametrize(
    ("arguments", "x", "reason"),
    [
        (["SrTiO3"], 3, "two end formulas"),
        (["La0.5-xSrxMnO3"], 3, "no amount at x = 1"),
        (["SrTiO3", "NaCl"], 3, "NaCl: not a perovskite"),
        (["SrTiO3", "CsPbI3"], 3, "one family"),
        (["SrTiO3", "BaTiO3"], [0, 50], "from 0 to 1"),
        (["SrTiO3", "BaTiO3"], 0.5, "a list of values"),
    ],
)
def test_a_sweep_says_why_not(arguments, x, reason):
    with pytest.raises(ValueError, match=reason):
        sweep(*arguments, x=x)
