"""The table of a page's symbols: where each name comes from, and where the page's formulas mention it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kenzan.core.diagnostic import Fault, Span
from kenzan.core.template import family
from kenzan.core.verdict import Symbol
from kenzan.meaning.forms.grammar import parser_for
from kenzan.meaning.letters.calls import is_differential
from kenzan.meaning.letters.heads import operator_name
from kenzan.meaning.letters.names import key_of
from kenzan.meaning.linear.vectors import bold_forms
from kenzan.meaning.scope import Scope
from kenzan.syntax.changes import whole_piece
from kenzan.syntax.names import Name, is_name
from kenzan.syntax.scan import Math
from kenzan.syntax.source import Source
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, Token, Tokens, descend, spell


def symbols(source: Source, scope: Scope) -> tuple[Symbol, ...]:
    """All that the page introduces, and what it mentions of the pages that it uses."""
    mentions: dict[str, dict[Span, None]] = {name: {} for name in scope.symbols}
    for tokens in (tokens for formula in _formulas(source) for tokens in descend(formula)):
        for key, first, last in _mentions(scope, [token for token in tokens if token.kind != "space"]):
            span = whole_piece(source.text, first.offset, last.end) or whole_piece(source.text, first.offset, first.end)
            mentions[key] |= {span: None} if span else {}
    used = [name for name in scope.imported if mentions.get(name)]
    rested_on = frozenset[str]().union(*(scope.imported[name].names for name in used))
    return tuple(
        replace(symbol, mentions=tuple(sorted(mentions[name], key=lambda span: span.offset)))
        for name, symbol in scope.symbols.items()
        if symbol.origin.path == source.path or (mentions[name] and (name in used or name in rested_on))
    )


def _formulas(source: Source) -> Iterator[Tokens]:
    """Those in the prose too. One that cannot be read mentions nothing."""
    lexer = Lexer.knowing(source.settings.macros)
    for math in (found for found in source.math if isinstance(found, Math)):
        with suppress(Fault, RecursionError):
            yield tidy(lexer.tokens(math.tex, math.offset))


def _mentions(scope: Scope, tokens: Tokens) -> Iterator[tuple[str, Token, Token]]:
    parser = parser_for(scope, 0)
    for at, token in enumerate(tokens):
        if not is_name(token) or token.offset in scope.bound_at or (at and is_differential(parser, tokens, at - 1)):
            continue
        name, end = operator_name(tokens, at, scope)
        key = next((key for key in _keys(scope, name, tokens[end:]) if key in scope.symbols), None)
        is_called = end < len(tokens) and tokens[end].text in ("(", "( )", "[", "[ ]")
        if key and (is_called or not _is_another_letter(scope, key)):
            yield key, token, tokens[end - 1]


def _is_another_letter(scope: Scope, key: str) -> bool:
    """A used page's letter, which this page takes for a variable of its own."""
    is_parameter = any(key in each.parameters for name, each in scope.definitions.items() if name not in scope.imported)
    is_foreign = scope.source is not None and scope.symbols[key].origin.path != scope.source.path
    return is_foreign and (is_parameter or key in scope.usage.varying or key in scope.indices)


def _keys(scope: Scope, name: Name, rest: Tokens) -> Iterator[str]:
    """What the name may be a mention of: a phrase, itself, the function that it is a derivative of, or its vector."""
    closing = next((at for at, token in enumerate(rest) if token.text == "]"), None)
    if rest and rest[0].text in ("[", "[ ]"):
        yield name.text() + spell(rest[: 1 if rest[0].parts else (closing or 0) + 1])
    yield key_of(name, scope)
    if name.primes and scope.arity(plain := key_of(replace(name, primes=0), scope)):
        yield plain
    if name.subscript and key_of(name, scope) != name.text():
        letters = [*bold_forms(name.base), name.base]
        yield from (key for letter in letters for key in (letter, family(letter)) if scope.shape(key))
