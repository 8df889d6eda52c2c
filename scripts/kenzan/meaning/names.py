"""Settle what the scripts of a name mean: `w_0` is one variable, `x_i` an element of a family."""

from kenzan.meaning.scope import Scope
from kenzan.syntax.names import Name, index_lists, is_name, read_name
from kenzan.syntax.tokens import Tokens, descend, spell

INDEXED_OPERATORS = {r"\sum", r"\prod", r"\lim"}


def as_indexed(name: Name, scope: Scope, bound: frozenset[str] = frozenset()) -> tuple[str, list[Tokens]] | None:
    """The family that a name is an element of, and its indices; None if its scripts are mere labels."""
    if not (name.subscript or name.superscript) or name.text() in bound or scope.knows(name.text()):
        return None
    if name.superscript and name.superscript[0].parts and not name.subscript:
        index, template = name.superscript[0].inside, name.text(superscript="(#)")
        return (template, [index]) if scope.knows(template) or scope.is_index(spell(index)) else None
    words = [token for tokens in descend(name.subscript) for token in tokens if token.kind in ("name", "text")]
    if not name.subscript or any(token.kind == "text" or token.text.startswith(r"\mathrm") for token in words):
        return None
    letters = [token.text for token in name.subscript if token.kind == "name"]
    indexing = all(scope.is_index(letter) for letter in letters)
    readings = [(name.template(len(indices)), indices) for indices in index_lists(name.subscript)]
    for template, indices in readings:
        if template in scope.definitions:
            return None if name.text() in scope.seen else (template, indices)
        if template in scope.declarations and (indexing or all(scope.knows(x) or x in bound for x in letters)):
            return template, indices
        if indexing and len(indices) == len([size for size in scope.shape(name.text("")) if size.name != "1"]):
            return template, indices
    if not letters:
        return next((reading for reading in readings if reading[0] in scope.families), None)
    return readings[0] if indexing else None


def survey(scope: Scope, formulas: list[Tokens]) -> None:
    """Note how the whole page uses its letters, which settles what a single place leaves open."""
    lists = [tokens for formula in formulas for tokens in descend(formula)]
    for tokens in lists:
        for token, following in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
            if token.text in INDEXED_OPERATORS and following.text == "_" and following.parts:
                scope.indices.update([part.text for part in following.inside if part.kind == "name"][:1])
    defined = set()
    for tokens in lists:
        for at in (at for at, token in enumerate(tokens) if is_name(token)):
            name, end = read_name(tokens, at)
            indexed = as_indexed(name, scope)
            text = indexed[0] if indexed else name.text()
            after = [token.text for token in tokens[end : end + 2]]
            scope.families.update([text] * bool(indexed))
            defined.update([text] * (":=" in after))
            if name.text() == "d" and (end < len(tokens) and is_name(tokens[end])):
                continue
            if name.text() in ("E", "V") and after[:1] == ["[ ]"]:
                continue
            if after[:1] not in (["( )"], [":"]) and not (name.text() == "d" and len(tokens) <= 2 and not at):
                scope.numbers.update((text, name.text()))
    scope.families -= defined
