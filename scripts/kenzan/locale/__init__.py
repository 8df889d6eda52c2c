"""The wording of every message, in Japanese and English.

A code such as `brackets.unclosed` names a gettext domain, here `ja/brackets.po` and `en/brackets.po`, and its entry.
"""

import os
from functools import cache
from gettext import GNUTranslations, NullTranslations
from io import BytesIO
from pathlib import Path

import polib

LANGUAGES = ("ja", "en")
FOLDER = Path(__file__).parent


def nearest_language(tag: str) -> str:
    """For a locale such as `ja_JP.UTF-8`, or a theme's language. One that names no language gets Japanese."""
    return "ja" if tag.lower().startswith("ja") or tag.partition(".")[0] in ("", "C", "POSIX") else "en"


def user_language() -> str:
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return nearest_language(next(filter(None, settings), ""))


def template(code: str, language: str) -> str:
    """The text of a message, with `%(name)s` for each argument."""
    return _catalogue(code.partition(".")[0], language).gettext(code)


@cache
def _catalogue(domain: str, language: str) -> NullTranslations:
    """Compiled on first use, so that no generated file can fall behind its source."""
    if not domain.isidentifier() or not domain.isascii():
        return NullTranslations()
    entries = polib.pofile(str(FOLDER / language / f"{domain}.po"), encoding="utf-8")
    entries.metadata = {"Content-Type": "text/plain; charset=UTF-8"}
    return GNUTranslations(BytesIO(entries.to_binary()))
