"""One-against-one classification of protein structures whose coordinates are uncertain within their resolution."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.robust.kernel_set import KernelSet
from signfit.robust.prediction import sample_weights
from signfit.robust.sampling import perturb
from signfit.robust.structure_kernel import MAX_RESIDUES, MAX_SPAN, StructureKernel
from signfit.studies.base import Tables, generator
from signfit.studies.robust.fits import Items, stratified_folds
from signfit.studies.robust.selection import nested_scores
from signfit.studies.robust.structures.parameters import StructureKernelParameters, StructuresParameters

MAX_STRUCTURES = 1000
MAX_LEAVE_ONE_OUT = 100
MIN_PER_CLASS = 3
# The exact kernel costs n³ a pair, so longer chains are left out of the check of the fast form.
MAX_CHECKED_RESIDUES = 400
_PERTURBATION, _LANDMARKS, _CHECK, _PAIR = range(4)


def precompute(data: Dataset, params: StructureKernelParameters, threads: int) -> dict[str, np.ndarray]:
    """The kernel of the structures as given, those of their perturbed copies, and the fast form's error."""
    structures = np.split(data.arrays["coordinates"], np.cumsum(data.arrays["lengths"])[:-1])
    radii = params.perturbation * data.arrays["resolution"]
    _check_structures(data, structures, radii, params)

    def copy(draw: int) -> list[np.ndarray]:
        return perturb(structures, radii, generator(params.seed, _PERTURBATION, draw)) if draw else structures

    kernel = StructureKernel(
        params.neighbours,
        params.sigma,
        rank=params.rank,
        n_landmarks=params.n_landmarks,
        random_state=generator(params.seed, _LANDMARKS),
    ).fit(structures + copy(1))
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        try:
            matrices = np.array(list(pool.map(lambda draw: kernel(copy(draw)), range(1 + params.n_kernels))))
        except ValueError as error:
            raise InputError(f"{data.name}: {error} Structures count from 0, in order of id.") from None
        order = generator(params.seed, _CHECK).permutation(len(structures))
        checked = np.sort(order[data.arrays["lengths"][order] <= MAX_CHECKED_RESIDUES][: params.checked_structures])
        exact = list(pool.map(lambda draw: kernel.exact([s for i, s in enumerate(copy(draw)) if i in checked]), (0, 1)))
    return {"kernels": matrices, "checked": checked, "exact_kernels": np.array(exact)}


def run(data: Dataset, params: StructuresParameters, repeats: range) -> Tables:
    classes = data.targets[:, 0].astype(int)
    _check_folds(data, np.bincount(classes), params)
    matrices = data.arrays["kernels"]
    rows, columns = np.tril_indices(len(classes))
    kernels = KernelSet(matrices[1:].mean(axis=0), np.ascontiguousarray(matrices[1:, rows, columns]))

    scores = []
    for number, (first, second) in enumerate(combinations(range(len(data.class_names)), 2)):
        if number % params.jobs not in repeats:
            continue
        members = np.flatnonzero((classes == first) | (classes == second))
        labels = np.where(classes[members] == first, 1.0, -1.0)
        items = Items(kernels.subset(members), labels, matrices[0][np.ix_(members, members)])
        rng = generator(params.seed, _PAIR, first, second)
        draws = sample_weights(kernels.n_base, params.kappa, params.p, params.n_draws, rng)
        folds = list(np.arange(len(members))[:, None])
        if params.folds is not None:
            folds = stratified_folds(labels, params.folds, rng)
        solvers = params.solvers if number < params.solver_pairs else []
        names = data.class_names[first], data.class_names[second]
        place = {"task": " vs ".join(names), "first_class": names[0], "second_class": names[1]}
        scores += [place | row for row in nested_scores(items, folds, draws, params, solvers, params.readings)]
    return {"scores": pd.DataFrame(scores), **(_about_kernels(data) if 0 in repeats else {})}


def _about_kernels(data: Dataset) -> Tables:
    ids, checked = np.array(data.ids), data.arrays["checked"]
    first, second = np.triu_indices(len(checked), 1)
    errors = [
        pd.DataFrame(
            {
                "coordinates": name,
                "first": ids[checked[first]],
                "second": ids[checked[second]],
                "exact": data.arrays["exact_kernels"][draw][first, second],
                "fast": data.arrays["kernels"][draw][checked[first], checked[second]],
            }
        )
        for draw, name in enumerate(("as given", "perturbed"))
    ]
    structures = {
        "id": data.ids,
        "class": [data.class_names[int(code)] for code in data.targets[:, 0]],
        "residues": data.arrays["lengths"],
        "resolution": data.arrays["resolution"],
    }
    return {"kernel_error": pd.concat(errors, ignore_index=True), "structures": pd.DataFrame(structures)}


def _check_structures(
    data: Dataset, structures: list[np.ndarray], radii: np.ndarray, params: StructureKernelParameters
) -> None:
    if len(structures) > MAX_STRUCTURES:
        raise InputError(
            f"{data.name}: {len(structures):,} structures; the limit is {MAX_STRUCTURES:,}. Set per_class."
        )
    for name, count in zip(data.class_names, np.bincount(data.targets[:, 0].astype(int)), strict=True):
        if count < MIN_PER_CLASS:
            raise InputError(f"{data.name}: class {name!r} has {count} structures, and needs {MIN_PER_CLASS} or more.")
    for name, points, radius in zip(data.ids, structures, radii, strict=True):
        if not params.neighbours <= len(points) <= MAX_RESIDUES:
            raise InputError(
                f"{data.name}: {name!r} has {len(points):,} residues; the kernel takes {params.neighbours} to "
                f"{MAX_RESIDUES:,}. Name a chain or a range under region_column."
            )
        if (span := np.linalg.norm(np.ptp(points, axis=0) + 2 * radius)) > MAX_SPAN * params.sigma:
            raise InputError(
                f"{data.name}: {name!r} spans {span:.0f} Å, more than {MAX_SPAN} times sigma. Raise sigma."
            )


def _check_folds(data: Dataset, counts: np.ndarray, params: StructuresParameters) -> None:
    if params.folds is None and (largest := np.sort(counts)[-2:].sum()) > MAX_LEAVE_ONE_OUT:
        raise InputError(
            f"{data.name}: two classes hold {largest} structures, and nested leave-one-out takes at most "
            f"{MAX_LEAVE_ONE_OUT}. Set `folds: 5`."
        )
    if params.folds is not None and params.folds > (smallest := np.sort(counts)[:2].sum()):
        raise InputError(f"{data.name}: folds is {params.folds}, but two classes hold only {smallest} structures.")
