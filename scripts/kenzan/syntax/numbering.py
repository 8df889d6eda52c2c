"""The number of a row, where it is written out as on a blackboard."""

import re

from kenzan.syntax.chains import ink, is_gap, outer, trimmed
from kenzan.syntax.fields import is_wide, joins, opens_note
from kenzan.syntax.tokens import Token, Tokens, spell, texts, word_of

NUMBER = re.compile(r"\(((?:[A-Z]\.)?\d[\d.]*[a-z]?'*|\\cdot|\\star|[A-Z※☆★])\)|([①-⑳※☆★])")
HINT = re.compile(r"\(?\\because")
ITEM = re.compile(r"\((?:\d+|[ivx]+|[a-f])\)")
FALLING_FACTOR = re.compile(r"\([^()]+[-+]\d\)$")


def without_numbers(line: Tokens) -> tuple[list[Token], list[Token], list[str]]:
    """The rest of the line, the tokens that number it, and its numbers and labels."""
    taken = [token for token in line if token.text in (r"\tag", r"\label") and token.parts]
    tags = [token.inside[0].text for token in taken]
    line = [token for token in line if token not in taken]
    openers = (index for index, token in outer(line) if is_gap(token) or token.text in ("(", r"\because"))
    hint = next((index for index in openers if HINT.match(spell(ink(line[index : index + 3])))), len(line))
    for end in dict.fromkeys((len(line), hint)):
        if number := closing_number(line[:end]):
            tags.append(number[1])
            taken += line[number[0] : end]
            del line[number[0] : end]
            break
    start = _after_item(line)
    return line[start:], taken + line[:start], tags


def closing_number(line: Tokens) -> tuple[int, str] | None:
    """Where `\\cdots (1)`, `\\quad (1)` or a circled number begins at the end of a line, and the number."""
    line = trimmed(line)
    at = max((index for index, token in outer(line) if not is_gap(token)), default=0)
    match = NUMBER.fullmatch("".join(texts(ink(line[at:]))))
    if not match:
        return None
    start = at
    while start and (is_gap(line[start - 1]) or line[start - 1].text == r"\dots"):
        start -= 1
    lead, before = line[start:at], ink(line[:start])
    if before and joins(before[-1]):
        return None
    if r"\dots" in texts(lead):
        # In `n (n-1) \cdots (1)` it is the last factor.
        falls = FALLING_FACTOR.search("".join(texts(before))) and match[1] in ("1", "2")
        is_number = is_wide(lead) or not falls
    else:
        is_reference = r"\because" in texts(before) or any(map(opens_note, before[-1:]))
        is_number = not is_reference and (bool(match[2]) or (is_wide(lead) and not match[1].isalpha()))
    return (start, match[1] or match[2]) if is_number else None


def _after_item(line: Tokens) -> int:
    """Where the formula begins, after an opening `(ii) \\quad`."""
    end = next((index for index, token in enumerate(line) if token.text == r"\quad" and ink(line[:index])), 0)
    label = "".join(word_of(token) or token.text.removeprefix(r"\mathrm{").rstrip("}") for token in ink(line[:end]))
    rest = ink(line[end:])
    return end if ITEM.fullmatch(label) and rest and not joins(rest[0]) else 0
