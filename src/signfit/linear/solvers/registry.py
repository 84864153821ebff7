"""The solvers by name, with what each supports. A solver is imported, and compiled, only when it is used."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module

from signfit.linear.losses import BINARY_LOSSES, LOSSES, MULTICLASS_LOSSES
from signfit.linear.problem import Problem
from signfit.linear.solvers.interface import Iterate, Settings


@dataclass(frozen=True)
class Solver:
    module: str
    losses: Collection[str]
    is_general: bool = False
    """Whether it takes an intercept, an offset and any penalty. The others take signs and ½‖w‖² alone."""
    max_iter: int = 1000
    """The default limit on passes."""


_KATO_LOSSES = (*BINARY_LOSSES, "squared_error", "absolute_error", *MULTICLASS_LOSSES)

SOLVERS = {
    "auto": Solver("auto", LOSSES, is_general=True, max_iter=10_000),
    "projected_gradient": Solver("papers.projected_gradient", ("hinge",)),
    "frank_wolfe": Solver("papers.frank_wolfe", ("hinge",)),
    "pegasos": Solver("papers.pegasos", _KATO_LOSSES),
    "sdca": Solver("papers.sdca", _KATO_LOSSES),
    "exact_sdca": Solver("papers.exact_sdca", ("smoothed_hinge", "squared_hinge", "logistic", "squared_error")),
}


def check_solver(name: str, loss: str, fit_intercept: bool) -> Solver:
    """The solver, or a ValueError that names the combination. This much can be checked without the data."""
    if name not in SOLVERS:
        raise ValueError(f"Unknown solver {name!r}; choose from {', '.join(SOLVERS)}.")
    solver = SOLVERS[name]
    if loss not in solver.losses:
        others = ", ".join(other for other, entry in SOLVERS.items() if loss in entry.losses)
        raise ValueError(
            f"solver={name!r} cannot fit loss={loss!r}. It fits {', '.join(solver.losses)}; "
            f"this loss needs one of {others}."
        )
    if fit_intercept and not solver.is_general:
        raise ValueError(f"solver={name!r} has no intercept: pass fit_intercept=False, or use solver='auto'.")
    return solver


def _beyond_the_papers(problem: Problem) -> str | None:
    if problem.offset is not None:
        return "an offset"
    if problem.penalty.has_l1:
        return "l1_ratio above 0"
    if not problem.penalty.is_unit_ridge:
        return "C=np.inf" if float("inf") == problem.C else "a penalty_factor other than 1"
    return None if problem.penalty.is_signed_ridge else "bounds other than signs"


def find_solver(name: str, problem: Problem) -> Callable[[Problem, Settings], Iterate]:
    """The solver's function, or a ValueError that names what it does not cover."""
    solver = check_solver(name, problem.loss.name, problem.fit_intercept)
    if not solver.is_general and (feature := _beyond_the_papers(problem)):
        raise ValueError(f"solver={name!r} is a published method that does not cover {feature}; use solver='auto'.")
    return import_module(f"signfit.linear.solvers.{solver.module}").solve
