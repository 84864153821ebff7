import logging
from types import SimpleNamespace

import pytest
from snakemake_interface_logger_plugins.common import LogEvent

from signfit.errors import near_match
from signfit.pipeline import terminal
from signfit.pipeline.job import BRIEF


@pytest.fixture
def log(monkeypatch):
    """Stands for Snakemake's logger."""
    monkeypatch.setenv(BRIEF, "1")
    monkeypatch.setattr(terminal, "logger", logging.Logger("snakemake"))
    terminal.logger.addHandler(logging.StreamHandler())
    return terminal.logger


def start_job(log, file):
    workflow = SimpleNamespace(output_settings=SimpleNamespace(dryrun=False), dag=SimpleNamespace(needrun_jobs=list))
    watcher = terminal.RunWatcher(workflow)
    job = {"jobid": 1, "rule_name": "align", "wildcards": {"dataset": "d"}, "log": [str(file)]}
    log.info("", extra={"event": LogEvent.WORKFLOW_STARTED})
    log.info("", extra={"event": LogEvent.JOB_INFO, **job})
    return watcher, lambda: log.error("Error in rule align", extra={"event": LogEvent.JOB_ERROR, **job})


def test_a_crash_shows_the_end_of_its_log(capsys, log, tmp_path):
    (tmp_path / "log").write_text("Started align d\ndouble free or corruption\n")
    watcher, fail = start_job(log, tmp_path / "log")
    fail()
    assert "or time.\ndouble free or corruption" in capsys.readouterr().err
    assert [key.label for key in watcher.failures] == ["align d"]


def test_a_job_that_the_user_stops_has_not_failed(capsys, log, tmp_path):
    watcher, fail = start_job(log, tmp_path / "log")
    log.info("Terminating processes on user request, this might take some time.")
    fail()
    assert capsys.readouterr().err == "Interrupted. Stopping the jobs.\n"
    assert not watcher.failures


def test_a_name_without_its_year_suggests_the_paper():
    assert near_match("Tajima", ["tajima_gap", "tajima2021"]) == " Did you mean 'tajima2021'?"
