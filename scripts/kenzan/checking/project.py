"""What a site's mkdocs.yml says about its pages. It is only read: no hook or plugin runs."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePath
from typing import Any

import yaml

from kenzan.core.diagnostic import message
from kenzan.core.settings import Mode, Settings

CONFIG_NAMES = ("mkdocs.yml", "mkdocs.yaml")
FIGURES = "scripts/figures"
JUPYTER = "mkdocs-jupyter"
SNIPPETS = "pymdownx.snippets"
TAGS = ("none", "ams")
Options = Mapping[str, Any]


class ConfigError(Exception):
    """mkdocs.yml cannot be followed. Its argument is a message."""


@dataclass(frozen=True)
class Project:
    root: Path
    docs: Path
    figures: Path
    settings: Settings = field(default_factory=Settings)
    notebooks: bool = True
    plugins: Mapping[str, Options] = field(default_factory=dict)  # by name, without the theme's prefix
    snippets: Options | None = None
    unpublished: str = ""  # patterns, as in .gitignore
    has_hooks: bool = False

    @property
    def cache(self) -> Path:
        return self.root / ".cache" / "kenzan"

    def is_jupyters(self, path: Path) -> bool:
        """Whether the options of mkdocs-jupyter, if the site lists it, take the file in."""
        if JUPYTER not in self.plugins or path.suffix not in (".ipynb", ".py", ".md"):
            return False
        options = self.plugins[JUPYTER]
        return matches(path, options.get("include", ["*"])) and not matches(path, options.get("ignore", []))


def matches(path: PurePath, patterns: list[str]) -> bool:
    return any(path.match(pattern) for pattern in patterns)


def settings_from(options: Options) -> Settings:
    mode, packages = Mode(options.get("check", "strict")), tuple(options.get("packages") or ())
    return Settings(mode, options.get("macros") or "", options.get("tags") == "ams", packages)


def nearest(path: Path) -> Project | None:
    """The site whose mkdocs.yml is in the folder `path`, or is the first above it."""
    start = Path(os.path.abspath(path))  # noqa: PTH100 - a linked folder belongs to the site that links it
    for config in (folder / name for folder in (start, *start.parents) for name in CONFIG_NAMES):
        if os.path.isfile(config):  # noqa: PTH113 - which also says no for a folder that we may not enter
            return _configured(config, config.stat().st_mtime_ns)
    return None


@lru_cache(maxsize=16)
def _configured(path: Path, _version: int) -> Project:
    try:
        return _project(path.parent, _read(path))
    except (OSError, ValueError, TypeError, AttributeError, RecursionError, yaml.YAMLError) as error:
        raise ConfigError(message("command.bad-config", path=str(path), reason=" ".join(str(error).split()))) from None


def _project(root: Path, config: Options) -> Project:
    plugins = _by_name(config.get("plugins"))
    options = plugins.get("kenzan", {})
    for name, choices in (("check", tuple(Mode)), ("tags", TAGS)):
        if options.get(name, choices[0]) not in choices:
            listed = tuple(map(str, choices))
            raise ConfigError(message("command.bad-option", folder=str(root), name=name, choices=listed))
    if not isinstance(options.get("macros") or "", str):
        raise ConfigError(message("command.macros-not-a-block", folder=str(root)))
    return Project(
        root,
        Path(os.path.normpath(root / config.get("docs_dir", "docs"))),
        Path(os.path.normpath(root / options.get("figures", FIGURES))),
        settings_from(options),
        options.get("notebooks", True),
        plugins,
        _by_name(config.get("markdown_extensions")).get(SNIPPETS),
        "\n".join(["/templates/", config.get("exclude_docs") or "", config.get("draft_docs") or ""]),
        bool(config.get("hooks")),
    )


def _by_name(entries: Any) -> dict[str, Options]:
    """MkDocs takes a mapping, or a list of names and mappings."""
    found: dict[str, Any] = {}
    for entry in entries if isinstance(entries, list) else [entries or {}]:
        found |= entry if isinstance(entry, dict) else {entry: None}
    named = {name.removeprefix("material/"): options or {} for name, options in found.items()}
    return {name: options for name, options in named.items() if options.get("enabled", True)}


def _read(path: Path) -> Options:
    from mergedeep import merge  # as MkDocs does
    from yaml_env_tag import construct_env_tag

    class Loader(yaml.CSafeLoader):
        pass

    Loader.add_constructor("!ENV", construct_env_tag)
    # `!!python/name` would import code. `!relative` keeps its placeholder, which the snippets' reader fills in.
    Loader.add_constructor("!relative", lambda _, node: node.value or "$page_dir")
    Loader.add_multi_constructor("", lambda *_: None)
    config = yaml.load(path.read_text("utf-8-sig"), Loader) or {}
    return merge({}, _read(path.parent / config["INHERIT"]), config) if "INHERIT" in config else config
