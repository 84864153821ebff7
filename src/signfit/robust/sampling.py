"""Base kernels from uncertain inputs (§4.3): evaluate the kernel on random copies of the items."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from signfit.robust.base import check_choice, check_number


def perturb(items: Sequence[ArrayLike] | np.ndarray, radius: ArrayLike, rng: np.random.Generator) -> Any:
    """Move every number of every item by a uniform draw within ±radius. An array comes back as an array.

    `radius` is one number, or has one entry an item; an entry may itself have the item's shape.
    """
    radii = np.asarray(radius, np.float64)
    if radii.ndim == 0:
        radii = np.full(len(items), radii)
    if len(radii) != len(items):
        raise ValueError(
            f"radius must be one number or have one entry for each of {len(items)} items, not {len(radii)}."
        )
    if not (np.isfinite(radii) & (radii >= 0)).all():
        raise ValueError("Every radius must be finite and not negative.")
    moved = [np.asarray(item) + r * rng.uniform(-1, 1, np.shape(item)) for item, r in zip(items, radii, strict=True)]
    return np.array(moved) if isinstance(items, np.ndarray) else moved


def sample_base_kernels(
    kernel: Callable[[Any], np.ndarray],
    items: Any,
    radius: ArrayLike,
    n_kernels: int = 50,
    *,
    nominal: str = "exact",
    random_state: int | np.random.Generator | None = 0,
) -> np.ndarray:
    """Return `X` of shape (n, n, 1 + n_kernels) for the robust classifiers.

    `kernel` maps the items (the rows of a table, or a list of arrays) to their Gram matrix. Each base kernel comes from
    one call of `perturb`. The nominal kernel is that of the items as given (`"exact"`), or the `"mean"` of the base
    kernels. Pass training and test items together, and slice: `X[np.ix_(test, train)]`.
    """
    check_number("n_kernels", n_kernels, "[1, inf)", integer=True)
    check_choice("nominal", nominal, ("exact", "mean"))
    rng = np.random.default_rng(random_state)
    items = items if isinstance(items, list | tuple) else np.asarray(items, np.float64)
    n = len(items)
    stack = np.empty((n, n, 1 + n_kernels))
    for index in range(nominal == "mean", 1 + n_kernels):
        matrix = kernel(perturb(items, radius, rng) if index else items)
        if np.shape(matrix) != (n, n):
            raise ValueError(
                f"kernel returned shape {np.shape(matrix)} for {n} items; it must return their Gram matrix."
            )
        stack[:, :, index] = matrix
    if nominal == "mean":
        stack[:, :, 0] = stack[:, :, 1:].mean(axis=2)
    return stack
