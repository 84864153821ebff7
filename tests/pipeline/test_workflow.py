"""Snakemake from end to end. Every address is on a loopback server of the test's own."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import yaml

from signfit.pipeline.config import load_config
from signfit.project import project_root

NAME = "é <5%_ x"
SMALL = {"study": "pairwise", "splits": 2, "lambda_times_n": 1, "final_model": False}


class Project:
    def __init__(self, folder):
        self.folder = folder
        ids = [f"p{index}" for index in range(24)]
        points = np.random.default_rng(0).normal(size=(24, 3)) + np.arange(24)[:, None] % 2
        self.matrix = pd.DataFrame(points @ points.T, ids, ids).to_csv(index_label="id")
        pd.DataFrame({"id": ids, "=task": np.arange(24) % 2}).to_csv(folder / "labels.csv", index=False)
        (folder / "matrix.csv").write_text(self.matrix)
        self.config = {
            "papers": False,
            "datasets": {NAME: {"format": "similarity", "path": "matrix.csv", "labels": "labels.csv"}},
            "experiments": {NAME: {**SMALL, "dataset": NAME}},
        }

    def start(self, *arguments, offline=True):
        (self.folder / "config.yaml").write_text(yaml.safe_dump(self.config))
        environment = {key: value for key, value in os.environ.items() if not key.startswith("SIGNFIT_")}
        environment |= {"SIGNFIT_OFFLINE": str(int(offline)), "no_proxy": "127.0.0.1"}
        command = [sys.executable, "-c", "from signfit.cli import main; main()", "run", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=environment, start_new_session=True, **pipes)

    def run(self, *arguments, fails=False, **options):
        process = self.start(*arguments, **options)
        output = process.communicate(timeout=600)[0]
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def plan(self, *targets):
        """The number of jobs of each rule."""
        counts = dict(re.findall(r"^(\w+) +(\d+)$", self.run(*targets, "--dry-run"), re.MULTILINE))
        return {rule: int(count) for rule, count in counts.items() if rule not in ("all", "total")}

    def scores(self):
        return pd.read_csv(self.folder / "results" / NAME / "scores.csv")

    def read(self, path):
        return (self.folder / path).read_text()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def server(tmp_path_factory):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            self.server.requests.append(self.path)

    folder = tmp_path_factory.mktemp("served")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as running:
        running.requests, running.folder, running.url = [], folder, f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield running
        running.shutdown()


def test_a_killed_run_resumes_and_only_what_changed_reruns(project):
    process = project.start("--cores", "1")
    deadline = time.monotonic() + 300
    while not list(project.folder.glob("logs/study/*/*/*.log")) and time.monotonic() < deadline:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert not (project.folder / "results/index.html").exists()

    listing = project.run("--cores", "2", "--snakemake-output")
    assert "rule fit_pairwise" in listing
    assert "rule prepare" not in listing
    scores = pd.read_csv(project.folder / "results" / NAME / "scores.csv")
    assert scores[["dataset", "task"]].drop_duplicates().to_numpy().tolist() == [[NAME, "'=task"]]
    assert len(scores) == 4
    assert 'href="%C3%A9%20%3C5%25_%20x/index.html">é &lt;5%_ x' in project.read("results/index.html")
    assert set(json.loads(project.read(f"results/{NAME}/provenance.json"))["input_sha256"][NAME]) >= {"matrix.csv"}
    assert "Nothing to be done" in project.run()
    project.run("--report", "report.html")
    assert "Bold: the best" in project.read("report.html")

    project.config["datasets"][NAME]["description"] = "A new caption"
    project.config["experiments"]["added"] = {**SMALL, "dataset": NAME}
    planned = project.run("--dry-run")
    assert "experiment=added, dataset" in planned
    assert f"experiment={NAME}, dataset" not in planned
    (project.folder / "matrix.csv").write_text(project.matrix + "\n")
    assert f"experiment={NAME}, dataset" in project.run("--dry-run")


def test_unreachable_data_is_listed_and_tried_again(project, server):
    url = f"{server.url}/matrix.csv"
    project.config["datasets"]["remote"] = {"format": "similarity", "url": url, "labels": "labels.csv"}
    project.config["experiments"]["far"] = {**SMALL, "dataset": "remote"}
    project.run("--dry-run", offline=False)
    assert not server.requests

    ending = project.run(offline=False).split("Some data could not be fetched or read")[1]
    for text in (ending, project.read("results/index.html")):
        assert url in text
        assert "data/downloads/remote/matrix.csv" in text
    assert (project.folder / "results" / NAME / "scores.csv").exists()

    server.requests.clear()
    (server.folder / "matrix.csv").write_text(project.matrix)
    idle = project.run(offline=True)
    assert "Nothing to be done" in idle
    assert "not run: far on remote" in idle
    assert not server.requests

    assert "not run" not in project.run(offline=False)
    near, far = (pd.read_csv(project.folder / "results" / name / "scores.csv") for name in (NAME, "far"))
    assert near["roc_auc"].tolist() == far["roc_auc"].tolist()
    assert "Nothing to be done" in project.run(offline=False)


def test_strict_mode_a_wrong_hash_and_a_file_that_appears(project, server):
    remote = {"format": "similarity", "url": f"{server.url}/matrix.csv", "labels": "labels.csv"}
    project.config |= {"datasets": {"remote": remote}, "experiments": {"far": {**SMALL, "dataset": "remote"}}}
    assert "could not be fetched" in project.run("--config", "strict=true", fails=True)
    project.run("results/far/index.html")
    assert "Not run on remote" in project.read("results/far/index.html")

    (project.folder / "mirror/remote").mkdir(parents=True)
    (project.folder / "mirror/remote/matrix.csv").write_text(project.matrix)
    project.config["mirror"] = "mirror"
    assert project.plan() == {"fetch": 1, "check_download": 1, "prepare": 1, "fit_pairwise": 1, "page": 1, "index": 1}

    del project.config["mirror"]
    (server.folder / "matrix.csv").write_text(project.matrix)
    remote["sha256"] = "0" * 64
    assert "0" * 64 in project.run(offline=False)


def test_a_download_that_cannot_be_read_costs_only_its_own_results(project, server):
    (server.folder / "matrix.csv").write_text(project.matrix.replace("\np3,", "\np3,*", 1))
    remote = {"format": "similarity", "url": f"{server.url}/matrix.csv", "labels": "labels.csv"}
    project.config["datasets"]["remote"] = remote
    project.config["experiments"][NAME]["dataset"] = ["remote", NAME]
    output = project.run(offline=False)
    for text in (output, project.read("results/index.html"), project.read(f"results/{NAME}/index.html")):
        assert "could not be read" in text
        assert "line 5" in text
        assert "Mend datasets.remote" in text
    assert project.scores()["dataset"].unique().tolist() == [NAME]
    assert not (project.folder / "data/downloads/remote/matrix.csv").exists()

    (project.folder / "data/downloads/remote/matrix.csv").write_text(project.matrix)
    assert "not run" not in project.run()
    assert project.scores()["dataset"].unique().tolist() == ["remote", NAME]
    assert "Not run" not in project.read("results/index.html")


def test_any_order_of_targets_plans_exactly_the_missing_work(project, server):
    (server.folder / "matrix.csv").write_text(project.matrix)
    remote = {"format": "similarity", "url": f"{server.url}/matrix.csv", "labels": "labels.csv"}
    project.config["datasets"]["remote"] = remote
    project.config["experiments"]["far"] = {**SMALL, "dataset": "remote"}
    lines = project.run(NAME).splitlines()
    assert len(lines) < 30
    assert lines[-3].startswith(f"{NAME}: ")
    assert lines[-1] == "Open results/index.html"

    far = {"fetch": 1, "check_download": 1, "prepare": 1, "fit_pairwise": 1, "page": 1}
    assert project.plan() == project.plan("results/index.html") == far | {"index": 1}
    project.run("results/far/index.html", offline=False)
    assert project.read("results/index.html").count('class="card"') == 2

    (project.folder / "results/far/parts/remote/0.json").unlink()
    next((project.folder / "results" / NAME).glob("*.png")).unlink()
    assert project.plan() == {"fit_pairwise": 1, "page": 2, "index": 1}

    # What one config made stays on the front page under another.
    del project.config["experiments"]["far"]
    project.run()
    assert "does not have this experiment" in project.read("results/index.html")


def test_a_damaged_summary_costs_one_page_and_deleted_data_cost_nothing(project, server):
    (server.folder / "matrix.csv").write_text(project.matrix)
    project.config["datasets"][NAME] = {
        "format": "similarity",
        "url": f"{server.url}/matrix.csv",
        "labels": "labels.csv",
    }
    project.run(offline=False)
    (project.folder / "results" / NAME / "summary.json").write_text('{"format_version": 1, "name"')
    (project.folder / "results" / NAME / ".written.json").write_text("")
    shutil.copytree(project.folder / "results" / NAME, project.folder / "results/copy")
    assert "Running 3 jobs" in project.run()
    assert project.read("results/index.html").count("Run the experiment to renew it") == 1

    shutil.rmtree(project.folder / "data")
    assert "Nothing to be done" in project.run()


def test_a_failed_job_shows_its_error_once_and_leaves_a_front_page(project):
    (project.folder / "matrix.csv").write_text(project.matrix.replace("\np3,", "\np3,*", 1))
    output = project.run(fails=True)
    assert output.count("line 5") == 1
    assert f"Not finished: {NAME}" in output
    assert "line 5" in project.read("results/index.html")
    assert "line 5" in project.read(f"logs/prepare/{NAME}.log")


def test_the_front_page_goes_to_the_folder_that_snakemake_was_given(project):
    elsewhere = project.folder / "elsewhere"
    elsewhere.mkdir()
    (project.folder / "config.yaml").write_text("experiments: {mine: {study: epoch_time, features: 5, rows: 10}}")
    command = [sys.executable, "-m", "snakemake", "mine", "--cores", "1", "--snakefile", project_root() / "Snakefile"]
    subprocess.run([*command, "--configfile", "config.yaml", "--directory", elsewhere], cwd=project.folder, check=True)
    assert "mine/index.html" in (elsewhere / "results/index.html").read_text()
    assert not (project.folder / "results").exists()


def test_rules_are_named_for_their_work_and_take_the_options_of_their_kind(project):
    project.config = {"papers": True}
    options = ["--set-resources", "study:mem_mb=16001", "study:runtime=241", "fit_pairwise:mem_mb=16002"]
    listing = project.run("tajima2021", "--dry-run", *options)
    jobs = dict(re.findall(r"^rule (\w+):\n((?: .*\n)+)", listing, re.MULTILINE))
    studies = {"trace_frank_wolfe", "fit_pairwise", "vary_pairwise"}
    assert {"fetch", "prepare", "align", *studies, "page", "tajima2021"} == set(jobs)
    assert all(value in jobs["trace_frank_wolfe"] for value in ("mem_mb=16001", "runtime=241"))
    assert all(value in jobs["fit_pairwise"] for value in ("mem_mb=16002", "runtime=241"))
    assert "kato_pairwise" not in listing
    assert set(project.plan("demo_convergence", "--omit-from", "study")) == {"prepare"}
    assert "Did you mean 'tajima2021'?" in project.run("tajima2012", fails=True)


def test_without_any_download_the_default_target_still_ends_well(project, server):
    """The built-in config, with every address turned to a server that has nothing."""
    config = load_config()
    entries = {name: spec.as_json() for name, spec in config.datasets.items()}
    datasets = json.loads(json.dumps(entries).replace("https://", f"{server.url}/"))
    changed = {name: spec for name, spec in datasets.items() if spec != entries[name]}
    assert "http://" not in json.dumps(changed).replace(server.url, "")
    off = set(config.experiments) - {"tajima_pairwise", "kato_pairwise", "bental_scop"}
    project.config = {"datasets": changed, "experiments": dict.fromkeys(off, False)}
    assert "not run: tajima_pairwise, kato_pairwise on yeast_funcat" in project.run(offline=False)
    claims = pd.read_csv(project.folder / "results/claims.csv")
    assert list(claims) == [
        "paper",
        "item",
        "claim",
        "published",
        "measured",
        "verdict",
        "note",
        "case",
        "cause",
        "evidence",
    ]
    assert set(claims["verdict"]) == {"not run"}
    assert claims["paper"].nunique() == len(list((project_root() / "config/published").glob("*.yaml")))


def test_mistakes_stop_the_run_before_any_job(project):
    project.config["experiments"][NAME]["split"] = 3
    assert "Did you mean 'splits'?" in project.run(fails=True)
    assert not (project.folder / "logs").exists()
