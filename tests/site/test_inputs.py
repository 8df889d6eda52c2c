"""However the author's code reads, a change to what it read has it run again."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from kenzan.checking.documents import Documents
from kenzan.checking.progress import Status
from kenzan.checking.project import Project
from kenzan.checking.store import Store
from kenzan.site.run.runs import Runner

SCRIPT = """
import glob, json, os, pathlib, sqlite3, subprocess, tempfile, time
from kenzan.site.run.recorder import RECORDER
from kenzan.site.run.runs import serve

def work(task):
    RECORDER.start()
    exec(task["code"])
    return {"errors": [], "process": os.getpid(), "reads": json.loads(RECORDER.finish())}

serve(work)
"""


def run(root, code, seconds=60):
    project = Project(root, root / "docs", root / "figures")
    (script := root.parent / "script.py").write_text(SCRIPT)
    runner = Runner(project, Documents(project=project), Store(project.cache), seconds, Status("en", shown=False))
    return runner.run(script, {"file": "figure.py", "code": code})


@pytest.fixture
def root(tmp_path):
    (tmp_path / "site/data").mkdir(parents=True)
    (tmp_path / "outside.txt").write_text("1")
    with closing(sqlite3.connect(tmp_path / "site/data/a.db")) as database:
        database.execute("create table t (x)")
    return tmp_path / "site"


@pytest.mark.parametrize(
    ("code", "changed"),
    [
        ("glob.glob('data/*.csv')", "data/new.csv"),
        ("open('../outside.txt').read()", "../outside.txt"),
        ("pathlib.Path('data/extra.csv').exists()", "data/extra.csv"),
        ("sqlite3.connect('file:data/a.db?mode=ro', uri=True)", "data/a.db"),
        ("os.environ.get('KENZAN_TEST_SIZE')", None),
    ],
)
def test_a_run_is_kept_until_what_it_read_changes(root, monkeypatch, code, changed):
    first = run(root, code)["process"]
    (root / "unread.txt").write_text("1")
    assert run(root, code)["process"] == first
    if changed:
        (root / changed).write_text("2")
    else:
        monkeypatch.setenv("KENZAN_TEST_SIZE", "2")
    assert run(root, code)["process"] != first


@pytest.mark.parametrize("code", ["os.system('true')", "subprocess.run('true')", "import zmq"])
def test_what_cannot_be_seen_always_runs_again(root, code):
    assert run(root, code)["process"] != run(root, code)["process"]


def test_a_runs_own_temporary_files_do_not_count(root):
    code = "with tempfile.TemporaryDirectory() as d: p = pathlib.Path(d, 'a'); p.write_text('1'); p.read_text()"
    assert run(root, code)["process"] == run(root, code)["process"]


def test_a_killed_build_leaves_no_process(root):
    code = "child = subprocess.Popen(['sleep', '60']); pathlib.Path('pid').write_text(f'{child.pid}.'); child.wait()"
    program = f"import pathlib, runpy; runpy.run_path({__file__!r})['run'](pathlib.Path.cwd(), {code!r})"
    with subprocess.Popen([sys.executable, "-c", program], cwd=root) as build:
        while not ((root / "pid").exists() and (root / "pid").read_text().endswith(".")):
            assert build.poll() is None
            time.sleep(0.05)
        family = psutil.Process(build.pid).children(recursive=True)
        build.kill()
    _, left = psutil.wait_procs(family, timeout=5)
    assert len(family) == 2
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
