"""Made-up problems, and models of them that share no code with the package."""

import cvxpy as cp
import numpy as np
from scipy.spatial.distance import cdist


def random_stack(seed, n=24, n_base=3, kind="mixed", overlap=1.0):
    """Kernels on different features, so that their weights matter. Linear ones have low rank."""
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n, 6))
    labels = np.where(points[:, :3].sum(axis=1) + overlap * rng.normal(size=n) > 0, 1, -1)
    labels[:2] = 1, -1
    kernels = []
    for index in range(1 + n_base):
        part = points[:, rng.choice(6, 3, replace=False)]
        linear = kind == "linear" or (kind == "mixed" and index % 2 == 0)
        kernels.append(part @ part.T if linear else np.exp(-0.5 * cdist(part, part, "sqeuclidean")))
    return np.stack(kernels, axis=-1), labels


def square_root(matrix):
    values, vectors = np.linalg.eigh(matrix)
    kept = values > 1e-12 * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept])


def primal_optimum(stack, labels, kappa, p, C):
    """The primal side, which no solver uses: min ½‖w₀‖² + ½ Σ ‖w_l‖²/η_l + C Σ hinge, over w, b and η."""
    maps = [square_root(kernel) for kernel in np.moveaxis(stack, 2, 0)]
    weights = [cp.Variable(features.shape[1]) for features in maps]
    eta = cp.Variable(len(maps) - 1, nonneg=True)
    scores = sum(features @ w for features, w in zip(maps, weights, strict=True)) + cp.Variable()
    penalty = cp.sum_squares(weights[0]) + sum(cp.quad_over_lin(w, eta[i]) for i, w in enumerate(weights[1:]))
    objective = penalty / 2 + C * cp.sum(cp.pos(1 - cp.multiply(labels, scores)))
    return cp.Problem(cp.Minimize(objective), [cp.norm(eta, p) <= kappa]).solve(cp.CLARABEL)


def full_coef(model):
    coef = np.zeros(model.n_features_in_)
    coef[model.support_] = model.dual_coef_[0]
    return coef


def random_chain(rng, residues, stiffness=1.0):
    """Steps of 3.8 Å in a direction that drifts; a stiffer chain is straighter."""
    direction, points = np.array([1.0, 0, 0]), [np.zeros(3)]
    for _ in range(residues - 1):
        direction = stiffness * direction + rng.normal(size=3)
        direction /= np.linalg.norm(direction)
        points.append(points[-1] + 3.8 * direction)
    return np.array(points)
