"""The rule of each claim of Knebel et al., applied to one data set. The words are in config/published/."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from signfit.report import digits
from signfit.report.claims import NOT_RUN, TIMING_NOISE, Finding, grade
from signfit.studies.base import Tables
from signfit.studies.potential.published import PublishedFit, PublishedScaling, PublishedVariant
from signfit.studies.potential.summary import (
    COMPARED,
    OVER_CAP,
    cross_validated,
    score_text,
    seconds_text,
    variant_label,
)

FULL_SMO = "smo+++"
# The four settings of a variant's other two switches.
_OTHER_SWITCHES = list(product("+-", repeat=2))
# Between machines and libraries that are twenty years apart, a ratio of two times holds only to this factor.
_SAME_RATIO = 5
# The variants share their code and run one after another, so their ratios repeat to about a tenth.
_CLEARLY_FASTEST = 0.9
_count = digits.count.or_else(OVER_CAP)


class SharedSize(NamedTuple):
    size: int
    fits: pd.DataFrame
    """Ours at this size, by method."""
    position: int
    """In the paper's lists."""


def _verdict(reproduced: bool, same_direction: bool, *needed: float) -> str:
    """`not run` if one of the values that the rule needs is unknown."""
    return NOT_RUN if np.isnan(needed).any() else grade(reproduced, same_direction)


def _both_scores(folds: pd.DataFrame) -> np.ndarray:
    return np.array([cross_validated(folds, method) for method in COMPARED])


def _time_ratio(
    claim: str, potential: float, libsvm: float, published: float, cap: float, where: str = "", needs_lead: bool = True
) -> Finding:
    """Judge the P-SVM's time over libsvm's. A run over the cap still shows which is faster."""
    times = f"{where}P-SVM {seconds_text(potential)}, libsvm {seconds_text(libsvm)}"
    if np.isnan(potential) and np.isnan(libsvm):
        return Finding(claim, times, NOT_RUN)
    ratio = np.nan_to_num(potential, nan=cap) / np.nan_to_num(libsvm, nan=cap)
    same_side = ratio > TIMING_NOISE if published > 1 else ratio < 1 / TIMING_NOISE
    bound = "above " if np.isnan(potential) else "below " if np.isnan(libsvm) else ""
    close = not bound and 1 / _SAME_RATIO <= ratio / published <= _SAME_RATIO
    close = close and (same_side or not needs_lead)
    return Finding(claim, f"{times}; ratio {bound}{digits.ratio(ratio)}", grade(close, same_side))


def table1(tables: Tables, paper: Mapping[str, PublishedFit], cap: float) -> Iterator[Finding]:
    folds, fits = tables["scores"], tables["fits"].set_index("method")
    metric = folds["metric"].iloc[0]
    ours, theirs = _both_scores(folds), np.array([paper[method].score for method in COMPARED])
    potential, libsvm = ours
    if metric == "accuracy":
        close, keeps_up = np.abs(ours - theirs) <= 0.05, potential >= libsvm - 0.05
    else:
        close = np.abs(ours - theirs) <= 0.05 * theirs + 0.0005
        keeps_up = potential / libsvm <= 1.05 * max(1, paper["potential"].score / paper["libsvm"].score)
    measured = f"P-SVM {score_text(potential, metric)}, libsvm {score_text(libsvm, metric)}"
    yield Finding("table1_error", measured, _verdict(close.all(), keeps_up, *ours))

    ours = fits.loc[list(COMPARED), "support"].to_numpy()
    potential, libsvm = ours
    close = np.abs(ours / [paper[method].support for method in COMPARED] - 1) <= 0.25
    same_order = (potential - libsvm) * (paper["potential"].support - paper["libsvm"].support) > 0
    measured = f"P-SVM {_count(potential)}, libsvm {_count(libsvm)}"
    yield Finding("table1_support", measured, _verdict(close.all() and same_order, same_order, *ours))

    published = paper["potential"].seconds / paper["libsvm"].seconds
    # The paper calls the training times comparable, so a tie may pass.
    yield _time_ratio(
        "table1_training", fits["seconds"]["smo"], fits["seconds"]["libsvm"], published, cap, needs_lead=False
    )
    if not fits.loc[list(COMPARED), "over_cap"].any():
        published, seconds = paper["potential"].test_seconds / paper["libsvm"].test_seconds, fits["test_seconds"]
        yield _time_ratio("table1_test", seconds["potential"], seconds["libsvm"], published, cap)


