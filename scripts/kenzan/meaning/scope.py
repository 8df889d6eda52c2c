"""What the names of a page mean at one point of reading it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from kenzan.core.op import Op
from kenzan.core.problem import SAMPLE_SPACE, Declaration
from kenzan.core.tree import INTEGERS, Node, names
from kenzan.core.verdict import Ground, Need
from kenzan.syntax.parser import Parser
from kenzan.syntax.source import Source


@dataclass(frozen=True)
class Given:
    statement: Node
    text: str  # as the author wrote it
    origin: Need | None = field(default=None, compare=False)  # its line of `given:`; None for a row's condition
    written: Node | None = field(default=None, compare=False)  # the statement with its `named` nodes still in it


@dataclass(frozen=True)
class Definition:
    parameters: tuple[str, ...]  # subscripts first
    body: Node  # with the definitions that it uses written out, each inside a `named` node
    shape: tuple[Node, ...] = ()  # rows and columns, if it takes no parameters and is a matrix
    origin: Need | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Background:
    """What is known about some names."""

    givens: tuple[Given, ...] = ()
    declarations: tuple[Declaration, ...] = ()


@dataclass
class Scope:
    declarations: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Definition] = field(default_factory=dict)
    givens: list[Given] = field(default_factory=list)
    imported: dict[str, Background] = field(default_factory=dict)  # each under its own page's givens
    unusable: dict[str, str] = field(default_factory=dict)  # why: two pages disagree, or the definition is unreadable
    declared: set[str] = field(default_factory=set)  # the variables that the givens speak of
    bars: dict[str, int] = field(default_factory=dict)  # how many of a function's arguments stand before its bar
    seen: set[str] = field(default_factory=set)  # every name used so far, and so no longer fresh
    properties: dict[str, Need] = field(default_factory=dict)  # the line that made a name definite or gave it a law
    source: Source | None = None  # the page that is being read
    guess: Literal["narrow", "wide"] | None = None  # which of two usual readings to take; None refuses both
    doubted: bool = False  # a guess has been made
    # From a look over the whole page, before any of it is parsed:
    numbers: set[str] = field(default_factory=set)  # somewhere not followed by a bracket
    indices: set[str] = field(default_factory=lambda: set("ijklmn"))
    families: set[str] = field(default_factory=set)
    ranges: dict[str, set[Node]] = field(default_factory=dict)  # the ranges that each index has run over

    def origin(self, ground: Ground, offset: int, tex: str) -> Need | None:
        """A place on the page that is being read."""
        if self.source is None:
            return None
        return Need(ground, self.source.path, self.source.locate(offset)[0], offset, tex)

    def knows(self, name: str) -> bool:
        return name in self.declarations or name in self.definitions or name in self.declared

    def arity(self, name: str) -> int | None:
        """How many arguments follow the name in brackets; None if the page does not say."""
        if name in self.definitions:
            return len(self.definitions[name].parameters) - name.count("#")
        if name in self.declarations:
            return len(self.declarations[name].domain) - name.count("#")
        return None

    def is_index(self, name: str) -> bool:
        return name in self.indices or (name in self.declarations and self.declarations[name].values == INTEGERS)

    def shape(self, name: str) -> tuple[Node, ...]:
        if name in self.definitions:
            return self.definitions[name].shape
        values = self.declarations[name].values if name in self.declarations else None
        return values.args if values and values.op == Op.MATRICES else ()

    def all_declarations(self) -> dict[str, Declaration]:
        """With those that the definitions of used pages rest on."""
        brought = {entry.name: entry for known in self.imported.values() for entry in known.declarations}
        return brought | self.declarations

    def is_random(self, name: str) -> bool:
        return name in self.declarations and self.declarations[name].domain[-1:] == (SAMPLE_SPACE,)

    def law(self, name: str) -> Node | None:
        return self.declarations[name].law if name in self.declarations else None

    def release(self, name: str) -> None:
        """Let the page give its own meaning to a name that a used page brought."""
        if name in self.imported:
            del self.imported[name]
            self.unusable.pop(name, None)
            self.bars.pop(name, None)
            self.definitions.pop(name, None)
            self.declarations.pop(name, None)

    def background(self, spoken: Iterable[str], extra: Iterable[Given] = ()) -> Background:
        """The givens that bear on the names, directly or through one another."""
        found = set(spoken)
        pool, kinds = [*self.givens], dict(self.declarations)
        for origin in (self.imported[name] for name in sorted(found & self.imported.keys())):
            own = self.declared | {name for name in self.declarations if name not in self.imported}
            pool += [given for given in origin.givens if not names(given.statement) <= own]
            kinds = {entry.name: entry for entry in origin.declarations if entry.name not in own} | kinds
        chosen = dict.fromkeys(extra)
        found.update(*(names(given.statement) for given in chosen))
        size = -1
        while size < len(found):
            size = len(found)
            for entry in (kinds[name] for name in found & kinds.keys()):
                found.update(*map(names, (entry.values, *entry.domain, *([entry.law] if entry.law else []))))
            for given in pool:
                # Two things are not related merely by lying in the same set.
                mentioned = names(given.statement)
                if (mentioned - _sets(given.statement) or mentioned) & found:
                    found |= mentioned
        givens = [given for given in pool if names(given.statement) <= found]
        return Background(
            (*dict.fromkeys([*givens, *chosen]),), tuple(kinds[name] for name in sorted(found & kinds.keys()))
        )

    def adopt(self, other: "Scope") -> None:
        """Take over a used page's definitions, functions and families."""
        functions = {name: entry for name, entry in other.declarations.items() if entry.domain}
        for name, meaning in (other.definitions | functions).items():
            if name in other.unusable or (self.definitions | self.declarations).get(name, meaning) != meaning:
                cause = f"`uses:` の複数のページが `{name.replace('#', 'n')}` に別々の意味を与えています。"
                self.unusable[name] = cause + "どちらかの名前を変えるか、このページで定義し直してください。"
            if isinstance(meaning, Definition):
                self.definitions[name] = meaning
                spoken = (names(meaning.body) - set(meaning.parameters)) | definitions_in(meaning.body)
            else:
                self.declarations[name], spoken = meaning, frozenset()
            self.bars |= {name: other.bars[name]} if name in other.bars else {}
            self.properties = other.properties | self.properties
            self.imported.setdefault(name, other.background(spoken | {name}))


Reader = Parser[Scope]


@lru_cache(maxsize=4096)
def _sets(node: Node) -> frozenset[str]:
    return frozenset(part.name for part in node.parts if part.op == Op.SET)


def definitions_in(node: Node) -> frozenset[str]:
    return frozenset(part.name for part in node.parts if part.op == Op.NAMED)
