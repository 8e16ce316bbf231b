"""Mass functions and rules of combination: algebraic laws, two oracles, and bad input."""

import pickle
import random
from functools import reduce
from itertools import combinations

import evidencelib
import numpy as np
import pyds
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perovnb.evidence.batch import MassArray, combine_batch
from perovnb.evidence.combination import RULES, combine
from perovnb.evidence.decisions import decide, shortlist
from perovnb.evidence.mass import Mass, TotalConflictError
from perovnb.evidence.tables import FusionTable

FRAME = ("a", "b", "c", "d")
SETS = [each for size in range(1, 5) for each in combinations(FRAME, size)]
VACUOUS = Mass({FRAME: 1})


@st.composite
def masses(draw):
    """A mass function with some mass on the whole frame, so that every rule takes it."""
    weight = st.floats(0.05, 1)
    weights = draw(st.dictionaries(st.sampled_from(SETS), weight, max_size=4))
    weights[FRAME] = draw(weight)
    return Mass({each: w / sum(weights.values()) for each, w in weights.items()}, FRAME)


source_lists = st.lists(masses(), min_size=2, max_size=4)


@given(masses(), st.sampled_from(SETS))
def test_measures_match_py_dempster_shafer(m, asked):
    oracle = pyds.MassFunction(dict(m.items()))
    assert m.belief(asked) == pytest.approx(oracle.bel(asked))
    assert m.plausibility(asked) == pytest.approx(oracle.pl(asked))
    assert m.commonality(asked) == pytest.approx(oracle.q(asked))
    assert m.pignistic() == pytest.approx({h: oracle.pignistic()[h] for h in FRAME})


@pytest.mark.parametrize(
    ("rule", "oracle"),
    [
        ("dempster", lambda a, b: a.combine_conjunctive(b)),
        ("conjunctive", lambda a, b: a.combine_conjunctive(b, normalization=False)),
        ("disjunctive", lambda a, b: a.combine_disjunctive(b)),
    ],
)
@given(masses(), masses())
def test_rules_match_py_dempster_shafer(rule, oracle, a, b):
    expected = oracle(*(pyds.MassFunction(dict(m.items())) for m in (a, b)))
    fused = combine([a, b], rule)
    assert [fused[s] for s in [(), *SETS]] == pytest.approx(
        [expected[s] for s in [(), *SETS]], abs=1e-9
    )


@given(source_lists)
def test_cautious_rule_takes_the_least_of_py_dempster_shafers_weights(sources):
    fused, *weights = (
        pyds.MassFunction(dict(m.items())).weight_function()
        for m in [combine(sources, "cautious"), *sources]
    )
    assert fused == pytest.approx({each: min(w[each] for w in weights) for each in fused})


@pytest.mark.parametrize(("rule", "most"), [("yager", 4), ("pcr6", 4), ("dubois_prade", 2)])
@given(source_lists)
def test_rules_match_evidencelib(rule, most, sources):
    frame = evidencelib.Frame.dst(list(FRAME))
    atoms = dict(zip(FRAME, frame.symbols(), strict=True))

    def proposition(each):
        return reduce(lambda a, b: a | b, (atoms[h] for h in each))

    first, *rest = (frame.mass({proposition(s): v for s, v in m.items()}) for m in sources[:most])
    expected, fused = getattr(first, rule)(*rest), combine(sources[:most], rule)
    assert [fused[s] for s in SETS] == pytest.approx(
        [expected[proposition(s)] for s in SETS], abs=1e-9
    )


def test_murphy_and_three_way_dubois_prade_by_hand():
    pair = [Mass({"a": 0.8, "b": 0.2}), Mass({"a": 0.4, "b": 0.6})]
    assert combine(pair, "murphy")["a"] == pytest.approx(0.36 / (0.36 + 0.16))
    three = [Mass({each: 1}, FRAME) for each in [("a", "b"), ("b",), ("c",)]]
    assert combine(three, "Dubois-Prade")["a", "b", "c"] == 1


@pytest.mark.parametrize("rule", RULES)
@given(source_lists)
def test_every_rule_is_commutative_and_conserves_mass(rule, sources):
    fused = combine(sources, rule)
    assert fused == combine(sources[::-1], rule)
    assert sum(mass for _, mass in fused.items()) == pytest.approx(1)
    assert combine(sources[:1], rule) == sources[0]


