"""The `signfit` command: the packaged workflow, run in the current folder."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from signfit import __version__
from signfit.errors import InputError
from signfit.project import project_root

CONFIG = Path("config.yaml")
_RUN_HELP = f"""Run the workflow in the current folder, with its {CONFIG} if there is one.
Every argument goes to Snakemake; without --cores, all cores are used.

  signfit run                            every experiment in {CONFIG}
  signfit run demo                       the experiments on embedded data
  signfit run results/NAME/index.html    one experiment
  signfit run --dry-run                  check the config and list the jobs
  signfit run --profile slurm            on a Slurm cluster

`snakemake --help` lists the other arguments."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="signfit", description="Learning with sign constraints and from similarities."
    )
    parser.add_argument("--version", action="version", version=f"signfit {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("init", help=f"write a commented {CONFIG} into the current folder")
    commands.add_parser(
        "run",
        help="run the workflow here; takes Snakemake's arguments",
        usage="signfit run [TARGET ...] [Snakemake's options]",
        description=_RUN_HELP,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    known, rest = parser.parse_known_args(arguments)
    try:
        if known.command == "run":
            os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(rest)])
        elif rest:
            parser.error(f"unrecognized arguments: {' '.join(rest)}")
        else:
            init()
    except InputError as error:
        sys.exit(str(error))


def init() -> None:
    if CONFIG.exists():
        raise InputError(f"{CONFIG.absolute()} exists, and is left as it is.")
    CONFIG.write_bytes((project_root() / "config" / "template.yaml").read_bytes())
    print(f"Wrote {CONFIG}. Describe your data in it, then: signfit run")


def snakemake_arguments(given: Sequence[str]) -> list[str]:
    """The user's arguments, then ours: Snakemake's options take lists, and would swallow a target that came after."""
    from signfit.pipeline.config_files import read_yaml

    arguments = list(given)
    options = {argument.partition("=")[0] for argument in given}
    for position, argument in enumerate(given[:-1]):
        packaged = project_root() / "profiles" / given[position + 1]
        if argument == "--profile" and not Path(given[position + 1]).exists() and packaged.is_dir():
            arguments[position + 1] = str(packaged)
    if CONFIG.exists() and not options & {"--configfile", "--configfiles"}:
        # Snakemake would report a syntax error without its line.
        read_yaml(CONFIG)
        arguments += ["--configfile", str(CONFIG)]
    limits = ("-c", "-j", "--cores", "--jobs", "--profile")
    if not any(option.startswith(limits) for option in options):
        arguments += ["--cores", "all"]
    return [*arguments, "--snakefile", str(project_root() / "Snakefile")]
