"""What the names of a page mean at one point of reading it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from kenzan.core.diagnostic import Message, message
from kenzan.core.op import Op
from kenzan.core.problem import SAMPLE_SPACE, Declaration
from kenzan.core.template import shown, slots
from kenzan.core.tree import BINDERS, INTEGERS, REALS, Node, names
from kenzan.core.verdict import Ground, Need, Symbol
from kenzan.meaning.joints import Joints
from kenzan.meaning.trees import definitions_in
from kenzan.syntax.parser import Parser
from kenzan.syntax.source import Source
from kenzan.syntax.tokens import Token, Tokens, spell

SUMS = {r"\sum", r"\prod"}
Slot = tuple[str, int]  # a family, and a position among its indices


@dataclass(frozen=True)
class Given:
    statement: Node
    text: str  # as the author wrote it
    origin: Need | None = field(default=None, compare=False)  # its line of `given:`; None for a row's condition
    written: Node | None = field(default=None, compare=False)  # the statement with its `named` nodes still in it


@dataclass(frozen=True)
class Parameter:
    """One place in the bracket on the left of `:=`."""

    name: str  # what the body's tree calls it
    power: int = 1  # 2 for `\sigma^2`
    letters: tuple[str, ...] = ()  # the indices of a member `z_{nk}`, or the variables of a function `f(w)`
    family: str = ""  # of a member
    call: Token | None = field(default=None, compare=False)  # of a function: its bracket, with those variables
    spelling: str = ""  # of a function: what the page calls it

    @property
    def is_density(self) -> bool:
        """A density has its letter as an argument, so it is replaced as a number is."""
        return bool(self.spelling) and not self.call


@dataclass(frozen=True)
class Definition:
    parameters: tuple[str, ...]  # subscripts first
    body: Node  # with the definitions that it uses written out, each inside a `named` node
    shape: tuple[Node, ...] = ()  # rows and columns, if it takes no parameters and is a matrix
    origin: Need | None = field(default=None, compare=False)
    patterns: tuple[Parameter, ...] = ()  # the parameters in brackets
    bracket: Token | None = field(default=None, compare=False)  # as the page wrote them
    power: int = 1  # of the name on the left, as in `\sigma^2 := …`: the body is then the root of what the page wrote
    logarithmic: bool = False  # likewise for `\ln Z := …`


@dataclass(frozen=True)
class Rule:
    first: Node  # the first index that the recurrence gives
    members: Node  # the range of all the indices that it speaks of


@dataclass(frozen=True)
class Background:
    """What is known about some names."""

    givens: tuple[Given, ...] = ()
    declarations: tuple[Declaration, ...] = ()

    @property
    def names(self) -> set[str]:
        kinds = [node for entry in self.declarations for node in (entry.values, *entry.domain)]
        found = {entry.name for entry in self.declarations}
        return found.union(*map(names, [*kinds, *(given.statement for given in self.givens)]))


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


@dataclass
class Scope:
    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    givens: list[Given] = field(default_factory=list)
    imported: dict[str, Background] = field(default_factory=dict)  # each under its own page's givens
    unusable: dict[str, Message] = field(default_factory=dict)  # two pages disagree, or the definition is unreadable
    declared: set[str] = field(default_factory=set)  # the variables that the givens speak of
    bars: dict[str, int] = field(default_factory=dict)  # how many of a function's arguments stand before its bar
    seen: set[str] = field(default_factory=set)  # every name used so far, and so no longer fresh
    properties: dict[str, Need] = field(default_factory=dict)  # the line that made a name definite or gave it a law
    hidden: dict[str, frozenset[str]] = field(default_factory=dict)  # what a name depends on, unseen by the tree
    members: dict[Node, str] = field(default_factory=dict)  # the members of families that `x_0 := 1` has defined
    rules: dict[str, Rule] = field(default_factory=dict)  # by the family that a recurrence defines
    symbols: dict[str, Symbol] = field(default_factory=dict)  # how each name is written, and the line that brings it
    bound_at: set[int] = field(default_factory=set)  # the offsets of the letters that were found to be local
    joints: Joints = field(default_factory=Joints)
    source: Source | None = None  # the page that is being read
    guess: Literal["narrow", "wide"] | None = None  # which of two usual readings to take; None refuses both
    doubted: bool = False  # a guess has been made
    # From a look over the whole page, before any of it is parsed:
    numbers: set[str] = field(default_factory=set)  # somewhere not followed by a bracket
    indices: set[str] = field(default_factory=lambda: set("ijklmn"))
    families: set[str] = field(default_factory=set)
    usage: Usage = field(default_factory=Usage)

    def origin(self, ground: Ground, offset: int, tex: str) -> Need | None:
        """A place on the page that is being read."""
        if self.source is None:
            return None
        return Need(ground, self.source.path, self.source.locate(offset)[0], offset, tex)

    def introduce(self, name: str, tex: str, origin: Need | None) -> None:
        """The page's first word on a name counts, and comes before that of a page that it uses."""
        if origin and (name not in self.symbols or self.symbols[name].origin.path != origin.path):
            for letter in re.findall(r"\\mathbf[{ ]*([A-Za-z])", origin.tex):
                tex = tex.replace(rf"\boldsymbol{{{letter}}}", rf"\mathbf{{{letter}}}")
            self.symbols[name] = Symbol(tex.replace(r"^{\cdot}", "^{*}"), origin)

    def typed(self, tokens: Tokens) -> str:
        """As the author typed them, if that is a formula by itself."""
        text = self.source.text[tokens[0].offset : tokens[-1].end] if self.source and tokens else ""
        is_whole = text.count("{") == text.count("}") and not any(mark in text for mark in ("$", "&", "\\\\"))
        return text if text and (is_whole or r"\begin" in text) else spell(tokens)

    def knows(self, name: str) -> bool:
        return name in self.declarations or name in self.definitions or name in self.declared

    def arity(self, name: str) -> int | None:
        """How many arguments follow the name in brackets; None if the page does not say."""
        if name in self.definitions:
            return len(self.definitions[name].parameters) - slots(name)
        if name in self.declarations:
            return len(self.declarations[name].domain) - slots(name)
        return None

    def is_index(self, name: str) -> bool:
        return name in self.indices or self.is_integer(name)

    def is_integer(self, name: str) -> bool:
        return name in self.declarations and self.declarations[name].values == INTEGERS

    def shape(self, name: str) -> tuple[Node, ...]:
        if name in self.definitions:
            return self.definitions[name].shape
        values = self.declarations[name].values if name in self.declarations else None
        return values.args if values and values.op == Op.MATRICES else ()

    def all_declarations(self) -> dict[str, Declaration]:
        """With those that the definitions of used pages rest on."""
        brought = {entry.name: entry for known in self.imported.values() for entry in known.declarations}
        return brought | self.declarations

    def declare(self, name: str, values: Node = REALS, count: int = 0) -> None:
        """With so many indices and arguments, unless the page has said what it is."""
        self.declarations.setdefault(name, Declaration(name, values, (REALS,) * count))

    def is_random(self, name: str) -> bool:
        return name in self.declarations and self.declarations[name].domain[-1:] == (SAMPLE_SPACE,)

    def law(self, name: str) -> Node | None:
        return self.declarations[name].law if name in self.declarations else None

    def release(self, name: str) -> None:
        """Let the page give its own meaning to a name that a used page brought."""
        if name in self.imported:
            tables = (self.unusable, self.bars, self.definitions, self.declarations, self.hidden, self.rules)
            for table in (self.imported, *tables):
                table.pop(name, None)
            self.members = {member: own for member, own in self.members.items() if own != name}

    def background(self, spoken: Iterable[str], extra: Iterable[Given] = ()) -> Background:
        """The givens that bear on the names, directly or through one another."""
        found = set(spoken)
        pool, kinds = self._at_hand(found)
        chosen = dict.fromkeys(extra)
        found.update(*(names(given.statement) for given in chosen))
        size = -1
        while size < len(found):
            size = len(found)
            for entry in (kinds[name] for name in found & kinds.keys()):
                found.update(*map(names, (entry.values, *entry.domain, *([entry.law] if entry.law else []))))
            found.update(*(names(each.statement) for each in pool if not found.isdisjoint(_ties(each.statement))))
        givens = [given for given in pool if names(given.statement) <= found]
        declarations = [kinds[name] for name in sorted(found & kinds.keys())]
        return Background(tuple(dict.fromkeys([*givens, *chosen])), tuple(declarations))

    def _at_hand(self, spoken: set[str]) -> tuple[list[Given], dict[str, Declaration]]:
        """The page's own givens and declarations, and those that come with the names from other pages.

        Where this page declares a letter anew, only its own givens confine it. A count is no such letter to a given
        that merely sums up to it.
        """
        pool, kinds = [*self.givens], dict(self.declarations)
        own = self.declared | {name for name in self.declarations if name not in self.imported}
        for origin in (self.imported[name] for name in sorted(spoken & self.imported.keys())):
            pool += [given for given in origin.givens if own.isdisjoint(_confined(given.statement))]
            kinds = {entry.name: entry for entry in origin.declarations if entry.name not in own} | kinds
        return pool, kinds

    def adopt(self, other: "Scope") -> None:
        """Take over a used page's definitions, functions and families."""
        self.joints.adopt(other.joints)
        functions = {name: entry for name, entry in other.declarations.items() if entry.domain}
        for name, meaning in (other.definitions | functions).items():
            if name in other.unusable or (self.definitions | self.declarations).get(name, meaning) != meaning:
                self.unusable[name] = message("definitions.pages-disagree", name=shown(name, "nm"))
            if isinstance(meaning, Definition):
                self.definitions[name] = meaning
                spoken = (names(meaning.body) - set(meaning.parameters)) | definitions_in(meaning.body)
            else:
                self.declarations[name], spoken = meaning, frozenset()
            self.bars |= {name: other.bars[name]} if name in other.bars else {}
            self.imported.setdefault(name, other.background(spoken | {name}))
        self.properties = other.properties | self.properties
        brought = {name for known in self.imported.values() for name in known.names} | self.imported.keys()
        self.symbols = {name: symbol for name, symbol in other.symbols.items() if name in brought} | self.symbols
        self.hidden = other.hidden | self.hidden
        self.members |= other.members
        self.rules |= other.rules
        self.usage.labelled |= {name for name in brought if name.endswith("_{0}")}
        self.usage.iterated |= other.usage.iterated
        self.usage.parametrised |= other.usage.parametrised & self.imported.keys()
        self.usage.recurrent |= other.usage.recurrent & other.rules.keys()


Reader = Parser[Scope]


@lru_cache(maxsize=4096)
def _ties(given: Node) -> frozenset[str]:
    """The names through which it bears on a claim. Two things are not related merely by lying in the same set."""
    return names(given) - {part.name for part in given.parts if part.op == Op.SET} or names(given)


@lru_cache(maxsize=4096)
def _confined(node: Node) -> frozenset[str]:
    """The names that a given restricts: not the ends of its sums, its sizes, or its sets."""
    if node.op in (Op.RANGE, Op.MATRICES, Op.IDENTITY, Op.SET):
        return frozenset()
    inside = frozenset[str]().union(*map(_confined, node.args))
    if node.op in (Op.VAR, Op.CALL):
        return inside | {node.name}
    return inside - {node.name} if node.op in BINDERS and node.op != Op.DIFF else inside
