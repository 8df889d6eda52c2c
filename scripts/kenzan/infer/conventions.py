"""What pages use without writing it out: the standard densities, each a row of a table, and the sample mean."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from kenzan.core.op import Op
from kenzan.core.tree import ONE, Node, bind, substitute, var
from kenzan.infer.lenient import function
from kenzan.infer.notes import read_notes
from kenzan.infer.rules import Rule
from kenzan.meaning.operators import SOME_COUNT
from kenzan.syntax.source import from_text

GAMMA = "Gam Gamma Ga"
# Title, spellings, arguments, density. A name with two rows has two conventions, and either may be meant.
TABLE = [
    ("正規分布", r"\mathcal{N} N", "x, m, S", r"\det(2 \pi S)^{-1/2} \exp(-\frac{1}{2} (x - m)^\top S^{-1} (x - m))"),
    ("ガンマ分布", GAMMA, "x, a, b", r"\frac{b^a}{\Gamma(a)} x^{a-1} \exp(-b x)"),
    ("ガンマ分布（尺度母数）", GAMMA, "x, a, b", r"\frac{b^{-a}}{\Gamma(a)} x^{a-1} \exp(-x / b)"),
    ("ベータ分布", "Beta Bet Be", "x, a, b", r"\frac{x^{a-1} \cdot (1 - x)^{b-1}}{B(a, b)}"),
    ("指数分布", "Exp", "x, a", r"a \exp(-a x)"),
    ("ベルヌーイ分布", "Bern Ber Bernoulli", "x, p", r"p^x \cdot (1 - p)^{1-x}"),
    ("二項分布", "Bin Binomial", "x, n, p", r"\binom{n}{x} p^x \cdot (1 - p)^{n-x}"),
    ("ポアソン分布", "Poi Poiss Pois Po Poisson", "x, a", r"\frac{a^x}{x!} \exp(-a)"),
    (
        "行列正規分布",
        r"\mathcal{MN}",
        "X, M, U, V",
        r"|2 \pi U|^{-\frac{\mathrm{tr}(V^{-1} V)}{2}} \cdot |V|^{-\frac{\mathrm{tr}(U^{-1} U)}{2}}"
        r" \exp(-\frac{1}{2} \mathrm{tr}(V^{-1} \cdot (X - M)^\top U^{-1} \cdot (X - M)))",
    ),
]


@cache
def standard_densities() -> tuple[Rule, ...]:
    found = []
    for title, spellings, arguments, density in TABLE:
        (link,) = read_notes(from_text(Path(), f"$$f({arguments}) = {density}$$")).links
        assert link.left and link.right
        general = Rule(link.left, link.right, link.left.free, title=f"{title}の標準的な密度")
        for word in spellings.split():
            names = [word] if "\\" in word else [rf"\mathrm{{{word}}}", word]
            found += [replace(general, pattern=function(name, list(link.left.args))) for name in names]
    return tuple(found)


def sample_means(claim: Node) -> Iterator[Rule]:
    """Beside a sum over x_i, \\bar{x} is their mean."""
    for total in (part for part in claim.parts if part.op == Op.SUM and part.domain.args[:1] == (ONE,)):
        for element in (part for part in total.body.parts if part.op == Op.CALL and part.args == (var(total.name),)):
            name = rf"\bar{{{element.name.removesuffix('_{#}')}}}"
            if name in claim.free:
                mean = bind(Op.SUM, total.name, element, total.domain) / total.domain.args[1]
                mean = substitute(mean, {SOME_COUNT: var("n")}) if "n" in claim.free else mean
                yield Rule(var(name), mean, title=f"${name}$ が標本平均であること")
