"""Where the workflow, the default config and the embedded data are."""

from pathlib import Path


def project_root() -> Path:
    """The folder of the Snakefile: inside the package for a wheel, the checkout for an editable install."""
    package = Path(__file__).resolve().parent
    packaged = package / "_project"
    return packaged if packaged.is_dir() else package.parents[1]