def blocks_win(scores: pd.DataFrame, cap: float) -> list[bool]:
    """For each pair of variants that differ only in block updates, and that the cap leaves comparable: do they win?"""
    seconds = scores.set_index("variant")["seconds"].fillna(np.inf)
    times = [
        (seconds[f"smo{dual}+{annealing}"], seconds[f"smo{dual}-{annealing}"]) for dual, annealing in _OTHER_SWITCHES
    ]
    return [TIMING_NOISE * on < off for on, off in times if np.isfinite(off) or TIMING_NOISE * on < cap]


def table2(scores: pd.DataFrame, paper: Mapping[str, PublishedVariant], cap: float) -> Iterator[Finding]:
    fits = scores.set_index("variant").loc[list(paper)]
    seconds, q_rows = fits["seconds"].fillna(np.inf), fits["q_rows"]
    if fits["over_cap"].all():
        yield Finding("table2_fastest", f"all variants {OVER_CAP}", NOT_RUN)
    else:
        rival = seconds.drop(FULL_SMO).idxmin()
        published = paper[FULL_SMO].seconds / min(fit.seconds for name, fit in paper.items() if name != FULL_SMO)
        measured = "; ".join(f"{variant_label(name)}: {seconds_text(seconds[name])}" for name in (FULL_SMO, rival))
        ratio = seconds[FULL_SMO] / seconds[rival]
        verdict = grade(
            ratio <= max(_CLEARLY_FASTEST, TIMING_NOISE * published), ratio <= TIMING_NOISE * max(published, 1)
        )
        yield Finding("table2_fastest", f"{measured}, the best of the rest", verdict)

    yield _pairs("table2_blocks", blocks_win(scores, cap), "faster with blocks")
    if paper[FULL_SMO].q_rows < paper["smo++-"].q_rows / 2:
        yield _annealing(q_rows, paper["smo++-"].q_rows / paper[FULL_SMO].q_rows)


def _annealing(q_rows: pd.Series, published_cut: float) -> Finding:
    counts = [(q_rows[f"smo{dual}{block}+"], q_rows[f"smo{dual}{block}-"]) for dual, block in _OTHER_SWITCHES]
    wins, cut = [on < off for on, off in counts if not np.isnan(on + off)], q_rows["smo++-"] / q_rows[FULL_SMO]
    size = f"; {digits.ratio.or_else('unknown')(cut)} times fewer in the full SMO"
    return _pairs("table2_annealing", wins, "fewer rows with annealing", size, is_large=cut >= published_cut / 2)


def _pairs(claim: str, wins: list[bool], what: str, size: str = "", is_large: bool = True) -> Finding:
    """`size` words the size of the effect, and `is_large` says whether it matches the paper's."""
    if not wins:
        return Finding(claim, f"every pair {OVER_CAP}", NOT_RUN)
    measured = f"{what} in {sum(wins)} of the {len(wins)} pairs that the cap leaves comparable{size}"
    return Finding(claim, measured, grade(all(wins) and is_large, sum(wins) > len(wins) / 2))


def largest_shared_size(scores: pd.DataFrame, paper: PublishedScaling) -> SharedSize | None:
    if not (size := max(set(scores["size"]) & set(paper.sizes), default=0)):
        return None
    return SharedSize(size, scores[scores["size"] == size].set_index("method"), paper.sizes.index(size))


