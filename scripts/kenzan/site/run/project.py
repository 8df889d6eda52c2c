"""Where a site keeps its pages and figure code, for the build and for code run by hand."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

VARIABLE = "KENZAN_PROJECT"
FIGURES = "scripts/figures"


@dataclass(frozen=True)
class Project:
    root: Path
    docs: Path
    figures: Path

    @property
    def cache(self) -> Path:
        return self.root / ".cache" / "kenzan"

    def environment(self) -> dict[str, str]:
        """Makes `current` return this project in a child process."""
        return {VARIABLE: json.dumps([str(self.root), str(self.docs), str(self.figures)])}


def current() -> Project:
    if VARIABLE in os.environ:
        return Project(*map(Path, json.loads(os.environ[VARIABLE])))
    here = Path.cwd()
    for folder in [*Path(sys.argv[0]).resolve().parents, here, *here.parents]:
        for name in ("mkdocs.yml", "mkdocs.yaml"):
            if (folder / name).is_file():
                return _configured(folder / name)
    raise LookupError("mkdocs.yml が見つかりません。サイトのフォルダの中で実行してください。")


def _configured(path: Path) -> Project:
    # BaseLoader reads `!ENV` and `!!python/name` as plain strings.
    config = yaml.load(path.read_text("utf-8"), yaml.BaseLoader)
    plugins = config.get("plugins", [])
    entries = [plugins] if isinstance(plugins, dict) else [entry for entry in plugins if isinstance(entry, dict)]
    options: dict[str, str] = next((entry["kenzan"] for entry in entries if entry.get("kenzan")), {})
    root = path.parent
    return Project(root, root / config.get("docs_dir", "docs"), root / options.get("figures", FIGURES))
