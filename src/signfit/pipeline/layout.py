"""Where the pipeline's files go, relative to the working folder."""

from pathlib import Path

DOWNLOADS = Path("data/downloads")
FETCH_RECORD = "data/fetched/{dataset}.json"
PREPARED = "data/prepared/{dataset}/dataset.npz"
DATASET_INFO = "data/prepared/{dataset}/info.json"
ALIGNED = "data/prepared/{dataset}/aligned.npz"

PRECOMPUTED = "results/{experiment}/parts/{dataset}/precomputed.npz"
PART = "results/{experiment}/parts/{dataset}/{part}.json"
PAGE = "results/{experiment}/index.html"
SUMMARY = "results/{experiment}/summary.json"
INDEX = "results/index.html"

# The `dataset` of a study that makes its own data, and the `part` that fits the final model.
SYNTHETIC = "synthetic"
FINAL = "final"
