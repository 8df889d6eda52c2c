"""How a density is written: its letter, and which variable each argument is a value of. Nothing is evaluated here."""

import re
from dataclasses import dataclass, replace

from kenzan.meaning.joints import HOLE, NEXT, PROBABILITY_OF, Usage
from kenzan.syntax.chains import is_relation
from kenzan.syntax.names import Name, read_name, whole_name
from kenzan.syntax.tokens import Token, Tokens, spell, split

USUAL_LETTERS = ("p", "q", PROBABILITY_OF)  # these are densities even without a bar
PROBABILITIES = (r"\Pr", r"\mathbb{P}", r"\mathrm{Pr}", r"\mathrm{P}", "P", r"\mathrm{Prob}")
CLASSES = ("C", r"\mathcal{C}", r"\mathcal{M}", r"\mathcal{H}")  # C_k says that the class is k
# How many arguments each takes. The covariance of one vector is its variance.
MOMENTS = {"E": (1,), "V": (1,), "Var": (1,), "var": (1,), "Cov": (1, 2), "cov": (1, 2), "Corr": (2,)}
INDEX_LETTERS = ("i", "j", "k", "l")
ACCENT = re.compile(r"^\\(?:hat|tilde|check)\{(.*)\}$")


@dataclass(frozen=True)
class Argument:
    name: Name | None  # None for a value that does not tell its variable, such as 0
    value: Tokens
    last: Name | None = None  # of a run such as x_1, ..., x_n
    power: str = ""  # sigma^2 is one variable
    is_assigned: bool = False  # written `x = 1`

    @property
    def root(self) -> str:
        """The letter, without any decoration."""
        root = ACCENT.sub(r"\1", self.name.base) + self.power if self.name else ""
        return "k" if root in INDEX_LETTERS else root

    @property
    def is_class(self) -> bool:
        return bool(self.name and self.name.base in CLASSES and self.name.subscript and not self.is_assigned)

    @property
    def indices(self) -> list[Tokens]:
        """The scripts that number the variable, as opposed to labels such as `old`."""
        if self.name is None or self.is_class:
            return []
        above = self.name.superscript[0].inside if spell(self.name.superscript)[:1] == "(" else ()
        return [script for script in (above, self.name.subscript) if _is_index(script)]

    @property
    def is_running(self) -> bool:
        """It stands for many variables, as x_n does and x_1 does not."""
        return bool(self.last) or any(not spell(index).isdigit() for index in self.indices)

    @property
    def is_plain(self) -> bool:
        return bool(self.name and self.name.text().rstrip("'") + self.power == self.root)


@dataclass(frozen=True)
class Call:
    name: Name
    written: str  # the name before its subscript was taken for the variables
    heads: tuple[Argument, ...]
    conditions: tuple[Argument, ...]
    has_bar: bool
    is_defined: bool  # `:=` follows
    inside: Tokens
    end: int  # where its tokens end
    picker: Tokens = ()  # the subscript of p_\theta or q_j

    @property
    def arguments(self) -> tuple[Argument, ...]:
        return self.heads + self.conditions

    @property
    def base(self) -> str:
        return PROBABILITY_OF if self.name.base in PROBABILITIES else self.name.base

    @property
    def letter(self) -> str:
        if self.name.base in PROBABILITIES and not self.name.subscript:
            return PROBABILITY_OF
        return self.name.text()

    @property
    def family(self) -> str:
        """The letter of all the distributions that a subscript picks from."""
        return self.name.text(HOLE)


def _is_index(script: Tokens) -> bool:
    plain = all(token.kind == "number" or token.text in ("+", "-", ",") or _is_letter(token) for token in script)
    return bool(script) and plain and not re.search("[a-zA-Z]{3}|[A-Z]{2}", spell(script))


def _is_letter(token: Token) -> bool:
    return token.kind == "name" and (len(token.text) == 1 or token.text == r"\tau")


def _argument(piece: Tokens) -> Argument:
    subject, *rest = split(piece, "=")
    if len(rest) == 1 and (name := whole_name(subject)):
        return Argument(name, rest[0], is_assigned=True)
    if name := whole_name(piece):
        return _slice(name) or Argument(name, piece)
    if len(piece) > 1 and piece[-1].text == "^" and (name := whole_name(piece[:-1])):
        power = spell(piece[-1].inside)
        if power == "2":
            return Argument(name, piece, power="^{2}")
        if power.startswith("("):
            return Argument(replace(name, superscript=piece[-1].inside), piece)
        if len(power) == 1 and power != "c" and power.isalpha() and not name.subscript:  # Watanabe's X^n
            one = piece[-1].instead("1", "number")
            return _run(replace(name, subscript=(one,)), replace(name, subscript=piece[-1].inside))
    return Argument(None, piece)


def _slice(name: Name) -> Argument | None:
    """x_{1:n}."""
    ends = split(name.subscript, ":")
    return _run(*(replace(name, subscript=tuple(end)) for end in ends)) if len(ends) == 2 and all(ends) else None


def _run(first: Name, last: Name) -> Argument:
    return Argument(first, element(first), last)


