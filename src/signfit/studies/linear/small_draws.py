"""Drawing a small training set, and its test set, from a table."""

import numpy as np

from signfit.errors import InputError
from signfit.studies.base import generator

Split = tuple[np.ndarray, np.ndarray]

# A training set may take this share of the rows at most; the rest is needed for testing.
LARGEST_SHARE = 0.8
# With groups, a size is offered if at least this many of a fixed set of random splits succeed.
_PROBES, _FEWEST_SUCCESSES = 40, 8
_ATTEMPTS = 2000


class SmallDraws:
    """Splits that put every stratum on both sides, and each group on one side.

    `strata` are codes from 0: the classes, or all 0 for a numeric target.
    """

    def __init__(self, strata: np.ndarray, groups: np.ndarray | None, max_test_rows: int) -> None:
        self.strata, self.max_test_rows = strata, max_test_rows
        self.members = [np.flatnonzero(strata == code) for code in range(strata.max() + 1)]
        self.groups = None if groups is None else np.unique(groups, return_inverse=True)[1]

    def fitting(self, sizes: list[int], dataset: str) -> list[int]:
        """The sizes that the table can serve, in order. An error if there is none."""
        kept = [size for size in sorted(sizes) if self._fits(size)]
        if not kept:
            counts = ", ".join(str(len(rows)) for rows in self.members)
            classes = f" (by class: {counts})" if len(self.members) > 1 else ""
            groups = "" if self.groups is None else f" in {self.groups.max() + 1} groups"
            raise InputError(
                f"{dataset}: none of the `sizes` {sizes} fits its {len(self.strata)} rows{classes}{groups}. Training "
                f"takes at most {LARGEST_SHARE:.0%} of the rows, every class is needed in both training and testing, "
                "and a group stays on one side."
            )
        return kept

    def _fits(self, size: int) -> bool:
        """Whether splits with `size` training rows are easy to find. The answer is the same in every job."""
        if size > LARGEST_SHARE * len(self.strata):
            return False
        rng = generator(0, size)
        if self.groups is None:
            return self._attempt(size, rng) is not None
        return sum(self._attempt(size, rng) is not None for _ in range(_PROBES)) >= _FEWEST_SUCCESSES

    def draw(self, size: int, rng: np.random.Generator) -> Split:
        """Training and test rows, for a size that fits."""
        for _ in range(_ATTEMPTS):
            if split := self._attempt(size, rng):
                train, test = split
                return train, self._thin(test, rng)
        raise ValueError(f"No split with {size} training rows has every class on both sides.")

    def _attempt(self, size: int, rng: np.random.Generator) -> Split | None:
        held_out = np.ones(len(self.strata), dtype=bool)
        if self.groups is None:
            pools, spare = self.members, 1
        else:
            held_out = ~self._training_groups(self.groups, size, rng)
            if not all(held_out[rows].any() for rows in self.members):
                return None
            pools, spare = [rows[~held_out[rows]] for rows in self.members], 0
        shares = _allot(size, np.array([len(rows) for rows in pools]), spare, rng)
        if shares is None:
            return None
        train = np.concatenate([rng.choice(rows, n, replace=False) for rows, n in zip(pools, shares, strict=True)])
        held_out[train] = False
        return train, np.flatnonzero(held_out)

    @staticmethod
    def _training_groups(groups: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
        """Mark the rows of random groups that hold half the table, or more if `size` needs it. One group is left."""
        counts = np.bincount(groups)
        order = rng.permutation(len(counts))
        taken = np.searchsorted(np.cumsum(counts[order]), max(size, len(groups) // 2)) + 1
        return np.isin(groups, order[: min(int(taken), len(counts) - 1)])

    def _thin(self, test: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        if len(test) <= self.max_test_rows:
            return test
        pools = [test[self.strata[test] == code] for code in range(len(self.members))]
        shares = _allot(max(self.max_test_rows, len(pools)), np.array([len(rows) for rows in pools]), 0, rng)
        assert shares is not None
        return np.concatenate([rng.choice(rows, n, replace=False) for rows, n in zip(pools, shares, strict=True)])


class TableDraws:
    """Each split comes from a random table of its own, with given numbers of negative and positive rows."""

    def __init__(self, classes: np.ndarray, counts: list[int]) -> None:
        self.classes, self.counts = classes, counts
        self.members = [np.flatnonzero(classes == code) for code in (0, 1)]

    def fitting(self, sizes: list[int], dataset: str) -> list[int]:
        available = [len(rows) for rows in self.members]
        if np.less(available, self.counts).any():
            raise InputError(f"{dataset}: `rows_per_class` asks for {self.counts} rows, and there are {available}.")
        if not (
            kept := sorted(
                size for size in sizes if size <= min(LARGEST_SHARE * sum(self.counts), sum(self.counts) - 2)
            )
        ):
            raise InputError(f"{dataset}: all `sizes` are above {LARGEST_SHARE:.0%} of the rows in `rows_per_class`.")
        return kept

    def draw(self, size: int, rng: np.random.Generator) -> Split:
        """A draw that leaves a class out of either side is repeated."""
        pools = zip(self.members, self.counts, strict=True)
        table = np.concatenate([rng.choice(rows, count, replace=False) for rows, count in pools])
        while True:
            train, test = np.split(rng.permutation(table), [size])
            if np.ptp(self.classes[train]) and np.ptp(self.classes[test]):
                return train, test


def _allot(size: int, available: np.ndarray, spare: int, rng: np.random.Generator) -> np.ndarray | None:
    """Share `size` between the strata in proportion: at least one row of each, with `spare` of each left over."""
    most = available - spare
    if most.min() < 1 or not len(available) <= size <= most.sum():
        return None
    # Rounding at random keeps the expected shares exact, so an odd size favours no class.
    ends = (size * np.cumsum(available) / available.sum() + rng.random()).astype(int)
    shares = np.clip(np.diff(ends, prepend=0), 1, most)
    while excess := shares.sum() - size:
        shares[np.argmax(shares if excess > 0 else most - shares)] -= np.sign(excess)
    return shares
