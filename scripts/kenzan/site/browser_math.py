"""A site's own setup for typesetting in the browser, which the build replaces. Say what of it to move where."""

import re
from collections.abc import Iterator

from kenzan.core.diagnostic import Message, message
from kenzan.core.settings import Settings

LIBRARY = re.compile(r"mathjax|katex", re.I)
CONFIGURATION = re.compile(r"\bMathJax\s*=\s*\{|MathJax\.Hub\.Config|renderMathInElement\s*\(")
STRING = r"""(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
MACROS = re.compile(rf"""\b[mM]acros["']?\s*:\s*\{{((?:{STRING}|//.*|[^{{}}"'])*)\}}""")
MACRO = re.compile(rf"""["']?\\*([A-Za-z]+)["']?\s*:\s*\[?\s*({STRING})(?:\s*,\s*(\d)(?:\s*,\s*({STRING}))?\s*\])?""")
NUMBERING = re.compile(r"""\b(?:tags|autoNumber)["']?\s*:\s*["'](?:ams|all)""", re.I)
PACKAGE = re.compile(r"\[tex\]/(\w+)")
PACKAGE_LIST = re.compile(r"""\[\+\]["']\s*:\s*\[([^\]]*)\]""")
LOADED = ("ams", "autoload", "boldsymbol", "cancel", "color", "mathtools", "mhchem", "noerrors", "require")  # anyway
OTHER = re.compile(r"\b(environments|tagformat|tagSide|delimiters(?=\s*:\s*\{)|active)\s*:")


def advice(name: str, script: str, settings: Settings) -> Message | None:
    """For the script called `name`, unless the plugin's options already say all that it does."""
    if not CONFIGURATION.search(script):
        return None
    options = []
    if macros := [line for command, line in _macros(script) if not re.search(rf"\\{command}\b", settings.macros)]:
        options += ["macros: |", *(f"  {line}" for line in macros)]
    if NUMBERING.search(script) and not settings.ams:
        options.append("tags: ams")
    packages = PACKAGE.findall(script) + re.findall(r"\w+", " ".join(PACKAGE_LIST.findall(script)))
    if missing := [package for package in dict.fromkeys(packages) if package not in (*settings.packages, *LOADED)]:
        options.append(f"packages: [{', '.join(missing)}]")
    if options:
        lines = ["plugins:", "  - kenzan:", *(f"      {line}" for line in options)]
        return message("building.move-options", name=name, options="\n".join(lines))
    if others := tuple(dict.fromkeys(OTHER.findall(script))):
        return message("building.no-such-options", name=name, options=others)
    return None


def _macros(script: str) -> Iterator[tuple[str, str]]:
    """Each command, with its definition in TeX."""
    for block in MACROS.findall(script):
        for command, quoted, count, default in MACRO.findall(block):
            body = _unquoted(quoted)
            count = count or max(re.findall(r"#(\d)", body), default="")  # KaTeX counts for itself
            arguments = (f"[{count}]" if count else "") + (f"[{_unquoted(default)}]" if default else "")
            yield command, rf"\newcommand{{\{command}}}{arguments}{{{body}}}"


def _unquoted(string: str) -> str:
    return re.sub(r"\\(.)", r"\1", string[1:-1])
