"""A vector and its components are one thing: `w_j` is an entry of the bold w, and a bold y gathers the defined y_n."""

from collections.abc import Iterator

from kenzan.core.op import Op
from kenzan.core.template import family
from kenzan.core.tree import ONE, Node, apply, fresh, names, substitute
from kenzan.meaning.letters.names import key_of
from kenzan.meaning.linear import arrays
from kenzan.meaning.linear.vectors import bold_forms, capital, is_index, plain_form, shape_of
from kenzan.meaning.scope import Reader, Scope
from kenzan.syntax.names import Name, index_lists
from kenzan.syntax.tokens import Tokens, with_commas


def _has_own_meaning(scope: Scope, text: str) -> bool:
    return bool(text in scope.definitions or scope.shape(text) or scope.is_random(text) or scope.law(text))


def component(parser: Reader, name: Name) -> Node | None:
    if not name.subscript or name.base != plain_form(name.base) or _has_own_meaning(parser.scope, name.text()):
        return None
    for indices in index_lists(name.subscript):
        if _stands_alone(parser, name, name.template(len(indices))):
            return None
        for holder, own in _holders(parser.scope, name, indices):
            counted = all(is_index(parser, index) for index in indices[own:])
            if counted and (found := _entry_of(parser, name, holder, own, indices)):
                return found
    return None


def _stands_alone(parser: Reader, name: Name, members: str) -> bool:
    """A family that is defined or drawn yields only to a bold letter that is bound here."""
    definition = parser.scope.definitions.get(members)
    if definition and definition.body.op == Op.ENTRY:  # it counts the components from 0, or gives them another letter
        return True
    return _has_own_meaning(parser.scope, members) and parser.bound.isdisjoint(bold_forms(name.base))


def _holders(scope: Scope, name: Name, indices: list[Tokens]) -> Iterator[tuple[Name, int]]:
    """The vectors and matrices that the name may be a component of, each with how many of the indices are its own."""
    letters = [*bold_forms(name.base), name.base]
    if len(indices) == 2 and (matrix := capital(name.base)) != name.base:
        declared = scope.knows(name.template(2)) or scope.knows(name.text())
        letters += bold_forms(matrix) if declared else [*bold_forms(matrix), matrix]
    known = (*scope.declarations, *scope.definitions, *scope.declared)
    for letter in (letter for letter in letters if any(name.startswith(letter) for name in known)):
        for own in range(len(indices)):
            holder = Name(name.token.instead(letter, "name"), with_commas(indices[:own]), name.superscript, name.primes)
            if scope.knows(_key(scope, holder, own)):
                yield holder, own


def _key(scope: Scope, holder: Name, own: int) -> str:
    """A vector may also have a label, as in `m_0`, or its own index above, as in `x^{(n)}`."""
    return holder.template(own) if scope.knows(holder.template(own)) else key_of(holder, scope)


def _entry_of(parser: Reader, name: Name, holder: Name, own: int, indices: list[Tokens]) -> Node | None:
    scope, text, members = parser.scope, _key(parser.scope, holder, own), name.template(len(indices))
    is_applied = bool(scope.arity(text)) and not scope.is_random(text)
    if (is_applied and parser.token.text != "( )") or (not is_applied and scope.arity(members)):
        return None
    if text in scope.definitions and holder.base == name.base and scope.knows(members):
        return None  # m and the family m_k are different names
    whole = parser.read([*holder.tokens(), parser.token] if is_applied else holder.tokens())
    rank = sum(size != ONE for size in shape_of(scope, whole) or scope.shape(text))
    if rank != len(indices) - own or not names(whole).isdisjoint({members, name.text()}):
        return None
    if is_applied:
        parser.take()
    scope.seen.add(members)
    return apply(Op.ENTRY, whole, *map(parser.read, indices[own:]))


def gathered(parser: Reader, name: Name) -> Node | None:
    scope, shape, letter = parser.scope, parser.scope.shape(name.text()), plain_form(name.base)
    members = family(letter)
    if shape[1:] != (ONE,) or name.text() != name.base or name.text() in scope.definitions or scope.shape(members):
        return None
    if not _has_own_meaning(scope, members) or (scope.arity(members) and not scope.is_random(members)):
        return None
    index = name.token.instead(fresh("k", scope.seen | parser.bound), "name")
    member = parser.read(Name(name.token.instead(letter, "name"), (index,)).tokens(), index.text)
    if shape_of(scope, member) or name.text() in member.free:
        return None
    return Node(Op.NAMED, [arrays.column(lambda at: substitute(member, {index.text: at}), shape[0])], name.text())
