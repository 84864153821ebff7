"""What a solver gets and gives: `solve(problem: Problem, settings: Settings) -> Iterate`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Iterate:
    """A model that obeys the bounds exactly, and the solver's best guess at the dual. Shapes are as in `Problem`."""

    coef: np.ndarray
    intercept: Any
    dual: np.ndarray
    n_iter: int
    """Passes over the data so far."""
    gap: float | None = None
    """The solver's own latest figure, for display only."""


@dataclass(frozen=True, eq=False)
class Settings:
    tol: float = 1e-4
    """Stop at this relative duality gap. With 0, a paper's solver runs all `max_iter` passes."""
    max_iter: int = 1000
    seed: int = 0
    batch_size: int = 1
    """Rows in each step of `pegasos`."""
    update: str = "sorted"
    """The line search of `exact_sdca`: "sorted", in O(d log d), or "quadratic", in O(d²). The study of their times
    also has "sorted_all", which sorts as much as the paper does.
    """
    start: Iterate | None = None
    """A warm start, which may come from another C and so be infeasible."""
    callback: Callable[[Iterate], object] | None = None
    """Called after each pass; `auto` calls it whenever it measures its gap. Copy any array that you keep."""
