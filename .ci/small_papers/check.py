"""After the README's commands, the front page must lead to the demo and to a result of each paper."""

import re
from pathlib import Path

import pandas as pd

results = Path("results")
claims = pd.read_csv(results / "claims.csv")
assert claims.loc[claims["verdict"] != "not run", "paper"].nunique() == 5

front_page = (results / "index.html").read_text(encoding="utf-8")
for expected in ("demo_pairwise/index.html", "papers/bental2012.html", "</b> on cora, covtype"):
    assert expected in front_page, expected
for page in results.rglob("*.html"):
    for link in re.findall(r'(?:href|src)="(?!data:|#)([^"]+)"', page.read_text(encoding="utf-8")):
        file, _, anchor = link.partition("#")
        assert (page.parent / file).exists(), f"{page}: {link}"
        assert not anchor or f'id="{anchor}"' in (page.parent / file).read_text(encoding="utf-8"), f"{page}: {link}"
