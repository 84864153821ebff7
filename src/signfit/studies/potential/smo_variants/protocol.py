"""The eight variants of the P-SVM's SMO, and the default solver, on one matrix."""

from functools import partial
from itertools import product

import pandas as pd

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.potential.smo import Blocks, Variant, solve_smo
from signfit.potential.working_set import solve_working_set
from signfit.studies.base import Tables
from signfit.studies.potential.methods import UNLIMITED_PASSES, build_problem, fit_columns, time_under_cap, warm_up
from signfit.studies.potential.smo_variants.parameters import SmoVariantsParameters
from signfit.studies.potential.task import load_task


def run(data: Dataset, params: SmoVariantsParameters, repeats: range) -> Tables:
    task = load_task(data, params).scaled(params.scaling)
    warm_up()
    try:
        problem = build_problem(task, params)
    except ValueError as error:
        raise InputError(f"{data.name}: {error}") from error

    rows = []
    other: Blocks = "changed" if params.blocks == "free" else "free"
    cases = [(Variant(*switches), params.blocks, "") for switches in product([True, False], repeat=3)]
    cases += [(variant, other, f" {other}") for variant, _, _ in cases if params.compare_blocks and variant.block_steps]
    for variant, blocks, suffix in cases:
        call = partial(solve_smo, problem, variant, None, UNLIMITED_PASSES, params.kkt_tol, blocks)
        name = "".join("+" if switch else "-" for switch in variant) + suffix
        rows.append({"method": "smo", "variant": f"smo{name}", **fit_columns(time_under_cap(call, task, params))})
    fit = time_under_cap(partial(solve_working_set, problem, params.tol, UNLIMITED_PASSES), task, params)
    rows.append({"method": "potential", "variant": "auto", **fit_columns(fit)})
    return {"scores": pd.DataFrame(rows)}
