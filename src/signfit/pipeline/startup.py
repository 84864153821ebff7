"""What the Snakefile does before its rules."""

import atexit
import fcntl
import os
import sys
from pathlib import Path
from typing import Any

from signfit.errors import InputError
from signfit.pipeline.config import load_config
from signfit.pipeline.ending import end_run
from signfit.pipeline.plan import Plan
from signfit.pipeline.rule_kinds import accept_rule_kinds
from signfit.pipeline.terminal import RunWatcher


def make_plan(workflow: Any) -> Plan:
    """Exit with one message, and no traceback, if the config is wrong."""
    settings, in_charge = workflow.config_settings, workflow.is_main_process
    try:
        config = load_config(settings.configfiles, dict(settings.config), check_files=in_charge)
        plan = Plan(config, in_charge)
    except InputError as error:
        sys.exit(str(error))
    # Jobs read these from `snakemake.config`: as rule parameters, a change in them would rerun everything.
    workflow.config.update(mirror=config.mirror, offline=config.offline, strict=config.strict)
    accept_rule_kinds(workflow, plan)
    if in_charge:
        plan.update_markers()
        # Unlike `onsuccess`, this also runs when there is nothing to do.
        atexit.register(end_run, plan, RunWatcher(workflow), Path.cwd())
    return plan


def lock_folder() -> None:
    """Keep two runs out of one folder. Unlike Snakemake's lock, this one ends with the process, however that ends."""
    descriptor = os.open(Path(".snakemake") / "signfit.lock", os.O_CREAT | os.O_RDWR, 0o666)
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        atexit.unregister(end_run)
        sys.exit(f"Another run is at work in {Path.cwd()}. Wait for it, or stop it.")
