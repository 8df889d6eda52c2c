"""The files that every page shares: one stylesheet, the fonts that it names, and the script."""

import json
import re
from pathlib import Path

from kenzan.checking.store import Store, digest
from kenzan.core.diagnostic import message, say
from kenzan.site.math.mathjax import FONTS, MathJax, installed

ASSETS = Path(__file__).parent / "assets"
FOLDER = "assets/kenzan"
FONT = re.compile(r'url\("fonts/(.+?)"\)')
# These two set the height of lines and the space at line breaks: text would jump if they came late.
SPACERS = ("zero", "brk")
FONT_CLASS = re.compile(r"NCM-([\w-]+)")
SCRIPTS = ("previews", "panels", "displays", "jumps")
WORDS = {
    "copy": message("panel.copy"),
    "copied": message("panel.copied"),
    "symbols": message("panel.symbols"),
    "goToRow": message("panel.go-to-row"),
    "goToDefinition": message("panel.go-to-definition"),
    "unavailable": message("panel.unavailable"),
    "retry": message("panel.retry"),
    "preview": message("panel.preview"),
}


def shared(rules: set[str], mathjax: MathJax, store: Store, language: str) -> dict[str, bytes]:
    """By path under the site. `rules` are those of the glyphs that the site uses."""
    css = "\n".join([_base(mathjax, store), *sorted(rules)]) if rules else ""
    css += "".join(path.read_text("utf-8") for path in sorted(ASSETS.glob("*.css")))
    script = _script(language)
    # Glyph rules come and go with the pages, so a browser must never pair new pages with an old stylesheet.
    named = {f"kenzan.{digest(text)[:8]}.{suffix}": text.encode() for suffix, text in (("css", css), ("js", script))}
    folder = installed() / FONTS if rules else Path()
    named |= {f"fonts/{name}": (folder / name).read_bytes() for name in set(FONT.findall(css))}
    return {f"{FOLDER}/{name}": data for name, data in named.items()}


def _script(language: str) -> str:
    """The scripts share one scope, which the page's other scripts cannot see."""
    words = json.dumps({name: say(text, language) for name, text in WORDS.items()}, ensure_ascii=False)
    code = "\n".join((ASSETS / f"{name}.js").read_text("utf-8") for name in SCRIPTS)
    return f"(() => {{\nconst words = {words};\n{code}}})();\n"


def fonts_of(html: str) -> list[str]:
    """The paths of the fonts that a page's math is set in."""
    names = sorted({name.lower() for name in FONT_CLASS.findall(html)} - set(SPACERS))
    return [f"{FOLDER}/fonts/mjx-ncm-{name}.woff2" for name in (*SPACERS, *names)] if names else []


def _base(mathjax: MathJax, store: Store) -> str:
    key = digest("styles", mathjax.version)
    css: str | None = store.get(key)
    if css is None:
        css = re.sub(r"\s+", " ", mathjax.styles())
        store.put(key, css)
    return css
