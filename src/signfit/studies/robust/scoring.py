"""The errors of fitted methods on test items, under each reading of how the test kernels are made."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from signfit.robust.prediction import mistakes, positive_share
from signfit.studies.robust.parameters import Reading


class Predictions(NamedTuple):
    """Many settings of a grid share one solution, so the arrays have one row for each distinct fit."""

    responses: np.ndarray
    """(fits, test items, 1 + L): each kernel's rows times the coefficients."""
    trained: np.ndarray
    """(fits, test items): the same for the kernel that the fit was trained on."""
    intercepts: np.ndarray
    """(fits, 1)."""
    weight_sums: np.ndarray
    """(fits, 1): of the weights in the training kernel."""
    order: np.ndarray
    """The row of each of the fits as they were given."""
    labels: np.ndarray

    def mistakes(
        self, draws: np.ndarray, radii: Sequence[float] | None = None, reading: Reading = "printed"
    ) -> np.ndarray:
        """Boolean (fits, test items, error measures). The test kernels' weights are `draws` times a fit's radius."""
        responses, intercepts, order = self.responses, self.intercepts, self.order
        scales = 1.0 if reading == "printed" else self.weight_sums
        effective, nominal = self.trained + intercepts, scales * responses[..., 0] + intercepts
        if reading != "printed":
            count = responses.shape[2]
            mixtures = np.eye(count)[1:] if reading == "single_rescaled" else np.insert(draws, 0, 1.0, axis=1)
            mixed = responses.reshape(-1, count) @ (mixtures / mixtures.sum(axis=1, keepdims=True)).T
            votes = mixed.reshape(*nominal.shape, -1) > (-intercepts / scales)[..., None]
            share = votes.mean(axis=-1)
        elif radii is None:
            share = positive_share(responses, intercepts, draws)
        else:
            pairs = zip(order, radii, strict=True)
            share = np.array([positive_share(responses[i], intercepts[i], radius * draws) for i, radius in pairs])
            return mistakes(effective[order], nominal[order], share, self.labels)
        return mistakes(effective, nominal, share, self.labels)[order]