def element(name: Name) -> Tokens:
    return name.token, name.token.instead("_", "sign", name.subscript)


def read_arguments(tokens: Tokens) -> tuple[Argument, ...]:
    found: list[Argument] = []
    pieces = iter(split(tokens, ",") if tokens else ())
    for piece in pieces:
        if spell(piece) != r"\dots" or not found:
            found.append(_argument(piece))
            continue
        first, last = found.pop(), _argument(next(pieces, []))
        alike = first.name and last.name and first.root == last.root and first.name.subscript and last.name.subscript
        found.append(replace(first, last=last.name) if alike else Argument(None, piece))
    return tuple(found)


def read_call(tokens: Tokens, at: int) -> Call | None:
    """A letter with a bracket of arguments, if that is what stands here."""
    token = tokens[at]
    if token.kind != "name" and token.text != r"\Pr":
        return None
    if all(each.kind != "bracket" for each in tokens[at + 1 : at + 4]):  # most letters, and reading a name costs more
        return None
    name, end = read_name([token.instead(token.text, "name"), *tokens[at + 1 : at + 6]], 0)
    end += at
    brackets = ("( )", "[ ]", r"\{ \}") if token.text in PROBABILITIES else ("( )",)
    if name.rest or name.primes or end >= len(tokens) or tokens[end].text not in brackets or not tokens[end].inside:
        return None
    inside = tokens[end].inside
    if any(is_relation(part) and part.text != "=" for part in inside):
        return None
    usual = name.base in (*USUAL_LETTERS, *PROBABILITIES)
    before, *after = split(inside, r"\mid", *([";"] if usual else []))
    conditions = tuple(argument for piece in after for argument in read_arguments(piece))
    is_defined = spell(tokens[end + 1 : end + 2]) == ":="
    call = Call(name, name.text(), read_arguments(before), conditions, bool(after), is_defined, inside, end + 1)
    return _with_subscript(call)


def _with_subscript(call: Call) -> Call:
    """In p_{X|Y}(a | b) the subscript names the variables; in p_theta(x) and q_j(z) it picks a distribution."""
    subscript = call.name.subscript
    named = [whole_name(piece) for piece in split(subscript, ",", r"\mid")]
    if not subscript or not all(named):
        return replace(call, picker=subscript if _is_index(subscript) else ())
    is_variable = [name and re.fullmatch(r"[A-Zu-z]|\\boldsymbol\{[A-Zu-z]\}", name.base) for name in named]
    if spell(subscript) == spell(call.inside) and not all(is_variable) and not _is_index(subscript):
        return replace(call, name=replace(call.name, subscript=()))  # q_\tau(\tau)
    if all(is_variable) and len(named) == len(call.arguments):
        pairs = zip(named, call.arguments, strict=True)
        renamed = tuple(Argument(name, argument.value, is_assigned=True) for name, argument in pairs)
        count = len(call.heads)
        letter = replace(call.name.token, text="p") if call.name.base == "f" else call.name.token
        plain = replace(call.name, token=letter, subscript=())
        return replace(call, name=plain, heads=renamed[:count], conditions=renamed[count:])
    is_label = len(named) > 1 or subscript[0].kind == "text" or subscript[0].text.startswith(r"\mathrm")
    return call if is_label else replace(call, picker=subscript)


def stem_of(usage: Usage, call: Call, argument: Argument) -> tuple[str, list[Tokens]]:
    """The variable that an argument is a value of, and its indices."""
    name, root = argument.name, argument.root
    assert name
    is_random = argument.is_assigned or root in usage.random & usage.merged
    if is_random and len(root) == 1 and root.lower() in usage.merged:
        return root.lower(), []
    is_alone = not argument.last and sum(other.root == root for other in call.arguments) == 1
    if root in usage.sampled and is_alone and not argument.is_assigned:
        return root.lower() if root.lower() in usage.merged else root, []
    if _is_next(usage, call, argument):
        return root + NEXT, []
    if root in usage.merged or argument.is_class or usage.is_kernel:
        return root, []
    if root not in usage.primed:
        name = replace(name, primes=0)
    if root not in usage.families or not argument.indices:
        return name.text() + argument.power, []
    if argument.last and argument.last.subscript:
        return name.text(f"{HOLE}:{HOLE}"), [name.subscript, argument.last.subscript]
    below = split(name.subscript, ",") if _is_index(name.subscript) else []
    if len(below) == 1 and len(below[0]) == 2 and all(token.kind == "name" for token in below[0]):
        below = [[token] for token in below[0]]
    above: list[Tokens] = [script for script in argument.indices if script is not name.subscript]
    text = name.text(",".join([HOLE] * len(below)) or None, f"({HOLE})" if above else None)
    return text + argument.power, [*above, *below]


def _is_next(usage: Usage, call: Call, argument: Argument) -> bool:
    is_head = any(argument is head for head in call.heads)
    repeated = any(other.root == argument.root for other in call.conditions)
    return is_head and repeated and (usage.is_kernel or argument.root in usage.merged)
