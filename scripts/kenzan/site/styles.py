"""The files that every page shares: one stylesheet, the fonts that it names, and the scripts."""

import re
from pathlib import Path

from kenzan.site.mathjax import FONTS, MathJax, installed
from kenzan.store import Store, digest

ASSETS = Path(__file__).parent / "assets"
FOLDER = "assets/kenzan"
MAIN_FONT = f"{FOLDER}/fonts/mjx-ncm-n.woff2"


def shared(rules: set[str], mathjax: MathJax, store: Store) -> dict[str, bytes]:
    """By path under the site. `rules` are those of the glyphs that the site uses."""
    css = "\n".join([_base(mathjax, store), *sorted(rules)]) if rules else ""
    fonts = {name: (installed() / FONTS / name).read_bytes() for name in set(re.findall(r'url\("fonts/(.+?)"', css))}
    css += "".join(path.read_text("utf-8") for path in sorted(ASSETS.glob("*.css")))
    script = (ASSETS / "kenzan.js").read_text("utf-8")
    # Glyph rules come and go with the pages, so a browser must never pair new pages with an old stylesheet.
    named = {f"kenzan.{digest(text)[:8]}.{suffix}": text.encode() for suffix, text in (("css", css), ("js", script))}
    named |= {f"fonts/{name}": data for name, data in fonts.items()}
    return {f"{FOLDER}/{name}": data for name, data in named.items()}


def _base(mathjax: MathJax, store: Store) -> str:
    key = digest("styles", mathjax.version)
    css: str | None = store.get(key)
    if css is None:
        css = re.sub(r"\s+", " ", mathjax.ask(styles=True)["styles"])
        store.put(key, css)
    return css
