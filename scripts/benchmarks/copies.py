"""Copies of the site to measure on, so that the checkout and its caches are left alone."""

import shutil
from pathlib import Path
from typing import Any

from mkdocs.utils.yaml import yaml_load
from yaml import safe_dump

from kenzan.syntax.source import load

ROOT = Path(__file__).parents[2]
BUILD = ("mkdocs", "build", "--quiet")


def _config() -> dict[str, Any]:
    with (ROOT / "mkdocs.yml").open("rb") as file:
        return yaml_load(file)


def pages(folder: Path) -> list[Path]:
    found = [path for kind in ("md", "ipynb") for path in (folder / "docs").rglob(f"*.{kind}")]
    return sorted(path for path in found if not path.parent.name.startswith("."))


def ours(folder: Path) -> Path:
    for part in ("docs", "scripts/figures"):
        shutil.copytree(ROOT / part, folder / part)
    shutil.copy(ROOT / "mkdocs.yml", folder)
    return folder


def bare(folder: Path) -> Path:
    """Material alone on the same Markdown. A notebook's Markdown cells stand in for it."""
    shutil.copytree(ROOT / "docs", folder / "docs")
    for path in pages(folder):
        if path.suffix == ".ipynb":
            path.with_suffix(".md").write_text(load(path).text, "utf-8")
    config = safe_dump(_config() | {"plugins": ["search"]}).replace(".ipynb", ".md")
    (folder / "mkdocs.yml").write_text(config, "utf-8")
    return folder


def generated(folder: Path, page_count: int, step_count: int) -> Path:
    """Pages whose steps all differ; copies of real pages would share their cached verdicts."""
    shutil.copytree(ROOT / "docs/assets", folder / "docs/assets")
    (folder / "mkdocs.yml").write_text(safe_dump(_config() | {"nav": None}), "utf-8")
    for page in range(page_count):
        numbers = range(2 + page * step_count, 2 + (page + 1) * step_count)
        steps = (
            rf"$$\frac{{(x + {n})^2}}{{a}} = \frac{{x^2 + {2 * n} x + {n * n}}}{{a}} \tag{{{n}}}$$" for n in numbers
        )
        body = "".join(
            f"式 ({n}) では $x + {n}$ を展開します。\n\n{step}\n\n" for n, step in zip(numbers, steps, strict=True)
        )
        (folder / f"docs/{page}.md").write_text(f"---\ngiven: |\n  a > 0\n---\n# {page}\n\n{body}", "utf-8")
    return folder
