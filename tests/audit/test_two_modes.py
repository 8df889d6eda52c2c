"""The audit never confirms a row of the tables that strict checking refutes."""

import random

from kenzan.core.verdict import Verdict
from pages import rows

DECLARED = 30


def test_the_audit_confirms_no_refuted_row(checker, tmp_path):
    """Those with givens are checked as strict pages are, so all that have none are tried, and a sample of the rest."""
    false = [row for row in rows() if row.expected == "refuted"]
    declared = [row for row in false if "given:" in row.text]
    chosen = [row for row in false if row not in declared] + random.Random(0).sample(declared, DECLARED)
    for row in chosen:
        (tmp_path / f"{row.name}.md").write_text(row.text.replace("---\ncite:\n  定理: 教科書\n---\n", ""), "utf-8")
    reports = checker.audit(sorted(tmp_path.iterdir()))
    passing = {Verdict.PROVED, Verdict.NUMERIC}
    confirmed = [each for each in reports if each.findings and all(f.outcome.verdict in passing for f in each.findings)]
    assert len(chosen) > 2 * DECLARED
    # What is false in such a row can only be a hint or a label, on which the audit gives no verdict.
    for audited, strict in zip(confirmed, checker.check([each.path for each in confirmed]), strict=True):
        refuted = {each.offset for each in strict.findings if each.outcome.verdict == Verdict.REFUTED}
        assert refuted and refuted.isdisjoint(each.offset for each in audited.findings), audited.path.stem
