"""The synthetic problems of §7.1.1: a mixture of four Gaussians, a linear kernel, and noisy copies of it."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from signfit.robust.kernel_set import KernelSet

NOISE_LAWS = ("gaussian", "uniform", "beta")


class SyntheticProblem(NamedTuple):
    kernels: KernelSet
    labels: np.ndarray
    dimension: int


def synthetic_problem(
    per_class: int, n_kernels: int, noise: str, rng: np.random.Generator, dimensions: tuple[int, int] = (2, 100)
) -> SyntheticProblem:
    """K_l = K̄ + ZZᵀ, where Z_ij is a draw from `noise` times a uniform draw from (0, 0.05 |K̄_ij|).

    The first `per_class` items are the positive ones. Base kernels are float32.
    """
    if noise not in NOISE_LAWS:
        raise ValueError(f"noise must be one of {NOISE_LAWS}, not {noise!r}.")
    points = _mixture(per_class, int(rng.integers(min(dimensions), max(dimensions) + 1)), rng)
    nominal = points @ points.T
    single = nominal.astype(np.float32)
    amplitude = np.float32(0.05) * np.abs(single)
    n = len(points)
    packed = np.empty((n_kernels, n * (n + 1) // 2), np.float32)
    for row in packed:
        factor = _draw(noise, n, rng)
        factor *= rng.random((n, n), np.float32)
        factor *= amplitude
        # In Fortran's order, the upper triangle by columns is our lower triangle by rows.
        row[:] = lapack.strttp(blas.ssyrk(1.0, factor.T, beta=1.0, c=single.T, trans=1))[0]
    return SyntheticProblem(KernelSet(nominal, packed), np.repeat([1.0, -1.0], per_class), points.shape[1])


def _mixture(per_class: int, dimension: int, rng: np.random.Generator) -> np.ndarray:
    positive = np.zeros(4, bool)
    while positive.all() or not positive.any():
        centres = rng.uniform(-5, 5, (4, dimension))
        positive = centres @ rng.standard_normal(dimension) > 0
    deviations = np.sqrt(rng.uniform(0, 5, (4, dimension)))
    components = np.concatenate([rng.choice(np.flatnonzero(side), per_class) for side in (positive, ~positive)])
    return rng.normal(centres[components], deviations[components])


def _draw(noise: str, n: int, rng: np.random.Generator) -> np.ndarray:
    if noise == "gaussian":
        return rng.standard_normal((n, n), np.float32)
    values = rng.random((n, n), np.float32)
    if noise == "uniform":
        values *= 2
        values -= 1
    else:
        # Beta(½, ½) is the arcsine law: centred, it is ½ cos(πU).
        values *= np.float32(np.pi)
        np.cos(values, out=values)
        values /= 2
    return values
