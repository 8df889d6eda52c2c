"""The typeset formulas of one page, kept between builds so that an edit typesets only what is new."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

from kenzan.checking.store import Store, digest
from kenzan.site.math.mathjax import MathJax
from kenzan.syntax.scan import Math, scan

CODE = re.compile(r"`([^`]+)`")
WIDE = 22  # characters with no place to break, from which inline math may not fit on a phone


@dataclass(frozen=True)
class Typeset:
    html: str
    text: str
    error: str = ""  # MathJax's message; `html` then shows the TeX as code


class Sheet:
    def __init__(self, name: str, mathjax: MathJax, store: Store) -> None:
        self.preamble = ""  # the macro definitions in force
        self._mathjax, self._store = mathjax, store
        self._key = digest("sheet", name, mathjax.version)
        self._known: dict[str, Any] = store.get(self._key) or {}
        self._saved = set(self._known)
        self._used: set[str] = set()

    @property
    def is_new(self) -> bool:
        return not self._saved

    def fetch(self, tex: str, *, display: bool, against: str = "") -> str:
        """Have the formula ready, without yet counting it as part of the page. Returns its key."""
        key = digest(self.preamble, tex, str(display), against)
        if key not in self._known:
            self._known[key] = self._mathjax.typeset(preamble=self.preamble, tex=tex, display=display, against=against)
        return key

    def math(self, tex: str, *, display: bool = False, against: str = "") -> Typeset:
        """Typeset `tex`, highlighting the parts that `against` does not have."""
        self._used.add(key := self.fetch(tex, display=display, against=against))
        reply = self._known[key]
        if "error" in reply:
            return Typeset(f"<code>{escape(tex)}</code>", tex, reply["error"])
        if not display and reply["unbroken"] >= WIDE:
            return Typeset(f'<span class="kz-wide" tabindex="0">{reply["html"]}</span>', reply["text"])
        return Typeset(reply["html"], reply["text"])

    def prose(self, text: str) -> str:
        """HTML for text in which only `$math$` and `code` in backticks are markup."""
        return substitute(text, lambda span: self.math(span.tex).html, _with_code)

    def plain(self, text: str) -> str:
        return substitute(text, lambda span: self.math(span.tex).text)

    def save(self) -> set[str]:
        """Keep the formulas used since the last save, and return the CSS rules that they need."""
        self._known = {key: self._known[key] for key in self._used if "stopped" not in self._known[key]}
        if self._known.keys() != self._saved:
            self._store.put(self._key, self._known)
        self._saved, self._used = set(self._known), set()
        return {rule for reply in self._known.values() for rule in reply.get("rules", ())}


def _with_code(text: str) -> str:
    return CODE.sub(r"<code>\1</code>", escape(text))


def substitute(text: str, math: Callable[[Math], str], other: Callable[[str], str] = str) -> str:
    parts, at = [], 0
    for span in scan(text) if "$" in text else ():
        if isinstance(span, Math):
            parts += [other(text[at : span.start]), math(span)]
            at = span.end
    return "".join(parts) + other(text[at:])
