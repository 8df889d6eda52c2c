"""The reader's blind spots. Prover and refuter see the same tree, so only comparing readings can find a misreading."""

import random
import re
from pathlib import Path

import pytest

from kenzan.meaning.page import Page, read_page
from kenzan.syntax.source import from_text
from pages import rows

PASSING = [row.text for row in rows() if row.expected in ("proved", "passes", "numeric")]
RESPELLINGS = {
    "bar": (r"\\mid\b", "|"),
    "underset": (r"\\(max|min|sup|inf|lim|sum|prod)_(\{[^{}]*\}|\w)", r"\\underset{\2}{\\\1}"),
    "limits": (r"\\(sum|prod|int)_", r"\\\1\\limits_"),
    "text": (r"\\mathrm\{([A-Za-z]+)\}", r"\\text{\1}"),
    "operatorname": (r"\\mathrm\{([A-Za-z]{2,})\}", r"\\operatorname{\1}"),
    "rm": (r"\\mathrm\{([A-Za-z]+)\}", r"{\\rm \1}"),
    "bare-function": (r"(?<![a-zA-Z])\\(exp|log|ln|sin|cos)(?=\()", r" \1"),
    "ln": (r"\\log\b", r"\\ln"),
    "bold": (r"\\mathbf\b", r"\\bm"),
    "fraction": (r"\\frac\b", r"\\dfrac"),
    "over": (r"\\frac\{(\w+)\}\{(\w+)\}", r"{\1 \\over \2}"),
    "sizes": (r"\\(left|right)(?=[()\[\]])", r"\\Big"),
    "no-sizes": (r"\\(left|right)(?=[()\[\]])", ""),
    "norm": (r"\\\|([^|]+)\\\|(?![^$]*\\\|)", r"||\1||"),
    "leq": (r"\\(l|g)e\b", r"\\\1eqq"),
    "transpose": (r"\^\\top", r"^{\\mathsf{T}}"),
    "dots": (r"\\dots", r"\\ldots"),
    "braced-script": (r"([_^])(\w)", r"\1{\2}"),
    "two-indices": (r"(?<!delta)_\{([ijkn])([ijkn])\}(?!\))", r"_{\1,\2}"),
    "arrow": (r"\\implies", r"\\Rightarrow"),
    "condition": (r"\\quad \(([a-z] [<>] 0)\)\n", r"\\quad \\text{if $\1$}\n"),
    "aligned": (r"\$\$\n([^&\n]+?) = ([^&\n]+)\n\$\$", r"$$\n\\begin{aligned} \1 &= \2 \\end{aligned}\n$$"),
    "equation": (r"\$\$\n([^&\n]+)\n\$\$", r"\\begin{equation*}\n\1\n\\end{equation*}"),
    "brackets": (r"\$\$\n([^\n]+)\n\$\$", r"\\[ \1 \\]"),
    "full-stop": (r"(?<=[\w})])\n\$\$\n(?=\n|\Z)", r" \\,.\n$$\n"),
}
# What is shown but claims nothing: reasons, remarks, numbers, labels and the layout.
SILENT = re.compile(
    r"\\because.*|%.*|\[\d+pt\]|[-+] \\\w+\{const|\\det(?= \\frac\{\\partial ?\()"
    r"|\\(?:text|tag|label|begin|end|color|textcolor|overset|stackrel)\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|(?<=\})_\{[^{}]*\}(?=.*\\boxed)|\\(?:cdots|q?quad) \([A-Z\d.]+\)|\(\d\) \\quad|\{array\}\{\w+\}"
)
VISIBLE = re.compile(r"\\[a-zA-Z]+|\\.|[a-zA-Z0-9+\-<>!']")
OTHER = {"+": "-", "-": "+", "<": ">", ">": "<", r"\le": r"\ge", r"\ge": r"\le", r"\sum": r"\prod", r"\max": r"\min"}
LETTERS = {r"\alpha", r"\beta", r"\mu", r"\sigma", r"\lambda", r"\theta", r"\tau", r"\phi", r"\pi", r"\nu"}
DELETED = {"!", "'", r"\log", r"\ln", r"\exp", r"\det", r"\top", r"\nabla", r"\sqrt", r"\hat", r"\bar", r"\mid"}


def reading(text):
    """All that the judge would get from a page; None if a row is refused."""
    page = Page(from_text(Path("page.md"), text))
    read_page(page)
    if any(step.fault or not (step.problem or step.defines or step.assumption or step.restates) for step in page.steps):
        return None
    problems = [
        step.problem and (step.problem.claim, step.problem.givens, step.problem.declarations) for step in page.steps
    ]
    supposed = [given.statement for step in page.steps if step.assumption for given in step.assumption.givens]
    definitions = {name: (each.parameters, each.body) for name, each in page.scope.definitions.items()}
    return problems, supposed, definitions, [given.statement for given in page.scope.givens]


def mutants(text):
    """The page with one visible token of a display changed or deleted."""
    start = text.index("$$")
    blanked = SILENT.sub(lambda match: " " * len(match[0]), text)
    for match in VISIBLE.finditer(blanked, start):
        token = match[0]
        if token in OTHER:
            other = OTHER[token]
        elif token.isdigit():
            other = "7" if token != "7" else "3"
        elif token.isalpha() or token in LETTERS:
            other = r"\zeta "
        elif token in DELETED:
            other = " "
        else:
            continue
        yield text[: match.start()] + other + text[match.end() :]


def sample(items, count):
    """Each item has its own seeded rank, so a new row in a table hardly changes which others are chosen."""
    return sorted(items, key=lambda item: random.Random(item).random())[:count]


@pytest.mark.parametrize("spelling", RESPELLINGS)
def test_a_row_reads_the_same_in_another_spelling(spelling):
    pattern, replacement = RESPELLINGS[spelling]
    texts = sample([text for text in PASSING if re.search(pattern, text)], 12)
    assert texts
    assert [text for text in texts if reading(re.sub(pattern, replacement, text)) != reading(text)] == []


def test_no_visible_token_is_ignored():
    ignored = []
    for text in sample(PASSING, 150):
        if original := reading(text):
            ignored += [mutant for mutant in sample(mutants(text), 5) if reading(mutant) == original]
    assert ignored == []