@pytest.mark.parametrize("rule", ["dempster", "conjunctive", "disjunctive", "cautious"])
@given(masses(), masses(), masses())
def test_associative_rules(rule, a, b, c):
    assert combine([combine([a, b], rule), c], rule) == combine([a, combine([b, c], rule)], rule)


@given(masses(), st.floats(0, 1))
def test_neutral_element_idempotence_and_discounting(m, reliability):
    assert combine([m, VACUOUS]) == m == combine([m, m], "cautious")
    assert m.discount(0) == VACUOUS
    assert m.discount(reliability).belief("a") == pytest.approx(reliability * m.belief("a"))
    assert decide(m) in shortlist(m)


def test_thousands_of_sources_in_any_order():
    sources = [Mass({"a": 0.999, "b": 0.001})] * 2000 + [Mass({"a": 0.001, "b": 0.999})] * 2000
    for order in (sources, random.Random(0).sample(sources, len(sources))):
        assert combine(order)["a"] == pytest.approx(0.5, abs=1e-9)
        assert reduce(lambda a, b: combine([a, b]), order)["a"] == pytest.approx(0.5, abs=1e-9)


@given(source_lists, st.floats(0, 1))
def test_batch_matches_one_at_a_time(sources, reliability):
    sets = list({focal for m in sources for focal in m.log_masses})
    batch = MassArray([[[m[s] for s in sets] for m in sources]], sets, FRAME)
    fused, conflict = combine_batch(batch.discount(reliability))
    joint = combine([m.discount(reliability) for m in sources], "conjunctive")
    assert fused[0] == joint.normalize()
    assert conflict[0] == pytest.approx(joint.conflict, abs=1e-12)
    assert fused.pignistic()[0] == pytest.approx(list(joint.pignistic().values()))
    assert fused.belief(["a", "b"])[0] == pytest.approx(fused[0].belief(["a", "b"]))
    assert fused.plausibility("c")[0] == pytest.approx(fused[0].plausibility("c"))


def test_batch_spans_blocks_and_takes_no_samples():
    values = np.random.default_rng(0).dirichlet(np.ones(15), size=(1000, 20))
    batch = MassArray(values, SETS)
    assert combine_batch(batch)[0][999] == combine(batch[999, j] for j in range(20))
    assert combine_batch(MassArray(values[:0], SETS))[0].values.shape == (0, 15)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Mass({}), "sum to 1"),
        (lambda: Mass({"a": 1.5, "b": -0.5}), "negative"),
        (lambda: Mass({"a": float("nan")}), "NaN"),
        (lambda: Mass({"z": 1}, FRAME), "not in the frame"),
        (lambda: VACUOUS.discount(1.1), "reliability"),
        (lambda: combine([]), "one or more"),
        (lambda: combine(VACUOUS), "list"),
        (lambda: combine([VACUOUS], "bayes"), "choose from"),
        (lambda: combine([Mass({"a": 0.5, "b": 0.5})] * 30, "pcr6"), "fewer sources"),
        (lambda: decide(VACUOUS, "luck"), "choose from"),
        (lambda: MassArray([[0.5, 0.5]], SETS), "last axis"),
        (lambda: MassArray([0.5, 0.5], ["a", "a"]), "differ"),
        (lambda: combine_batch(MassArray([[0.5, 0.5]], ["a", "b"])), "samples, sources"),
    ],
)
def test_bad_input_is_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_total_conflict_survives_the_trip_from_a_worker():
    with pytest.raises(TotalConflictError, match="Discount") as caught:
        combine_batch(MassArray([[[1, 0], [1, 0]], [[1, 0], [0, 1]]], ["a", "b"]))
    assert "in sample 1:" in str(pickle.loads(pickle.dumps(caught.value)))


def test_names_stay_text_in_every_format():
    m = Mass({"<b>x</b>": 0.5, "a|b_1 & 5%": 0.5})
    table = FusionTable({"$cost": m, "<i>": m})
    assert "<b>" not in m._repr_html_() + table._repr_html_()
    assert r"a\|b\_1" in table.to_markdown() and r"\<i\>" in table.to_markdown()
    assert r"b\_1 \& 5\%" in table.to_latex() and r"\$cost" in table.to_latex()
