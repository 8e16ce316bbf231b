"""Structures in the predicted cells, with the shipped models."""

import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Composition, Structure
from pymatgen.symmetry.analyzer import SpacegroupAnalyzer

from perovnb.chemistry.compounds import read_compounds
from perovnb.models.answers import answer
from perovnb.use.structures import structure

ORDERED = "CaTiO3 SrTiO3 BaTiO3 PbTiO3 KTaO3 LaAlO3 GdFeO3 LiNbO3 K2NaAlF6 Cs2AgBiBr6 Sr2FeMoO6"


@pytest.mark.parametrize("formula", ORDERED.split())
def test_the_structure_is_the_prediction(formula):
    compounds = read_compounds(formula)
    ions, predicted = compounds.iloc[0], answer(compounds).iloc[0]
    crystal = Structure.from_str(structure(formula).to(fmt="cif"), fmt="cif")
    stated = predicted.fillna({"crystal_system": "cubic"})["crystal_system"]
    assert SpacegroupAnalyzer(crystal).get_lattice_type() == stated
    assert crystal.composition.reduced_formula == Composition(formula).reduced_formula
    assert np.cbrt(5 * crystal.volume / len(crystal)) == pytest.approx(predicted["a_pc"], rel=1e-3)
    bond = ions["radius_B1"] + ions["radius_X"]
    b_site = next(site for site in crystal if site.specie.symbol == ions["B1"])
    lengths = [site.nn_distance for site in crystal.get_neighbors(b_site, 1.25 * bond)]
    assert lengths == pytest.approx([bond] * 6, rel=0.2)


@pytest.mark.parametrize("formula", ["Ba2YNbO6", "La0.57Sr0.38MnO3", "Cs2Ag0.6Na0.4InCl6"])
def test_a_stand_in_cell_is_marked(formula):
    crystal = structure(formula)
    assert crystal.properties["ideal_cubic"]
    expected = Composition(formula).fractional_composition
    assert crystal.composition.fractional_composition.almost_equals(expected, rtol=1e-4)


def test_site_columns_are_obeyed():
    crystal = structure(pd.DataFrame({"A": ["Ti"], "B1": ["Sr"], "X": ["O"]}))
    assert crystal[0].specie.symbol == "Ti"


@pytest.mark.parametrize(
    ("formula", "reason"),
    [("CsPbI3", "no model"), ("BaTi03", "BaTiO3"), (["SrTiO3", "BaTiO3"], "one compound")],
)
def test_no_structure_has_a_reason(formula, reason):
    with pytest.raises(ValueError, match=reason):
        structure(formula)
