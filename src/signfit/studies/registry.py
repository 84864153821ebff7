"""The known studies and papers. A module is imported only when an experiment uses it.

A study is registered by the class of its parameters. If that class is in a module called `parameters`, the modules
`protocol` and `page` lie beside it. Otherwise its own module holds all three.
"""

from importlib import import_module
from pkgutil import resolve_name
from types import ModuleType
from typing import Literal

from signfit.studies.parameters import Parameters

STUDIES = {
    "table_model": "shapes.table_model.parameters:TableModelParameters",
    "small_sample": "linear.small_sample.parameters:SmallSampleParameters",
    "multiclass": "linear.multiclass.parameters:MulticlassParameters",
    "convergence": "linear.convergence.parameters:ConvergenceParameters",
    "epoch_time": "linear.epoch_time.parameters:EpochTimeParameters",
    "solver_comparison": "linear.solver_comparison.parameters:SolverComparisonParameters",
    "sdca_rates": "linear.sdca_rates.parameters:SdcaRatesParameters",
    "when_signs_help": "linear.when_signs_help.parameters:WhenSignsHelpParameters",
    "pairwise": "pairwise.svm_pairwise.parameters:PairwiseParameters",
    "pairwise_sensitivity": "pairwise.sensitivity.parameters:PairwiseSensitivityParameters",
    "similarity_model": "similarity.parameters:SimilarityParameters",
    "potential_comparison": "potential.comparison.parameters:PotentialComparisonParameters",
    "potential_scaling": "potential.scaling.parameters:PotentialScalingParameters",
    "smo_variants": "potential.smo_variants.parameters:SmoVariantsParameters",
    "robust_convergence": "robust.convergence.parameters:RobustConvergenceParameters",
    "robust_kappa": "robust.kappa.parameters:KappaParameters",
    "robust_methods": "robust.methods.parameters:RobustMethodsParameters",
    "robust_scaling": "robust.scaling.parameters:RobustScalingParameters",
    "robust_structures": "robust.structures.parameters:StructuresParameters",
}

# The module that judges the claims in config/published/PAPER.yaml.
PAPERS = {
    "bental2012": "robust.bental2012",
    "kato2017": "linear.kato2017",
    "knebel2008": "potential.knebel2008",
    "nakajima2023": "linear.nakajima2023",
    "tajima2021": "linear.tajima2021",
}


def module_name(study: str, part: Literal["protocol", "page"]) -> str:
    """The name, below `signfit`, of the module that holds this part of a study."""
    module = "studies." + STUDIES[study].partition(":")[0]
    package, _, name = module.rpartition(".")
    return f"{package}.{part}" if name == "parameters" else module


def verdicts_module_name(paper: str) -> str:
    return f"studies.{PAPERS[paper]}"


def parameters_of(study: str) -> type[Parameters]:
    return resolve_name(f"signfit.studies.{STUDIES[study]}")


def protocol_of(study: str) -> ModuleType:
    """Defines `run`, and `precompute` or `finalise` if the parameters ask for them."""
    return import_module(f"signfit.{module_name(study, 'protocol')}")


def page_of(study: str) -> ModuleType:
    """Defines `build`."""
    return import_module(f"signfit.{module_name(study, 'page')}")


def verdicts_of(paper: str) -> ModuleType:
    """Defines `judge` and `finding`, and may define `judge_together` and `explain`."""
    return import_module(f"signfit.{verdicts_module_name(paper)}")
