"""No rule goes without cases that show that it can pass and that it can fail."""

from importlib import import_module

import pytest
from claim_helpers import FAIL, PASS, SAME
from study_helpers import paper_of

from signfit.studies.registry import PAPERS, verdicts_of


def outcomes(table):
    return {(claim, expected) for claim, cases in table.items() for expected, _, _ in cases}


@pytest.mark.parametrize("paper", PAPERS)
def test_every_rule_has_a_case_for_each_of_its_verdicts(paper):
    rules = {name: claim.rule.lower() for name, claim in paper_of(paper).claims.items() if not claim.not_run}
    needed = {(name, verdict) for name in rules for verdict in (PASS, FAIL)}
    needed |= {(name, SAME) for name, rule in rules.items() if SAME in rule}
    assert not needed - outcomes(import_module(f"test_{paper}").VERDICTS)


@pytest.mark.parametrize("paper", PAPERS)
def test_every_explanation_has_a_case_that_bears_it_out_and_one_that_does_not(paper):
    table = import_module(f"test_{paper}").EVIDENCE
    assert bool(table) == hasattr(verdicts_of(paper), "explain")
    assert not {(claim, explains) for claim in table for explains in (True, False)} - outcomes(table)
