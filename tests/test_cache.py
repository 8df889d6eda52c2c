"""The cache and the workers change how long a check takes, and nothing else."""

import os
import signal
import threading

import pytest

from kenzan.check import Checker
from kenzan.checking import cache
from kenzan.checking import pool as workers
from kenzan.checking.store import Store
from kenzan.core.verdict import Verdict
from pages import page

DISPLAYS = [
    r"\sqrt{a^2} = a",
    "c = 2a",
    r"\Gamma(1/4) \Gamma(3/4) = \sqrt{2} \pi",
    "(a+1)^2 = a^2 + 1",
    r"\frac{x}{x} = 1",
]
PAGE = page(*DISPLAYS, given=["a > 0"], front="uses: [base.md]\n")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "base.md").write_text(page("c := 2a"), encoding="utf-8")
    (tmp_path / "page.md").write_text(PAGE, encoding="utf-8")
    return tmp_path


def run(folder, cached=True):
    """The report, and how many questions went to the workers."""
    with Checker(folder / "cache" if cached else None) as checker:
        (report,) = checker.check([folder / "page.md"])
        return report, checker.judge.total


def verdicts(report):
    return [finding.outcome.verdict for finding in report.findings]


def test_the_report_is_the_same_cold_warm_uncached_and_on_one_core(folder, monkeypatch):
    (cold, asked), (warm, asked_again) = run(folder), run(folder)
    assert verdicts(cold) == ["proved", "proved", "numeric", "refuted", "unknown"]
    assert asked > 0 == asked_again
    monkeypatch.setattr(workers, "MOST_WORKERS", 1)
    assert cold == warm == run(folder, cached=False)[0]


def test_an_edit_redoes_only_what_depends_on_it(folder):
    run(folder)
    (folder / "page.md").write_text(PAGE.replace("c = 2a", "c = a + a") + "\n文を足す。\n", encoding="utf-8")
    assert run(folder)[1] == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "step"), [("page.md", "a > 0", "a < 0", 0), ("base.md", "c := 2a", "c := 3a", 1)]
)
def test_a_changed_given_or_used_page_drops_the_verdict(folder, name, old, new, step):
    assert verdicts(run(folder)[0])[step] == Verdict.PROVED
    (folder / name).write_text((folder / name).read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    assert verdicts(run(folder)[0])[step] == Verdict.REFUTED


def test_a_changed_checker_drops_every_verdict(folder, monkeypatch):
    _, asked = run(folder)
    monkeypatch.setattr(cache, "toolchain", lambda *libraries: "another")
    assert run(folder)[1] == asked


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: data.replace(b"refuted", b"proved")]
)
def test_a_damaged_cache_is_rebuilt(folder, damage):
    before, _ = run(folder)
    for entry in (folder / "cache" / "checks").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert run(folder)[0] == before
    assert run(folder) == (before, 0)


def test_an_entry_cannot_have_a_function_called(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    Store(tmp_path).put("key", Call())
    assert Store(tmp_path).get("key") is None
    assert not (tmp_path / "made").exists()


def test_a_killed_worker_is_reported_and_never_cached(tmp_path):
    (tmp_path / "page.md").write_text(page("a + a = 2a"), encoding="utf-8")
    with Checker(tmp_path / "cache") as checker:

        def kill_it():
            while not checker.judge.workers.running:
                threading.Event().wait(0.001)
            for worker in list(checker.judge.workers.running.values()):
                os.kill(worker.process.pid, signal.SIGPROF)

        threading.Thread(target=kill_it, daemon=True).start()
        (finding,) = checker.check([tmp_path / "page.md"])[0].findings
    assert finding.outcome.verdict == Verdict.UNKNOWN
    assert finding.outcome.message.code == "workers.out-of-time"
    assert verdicts(run(tmp_path)[0]) == [Verdict.PROVED]
