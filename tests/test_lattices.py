"""Built cells have the symmetry that they claim, and sensible bonds."""

import numpy as np
import pytest
from pymatgen.core import Composition

from perovnb.chemistry.lattices import build_structure
from perovnb.chemistry.sites import read_sites


@pytest.mark.parametrize("precision", [1e-3, 0.1])
@pytest.mark.parametrize(
    ("formula", "system", "cell", "bonds", "number"),
    [
        ("BaZrO3", "cubic", (4.2, 4.2, 4.2, 90, 90, 90), [2.12], 221),
        ("BaTiO3", "tetragonal", (4.0, 4.0, 4.0, 90, 90, 90), [2.0], 99),
        ("PbTiO3", "tetragonal", (3.9, 3.9, 4.15, 90, 90, 90), [2.0], 99),
        ("LaAlO3", "rhombohedral", (5.4, 5.4, 5.4, 60.2, 60.2, 60.2), [1.93], 167),
        ("SrTiO3", "rhombohedral", (5.7, 5.7, 5.7, 60, 60, 60), [2.0], 167),
        ("GdFeO3", "orthorhombic", (5.35, 5.61, 7.67, 90, 90, 90), [2.04], 62),
        ("SrTiO3", "orthorhombic", (5.657, 5.657, 8.0, 90, 90, 90), [2.0], 62),
        ("Cs2NaAlF6", "cubic", (8.6, 8.6, 8.6, 90, 90, 90), [2.35, 1.87], 225),
        ("CsAuCl3", "cubic", (10.4, 10.4, 10.4, 90, 90, 90), [3.18, 2.66], 225),
    ],
)
def test_symmetry_composition_and_octahedra(formula, system, cell, bonds, number, precision):
    sites, _ = read_sites(formula)
    crystal = build_structure(sites, system, cell, bonds)
    assert crystal.get_space_group_info(precision)[1] == number
    assert crystal.lattice.parameters == pytest.approx(cell)
    assert crystal.composition.reduced_formula == Composition(formula).reduced_formula
    b_site = next(site for site in crystal if site.specie.symbol == sites.B1[0][0])
    near = crystal.get_neighbors(b_site, 1.25 * bonds[0])
    assert [site.specie.symbol for site in near] == [sites.X[0][0]] * 6
    assert np.mean([site.nn_distance for site in near]) == pytest.approx(bonds[0], rel=0.12)


@pytest.mark.parametrize("formula", ["La0.57Sr0.38MnO2.9", "La1.05MnO3", "Cs2Ag0.95BiBr4Cl2"])
def test_mixed_and_empty_sites_are_partly_occupied(formula):
    sites, _ = read_sites(formula)
    crystal = build_structure(sites, "cubic", (8, 8, 8, 90, 90, 90), [2, 2])
    expected = Composition(formula).fractional_composition
    assert crystal.composition.fractional_composition.almost_equals(expected, rtol=1e-5)


def test_a_double_perovskite_is_only_built_cubic():
    with pytest.raises(ValueError, match="cubic"):
        build_structure(read_sites("Sr2FeMoO6")[0], "tetragonal", (4, 4, 4, 90, 90, 90), [2, 2])
