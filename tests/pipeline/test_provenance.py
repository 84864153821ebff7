from hashlib import sha256
from pathlib import Path

import pytest

from signfit.pipeline import data_steps, layout
from signfit.pipeline.config import load_config
from signfit.pipeline.prepared_info import PreparedInfo


@pytest.mark.parametrize("other", ["new/river.csv", "new/later.csv", "old/river.csv"])
def test_every_local_file_keeps_its_hash(other, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {other: "warmth\n7\n", "old/river.csv": "warmth,count\n1,3\n4,600\n2,5\n"}
    for name, text in texts.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    Path("mine.yaml").write_text(
        f"datasets: {{a: {{format: table, path: old/river.csv, predict: {other}, target: count}}}}"
    )
    data_steps.prepare("a", load_config(["mine.yaml"]).datasets["a"].as_json(), access=None)
    hashes = PreparedInfo.load(layout.DATASET_INFO.format(dataset="a")).sha256
    # A file goes by its name alone, unless another has that name too.
    keys = {name: name if other == "new/river.csv" else Path(name).name for name in texts}
    assert hashes == {keys[name]: sha256(text.encode()).hexdigest() for name, text in texts.items()}
