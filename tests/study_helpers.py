"""A study's parameters, and its results as its page sees them."""

import re
from functools import cache

import pandas as pd

from signfit.report.page import PIXELS_PER_INCH, Page
from signfit.report.published import paper_file, read_paper
from signfit.report.run import DatasetInfo, Run
from signfit.report.style import KEY_WIDTH
from signfit.studies.registry import page_of, parameters_of


def params_of(study, **settings):
    return parameters_of(study).model_validate(settings)


@cache
def paper_of(name):
    return read_paper(paper_file(name))


def as_run(study, params, tables, dataset="river", paper=None, substitute=False):
    published = paper_of(paper).figures if paper else {}
    frames = {name: pd.DataFrame(table).assign(dataset=dataset) for name, table in tables.items()}
    datasets = {dataset: DatasetInfo("made up", substitute=substitute)} if params.takes else {}
    return Run("test", study, params, frames, datasets, published)


def build_page(run, folder):
    page = Page(folder)
    page_of(run.study).build(run, page)
    check_finding(page.finding)
    (key,) = [block for block in page.blocks if getattr(block, "key", False)]
    assert key.width <= round(PIXELS_PER_INCH * KEY_WIDTH)
    return page


def check_finding(sentence):
    assert 0 < len(sentence) < 200 and sentence.endswith(".") and ". " not in sentence, sentence
    assert not re.search(r"\b(nan|inf)\b|  ", sentence), sentence
    return sentence
