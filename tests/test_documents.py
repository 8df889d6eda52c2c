"""Pages from memory, their modes, and what stops only one of them."""

from pathlib import Path

import pytest

from kenzan.check import Checker, from_text
from kenzan.checking import documents
from kenzan.core.settings import Mode, Settings
from kenzan.core.verdict import Verdict
from kenzan.meaning import library
from pages import page


def test_pages_from_memory_use_each_other(checker):
    base = from_text(Path("nowhere/base.md"), page("c := 2a"))
    user = from_text(Path("nowhere/user.md"), page("c = a + a", front="uses: [base.md]\n"))
    report = checker.check([base, user])[1]
    assert (report.path, report.findings[0].outcome.verdict) == (user.path, Verdict.PROVED)


@pytest.mark.parametrize(
    ("site", "front", "mode"),
    [
        (Mode.AUDIT, "title: t\n", Mode.AUDIT),
        (Mode.NONE, "given: |\n  a > 0\n", Mode.STRICT),
        (Mode.STRICT, "given: |\n  a > 0\ncheck: audit\n", Mode.AUDIT),
        (Mode.NONE, "givens: |\n  a > 0\n", Mode.STRICT),
        (Mode.NONE, "title: [broken\n", Mode.NONE),
    ],
)
def test_the_mode_of_a_page(site, front, mode):
    assert from_text(Path("page.md"), page(front=front), Settings(site)).mode == mode


def test_a_line_that_a_hook_adds_is_blamed_on_its_directive():
    source = from_text(Path("page.md"), "---\ntitle: t\n---\n# T\n\n{{ rows }}\n\nlast\n")
    changed = documents.with_body(source, "# T\n\n$$\na = b\n$$\n\nlast\n")
    assert [changed.locate(changed.text.index(word))[0] for word in ("a = b", "last")] == [6, 8]


def test_a_long_chain_of_uses_is_no_cycle(checker):
    pages = [from_text(Path(f"{n}.md"), page(front=f"uses: [{n - 1}.md]\n") if n else "") for n in range(120)]
    known = documents.Documents(pages)
    assert checker.check([pages[-1].path], documents=known)[0].findings == ()


def test_a_number_within_the_limit_is_no_internal_error(check):
    assert not check(page(r"\frac{2001!}{2000!} + 10^{5000} = 2001 + 10^{5000}"))[0].outcome.aborted


def test_a_bug_stops_only_its_page_in_any_mode(checker, monkeypatch):
    def read_page(read, real=library.read_page):
        if "boom" in read.source.text:
            raise KeyError("boom")
        real(read)

    monkeypatch.setattr(library, "read_page", read_page)
    texts = [page("1 + 1 = 2"), "boom", page(given=["a > 0"], front="check: audit\n") + "boom"]
    fine, *broken = checker.check(from_text(Path(f"bug{n}.md"), text) for n, text in enumerate(texts))
    assert [finding.outcome.verdict for finding in fine.findings] == [Verdict.PROVED]
    assert [report.failures[0].outcome.message.code for report in broken] == ["workers.internal-error"] * 2


def test_a_worker_that_cannot_start_is_named_and_fails_the_audit(tmp_path, monkeypatch):
    (tmp_path / "flint.py").write_text("raise ImportError('half installed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Checker(None) as checker:
        (report,) = checker.audit([from_text(Path("page.md"), page("(a + 1)^2 = a^2 + 2a + 1"))])
    (failure,) = report.failures
    assert failure.outcome.message.code == "workers.cannot-start"
    assert "half installed" in failure.outcome.detail
