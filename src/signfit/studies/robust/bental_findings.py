"""Each experiment of Ben-Tal et al. (2012) in one sentence, with our result beside the published one."""

from collections.abc import Callable

from signfit.report import digits
from signfit.report.claims import REPRODUCED
from signfit.report.run import Run
from signfit.report.wording import counted
from signfit.studies.base import CAPPED
from signfit.studies.robust import bental_rules as rules
from signfit.studies.robust.methods.page import compares_solvers
from signfit.studies.robust.methods.parameters import RobustMethodsParameters
from signfit.studies.robust.older_results import up_to_date
from signfit.studies.robust.published import BenTalTables
from signfit.studies.robust.solver_times import beside_fss, overall_race
from signfit.studies.robust.summary import accuracy, by_method, pooled_error, under_reading


def finding(run: Run) -> str:
    tell: dict[str, Callable[[Run], str]] = {
        "robust_kappa": _kappa,
        "robust_methods": _methods,
        "robust_convergence": _convergence,
        "robust_scaling": _scaling,
        "robust_structures": _structures,
    }
    return tell[run.study](up_to_date(run)) if run.study in tell else ""


def _kappa(run: Run) -> str:
    kappa = run.scores["kappa"].max()
    errors = pooled_error(run.scores[run.scores["kappa"] == kappa], "robust_error", ["task", "method"]).unstack()
    means = by_method(errors[["robust", "nominal"]].mean())
    clear = sum(found.verdict == REPRODUCED for found in rules.robustness(run))
    return (
        f"On synthetic kernels at κ = {kappa:g}, the robust error is {means}, "
        f"with a clear lead under {clear} of {counted(len(errors), 'noise law')} (the paper: under all 3)."
    )


def _methods(run: Run[RobustMethodsParameters]) -> str:
    if compares_solvers(run.params) and len(both := beside_fss(run.scores, "robust_socp")):
        fss, socp = both["seconds"].mean(), both["seconds_other"].mean()
        capped = (both[["status", "status_other"]] == CAPPED).to_numpy().sum()
        return (
            f"On synthetic kernels, the cone program takes {digits.ratio(socp / fss)} times as long as FSS "
            f"({digits.seconds(socp)} s against {digits.seconds(fss)} s"
            + (f", with {counted(capped, 'fit')} stopped at the cap" if capped else "")
            + "); the paper has 10 times, with 400 items."
        )
    robust = accuracy(run.scores, "robust_error")
    clear = sum(found.verdict == REPRODUCED for found in rules.beats_rsvm(run))
    return (
        f"On synthetic kernels, robust accuracy is {by_method(robust[['robust', 'chance']].mean())}, with a clear "
        f"lead under {clear} of {counted(len(robust), 'noise law')} (the paper: under all 3)."
    )


def _convergence(run: Run) -> str:
    def outcome(method: str) -> str:
        own = run.scores[run.scores["method"] == method]
        return digits.decimals(1).or_else("unknown").span(own["last_slope"])

    return (
        f"On synthetic kernels, FSS's gap has a log-log slope of {outcome('adaptive')} with adaptive steps, and "
        f"{outcome('printed')} with the printed constants; the paper has -2 or steeper."
    )


def _scaling(run: Run) -> str:
    if not (race := overall_race(run.scores)):
        return ""
    return (
        f"On synthetic kernels of {race.items:,} items, the largest that both solvers ran, the cone program takes "
        f"{'over ' * race.socp_was_stopped}{digits.ratio(race.ratio)} times as long as FSS; the paper has over 15 "
        "times at 3,000 items."
    )


def _structures(run: Run) -> str:
    scores = run.only(run.first).scores
    ours = (
        accuracy(under_reading(scores, run.params_for(run.first).readings[0]), "robust_error")
        .mean()
        .map(digits.percent)
    )
    paper = run.figures(BenTalTables).mean_accuracy["robust_error"]
    return (
        f"On {run.label(run.first)}, robust accuracy is {ours['robust']} for the robust SVM (the paper: "
        f"{digits.percent(paper.socp)}), {ours['nominal']} for the nominal SVM ({digits.percent(paper.nominal)}) and "
        f"{ours['mean_kernel']} for an ordinary SVM on the mean kernel."
    )
