"""The solvers by name, with what each supports. A solver is imported, and compiled, only when it is used."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from signfit.linear.interface import Iterate, Settings
from signfit.linear.losses import LOSS_CODES
from signfit.linear.problem import Problem

if TYPE_CHECKING:
    # The workflow follows imports to find the code on which a result depends.
    from signfit.linear.solvers import auto, exact_sdca, frank_wolfe, pegasos, projected_gradient, sdca  # noqa: F401


@dataclass(frozen=True)
class Solver:
    module: str
    losses: Collection[str]
    intercept: bool = False
    max_iter: int = 1000
    """The default limit on passes."""


SOLVERS = {
    "auto": Solver("signfit.linear.solvers.auto", LOSS_CODES, intercept=True, max_iter=10_000),
    "projected_gradient": Solver("signfit.linear.solvers.projected_gradient", ("hinge",)),
    "frank_wolfe": Solver("signfit.linear.solvers.frank_wolfe", ("hinge",)),
    "pegasos": Solver("signfit.linear.solvers.pegasos", LOSS_CODES),
    "sdca": Solver("signfit.linear.solvers.sdca", LOSS_CODES),
    "exact_sdca": Solver(
        "signfit.linear.solvers.exact_sdca", ("smoothed_hinge", "squared_hinge", "logistic", "squared_error")
    ),
}


def find_solver(name: str, loss: str, fit_intercept: bool) -> Callable[[Problem, Settings], Iterate]:
    """The solver's function, or a ValueError that names the combination."""
    if name not in SOLVERS:
        raise ValueError(f"Unknown solver {name!r}; choose from {', '.join(SOLVERS)}.")
    solver = SOLVERS[name]
    if loss not in solver.losses:
        others = ", ".join(other for other, entry in SOLVERS.items() if loss in entry.losses)
        raise ValueError(
            f"solver={name!r} cannot fit loss={loss!r}. It fits {', '.join(solver.losses)}; "
            f"this loss needs one of {others}."
        )
    if fit_intercept and not solver.intercept:
        raise ValueError(f"solver={name!r} has no intercept: pass fit_intercept=False, or use solver='auto'.")
    return import_module(solver.module).solve
