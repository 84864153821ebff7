"""How long a first-order method may run before a second-order one would have been the quicker."""

from signfit.linear.solvers.auto.costs import passes_needed
from signfit.linear.solvers.auto.incumbent import Incumbent

WORK_PER_ROUND = 2e9
"""Multiplications between looks at the gap, at most, so that Ctrl-C is heard."""


class Budget:
    """Counts passes over the data, and extrapolates the fall of the gap."""

    def __init__(self, best: Incumbent, passes: float) -> None:
        self.best, self.passes, self.spent = best, passes, 0.0
        self._history: list[tuple[float, float]] = []

    def next_round(self) -> float:
        """The passes after which the gap should be measured again."""
        best = self.best
        longest = WORK_PER_ROUND / (best.problem.X.size * best.problem.dual_shape[1] + 1)
        return min(max(min(self.spent / 2, longest), 3.0), best.settings.max_iter - best.passes)

    def spend(self, passes: float, gap: float) -> None:
        """`gap` may be an estimate."""
        self.spent += passes
        self._history.append((self.spent, min(gap, self._history[-1][1]) if self._history else gap))
        self.best.count(passes)

    def allows_more(self) -> bool:
        if self.spent <= self.passes / 4:
            return True
        return self.spent < 2 * self.passes and self._passes_needed() < self.passes

    def _passes_needed(self) -> float:
        """If the gap keeps falling as it did in the second half of the run so far."""
        earlier = [entry for entry in self._history if entry[0] <= self.spent / 2]
        return passes_needed(earlier[-1], self._history[-1], max(self.best.target, 1e-16)) if earlier else 0.0
