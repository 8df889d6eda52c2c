"""How a whole page uses its letters. It settles what a single place leaves open."""

from dataclasses import dataclass, field

from kenzan.syntax.tokens import Tokens

SUMS = {r"\sum", r"\prod"}
Slot = tuple[str, int]  # a family, and a position among its indices


@dataclass
class Usage:
    varying: set[str] = field(default_factory=set)  # the variables of integrals, derivatives, limits and suprema
    labelled: set[str] = field(default_factory=set)  # names such as `\sigma_x`, whose script says what they are of
    steady: set[str] = field(default_factory=set)  # those that are seen to stay while that varies, as in `x - \mu_x`
    iterated: set[str] = field(default_factory=set)  # for `read_name`: the w of `w^{(t)}`, `w^S`, Δ
    applied: set[str] = field(default_factory=set)  # names somewhere written like `f(x)`
    parametrised: set[str] = field(default_factory=set)  # families such as `f_\theta`, whose slots take any value
    recurrent: set[str] = field(default_factory=set)  # families that a recurrence defines
    spellings: dict[str, set[str]] = field(default_factory=dict)  # for a template, the names that would fit it
    fillers: dict[str, set[str]] = field(default_factory=dict)  # for a family, the letters that it is written with
    chosen: set[str] = field(default_factory=set)  # letters that a given such as `k \le K` picks from a range
    elements: dict[str, str] = field(default_factory=dict)  # for a name such as `x_{1}`, its family
    letters: dict[str, frozenset[str]] = field(default_factory=dict)  # for each name, the letters in its scripts
    slots: dict[str, set[Slot]] = field(default_factory=dict)  # where each index stands by itself
    ranges: dict[str, dict[str, tuple[Tokens, Tokens]]] = field(default_factory=dict)  # an index's written ends
    crossed: set[frozenset[str]] = field(default_factory=set)  # pairs of indices that occur as `r_{ik}` and `r_{ki}`
    loose: dict[int, frozenset[str]] = field(default_factory=dict)  # by a sum's offset, its formula's unbound letters
