"""The typeset formulas of one page, kept between builds so that an edit typesets only what is new."""

import re
import sys
from dataclasses import dataclass
from html import escape
from typing import Any

from kenzan.checking.store import Store, digest
from kenzan.core.diagnostic import Message, Text, message, say
from kenzan.core.settings import Settings
from kenzan.site.math.mathjax import MEGABYTES, SECONDS, MathJax, SetupError
from kenzan.site.prose import substitute

CODE = re.compile(r"`([^`]+)`")
UNDEFINED = re.compile(r"Undefined control sequence (\\\S+)")
WIDE = 22  # characters with no place to break, from which inline math may not fit on a phone


@dataclass(frozen=True)
class Typeset:
    html: str
    text: str
    error: Message | None = None  # `html` then shows what can be shown: an unknown command in red, or the TeX as code


class Sheet:
    def __init__(
        self, name: str, mathjax: MathJax, store: Store, settings: Settings | None = None, language: str = "ja"
    ) -> None:
        settings = settings or Settings()
        self.language = language
        self.preamble = ""  # the page's macro definitions that are in force
        self._for_every_page = "".join(rf"\require{{{name}}}" for name in settings.packages) + settings.macros
        self._mathjax, self._store = mathjax, store
        self._key = digest("sheet", name, mathjax.version, self._for_every_page)
        self._known: dict[str, dict[str, Any]] = store.get(self._key) or {}
        self._saved = set(self._known)
        self._used: set[str] = set()

    def _reply(self, tex: str, display: bool, marked: str, macros: str) -> dict[str, Any]:
        self._used.add(key := digest(macros, tex, str(display), marked))
        if key not in self._known:
            preamble = f"{self._for_every_page}\n{macros}"
            reply = self._mathjax.typeset(preamble=preamble, tex=tex, display=display, marked=marked)
            if "error" in reply:
                self._check_settings()
            # Most are stored and loaded without being shown again. So they share their rules, and wait as bytes.
            reply["rules"] = [*map(sys.intern, reply.get("rules", ()))]
            reply["html"] = reply.get("html", "").encode("utf-8", "replace")
            self._known[key] = reply
        return self._known[key]

    def _check_settings(self) -> None:
        """A fault in them would otherwise be blamed on every formula."""
        if error := _error(self._mathjax.typeset(preamble=self._for_every_page, tex="", display=False)):
            raise SetupError(message("typesetting.bad-settings", cause=error))

    def math(self, tex: str, *, display: bool = False, marked: str = "", macros: str | None = None) -> Typeset:
        """`marked` is the same TeX with the marks of `highlights.marked`; `macros` replace the preamble."""
        reply = self._reply(tex, display, "" if marked == tex else marked, self.preamble if macros is None else macros)
        if not reply["html"]:
            return Typeset(f"<code>{escape(tex)}</code>", tex, _error(reply))
        html = reply["html"].decode()
        if not display and reply["unbroken"] >= WIDE:
            html = f'<span class="kz-wide" tabindex="0">{html}</span>'
        return Typeset(html, reply["text"], _error(reply))

    def say(self, text: Text) -> str:
        return say(text, self.language)

    def prose(self, text: Text) -> str:
        """HTML for text in which only `$math$` and `code` in backticks are markup."""
        return substitute(self.say(text), lambda span: self.math(span.tex).html, _with_code)

    def plain(self, text: str) -> str:
        return substitute(text, lambda span: self.math(span.tex).text)

    def title(self, text: str) -> str:
        """A theme writes a title into the HTML as it is."""
        return substitute(text, lambda span: escape(self.math(span.tex).text))

    def save(self) -> set[str]:
        """Keep the formulas used since the last save, and return the CSS rules that they need."""
        self._known = {key: self._known[key] for key in self._used if "stopped" not in self._known[key]}
        if self._known.keys() != self._saved:
            self._store.put(self._key, self._known)
        self._saved, self._used = set(self._known), set()
        return {rule for reply in self._known.values() for rule in reply["rules"]}


def _error(reply: dict[str, Any]) -> Message | None:
    if "stopped" in reply:
        return message("typesetting.too-large", seconds=SECONDS, megabytes=MEGABYTES)
    if "error" not in reply:
        return None
    if "packages" in reply:
        return message("typesetting.unknown-package", name=reply["error"], known=tuple(reply["packages"]))
    if undefined := UNDEFINED.match(reply["error"]):
        return message("typesetting.unknown-command", command=undefined[1])
    return message("typesetting.bad-tex", error=reply["error"])


def _with_code(text: str) -> str:
    return CODE.sub(r"<code>\1</code>", escape(text))
