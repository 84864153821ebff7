"""The alignment job."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from signfit.data.dataset import Dataset
from signfit.errors import InputError
from signfit.pairwise.alignment import SmithWaterman
from signfit.storage import atomic_path


def align(source: str, settings: dict[str, Any], code: str, threads: int, target: str) -> None:
    """Scores are kept under a hash of all that they depend on, so that new labels cost no new alignment."""
    data = Dataset.load(source)
    key = hashlib.sha256(json.dumps([code, settings, data.sequences], sort_keys=True).encode()).hexdigest()[:24]
    kept = Path(target).with_name(f"scores-{key}.npy")
    if kept.exists():
        data.similarity = np.load(kept)
    else:
        try:
            data.similarity = SmithWaterman(**settings).all_pairs(data.sequences, threads, progress=True)
        except ValueError as error:
            raise InputError(f"datasets.{data.name}: {error}") from None
        for outdated in kept.parent.glob("scores-*.npy"):
            outdated.unlink()
        with atomic_path(kept) as temporary:
            np.save(temporary, data.similarity)
    data.arrays["alignment"] = np.array(json.dumps(settings))
    data.save(target)
