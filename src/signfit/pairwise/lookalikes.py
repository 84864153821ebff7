"""Exact dual steps on the rows that are nearly equal to another.

The dual is almost flat along the difference of two such rows. If their labels differ, they need multipliers hundreds of
times the others', and ADMM alone creeps to them.
"""

import numpy as np
from scipy.spatial import KDTree

from signfit.pairwise.admm import Batch
from signfit.pairwise.deflated import Deflated
from signfit.potential.active_set import run_active_set
from signfit.potential.optimality import Block, Penalty

_NEAR = 0.05
"""The largest squared distance of two lookalikes, as a share of the typical squared length of a row."""
_PROJECTIONS, _MOST_ROWS = 12, 128
_RIDGE, _THRESHOLD = 1e-10, 1e-6
# The active-set method takes variables of both signs. A penalty this large on one side keeps them from it.
_BARRIER = 1e3


class Lookalikes:
    def __init__(self, X: np.ndarray, matrix: Deflated) -> None:
        # A few random projections keep the distances well enough.
        directions = np.random.default_rng(0).normal(size=(_PROJECTIONS, X.shape[1]))
        sketch = matrix.scores(directions).T / np.sqrt(_PROJECTIONS)
        radius = np.sqrt(_NEAR * matrix.typical_square)
        distances = KDTree(sketch).query(sketch, 2, distance_upper_bound=radius)[0][:, 1]
        closest = np.argsort(distances, kind="stable")[:_MOST_ROWS]
        self._chosen = np.sort(closest[np.isfinite(distances[closest])])
        self._rows = X[self._chosen]
        self._gram = self._rows @ self._rows.T
        self._gram[np.diag_indices_from(self._gram)] *= 1 + _RIDGE

    def solve(self, batch: Batch, problems: np.ndarray, duals: np.ndarray, dual_coefs: np.ndarray) -> None:
        """Move these rows of the batch to the lookalikes' best multipliers, given all others in `duals`."""
        if not self._chosen.size:
            return
        places = np.ix_(problems, self._chosen)
        labels, changes = batch.labels[places].astype(np.float64), np.zeros((len(problems), len(self._chosen)))
        # The opposed rows stay as they are: at zero here, with a slope that holds them there.
        slopes = np.where(batch.opposed[places], _BARRIER, labels * (dual_coefs[problems] @ self._rows.T) - 1)
        starts = labels * duals[places] * ~batch.opposed[places]
        for k, cost in enumerate(batch.cost[problems, 0].tolist()):
            block = Block(self._gram * np.outer(labels[k], labels[k]), starts[k].copy(), slopes[k] - _BARRIER)
            run_active_set(block, Penalty(_BARRIER, cost), threshold=_THRESHOLD, rounds=len(self._chosen))
            changes[k] = labels[k] * (block.alpha - starts[k])
        batch.score_state[places] -= changes / batch.penalty[problems]
        batch.weight_state[problems] += changes @ self._rows