def table3(tables: Tables, paper: PublishedScaling, cap: float) -> Iterator[Finding]:
    if shared := largest_shared_size(tables["scores"], paper):
        published, seconds = paper.potential[shared.position] / paper.libsvm[shared.position], shared.fits["seconds"]
        yield _time_ratio(
            "table3_time", seconds["smo"], seconds["libsvm"], published, cap, f"at {shared.size:,} items "
        )
        count = shared.fits["q_rows"]["smo"]
        verdict = _verdict(abs(count / paper.q_rows[shared.position] - 1) <= 0.25, count < shared.size / 10, count)
        yield Finding("table3_rows", f"{_count(count)} at {shared.size:,} items", verdict)
    potential, libsvm = ours = _both_scores(tables["folds"])
    measured = f"P-SVM {score_text(potential, 'accuracy')}, libsvm {score_text(libsvm, 'accuracy')}"
    close = np.abs(ours - paper.accuracy) <= 0.02
    yield Finding("table3_accuracy", measured, _verdict(close.all(), abs(potential - libsvm) <= 0.02, *ours))


def table4(tables: Tables, paper: PublishedScaling, cap: float) -> Iterator[Finding]:
    scores, folds = tables["scores"], tables["folds"]
    if size := min(set(scores["size"]) & set(paper.sizes), default=0):
        smo, libsvm = scores[scores["size"] == size].set_index("method")["seconds"][["smo", "libsvm"]]
        ratio = np.nan_to_num(libsvm, nan=cap) / smo
        measured = f"at {size:,} items P-SVM {seconds_text(smo)}, libsvm {seconds_text(libsvm, cap)}"
        measured += f"; {'over ' * bool(np.isnan(libsvm))}{digits.ratio(ratio)} times as long" * (not np.isnan(smo))
        yield Finding("table4_time", measured, _verdict(ratio >= 1000, ratio > TIMING_NOISE, smo))
    if len(finished := scores.query("method == 'smo' and not over_cap")) >= 3:
        # A row of Q takes one pass over the data, and those passes are nearly all of SMO's work.
        slope, timed = (
            _exponent(finished, work) for work in (finished["size"] * finished["q_rows"], finished["seconds"])
        )
        yield _growth(
            "table4_growth", slope, f"exponent {slope:.2f} in the count of operations, and {timed:.1f} in time"
        )
    yield libsvm_growth(scores)

    (potential, libsvm), (their_potential, their_libsvm) = _both_scores(folds), paper.accuracy
    verdict = _verdict(abs(potential - their_potential) <= 0.02, potential > their_libsvm, potential)
    yield Finding("table4_accuracy", score_text(potential, "accuracy"), verdict)
    measured = f"libsvm {score_text(libsvm, 'accuracy')}"
    if np.isnan(libsvm) and not np.isnan(libsvm := cross_validated(folds, "linear_optimum")):
        measured += f"; the certified optimum of its problem has {score_text(libsvm, 'accuracy')}"
    is_worse = libsvm < potential - 2 * np.sqrt(
        potential * (1 - potential) / folds.query("method == 'potential'")["test_items"].sum()
    )
    verdict = _verdict(is_worse and abs(libsvm - their_libsvm) <= 0.02, is_worse, potential, libsvm)
    yield Finding("table4_libsvm_accuracy", f"{measured}; P-SVM {score_text(potential, 'accuracy')}", verdict)


def libsvm_growth(scores: pd.DataFrame) -> Finding:
    if len(finished := scores.query("method == 'libsvm' and not over_cap")) < 3:
        return Finding("table4_libsvm_growth", "fewer than three sizes within the cap", NOT_RUN)
    slope = _exponent(finished, finished["seconds"])
    return _growth("table4_libsvm_growth", slope, f"exponent {slope:.1f}")


def _exponent(fits: pd.DataFrame, work: pd.Series) -> float:
    return float(np.polyfit(np.log(fits["size"]), np.log(work), 1)[0])


def _growth(claim: str, slope: float, measured: str) -> Finding:
    return Finding(claim, measured, grade(abs(slope - 1) <= 0.3, 0.5 < slope < 1.5))


def log_error_ratios(folds: pd.DataFrame) -> tuple[float, float]:
    """The logarithm of the P-SVM's squared error over libsvm's, and its variance over the folds."""
    errors = folds.pivot(index="split", columns="method", values="mse")
    relative = errors["potential"] / errors["potential"].mean() - errors["libsvm"] / errors["libsvm"].mean()
    potential, libsvm = _both_scores(folds)
    return float(np.log(potential / libsvm)), float(relative.var() / len(relative))
