"""Sites in temporary folders, built and served as their authors would."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from signal import SIGINT
from textwrap import dedent
from urllib.request import urlopen

from bs4 import BeautifulSoup

ROOT = Path(__file__).parents[1]
CONFIG = """\
site_name: 試し
theme: {name: material, language: ja, font: false}
plugins: [search, kenzan]
markdown_extensions: [admonition, attr_list]
validation: {anchors: warn}
"""


def notebook(*cells: str) -> str:
    """Cells that start with `>>> ` are code, and a comment `# tag: name` in one gives it that tag."""

    def cell(text: str) -> dict:
        tags = re.findall(r"# tag: (\S+)", text)
        code = {"cell_type": "code", "outputs": [], "execution_count": None}
        kind = code if text.startswith(">>> ") else {"cell_type": "markdown"}
        return kind | {
            "metadata": {"tags": tags} if tags else {},
            "source": text.removeprefix(">>> ").splitlines(keepends=True),
        }

    content = {"cells": [cell(text) for text in cells], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1, ensure_ascii=False)


@dataclass
class Site:
    root: Path

    def write(self, files: dict[str, str]) -> "Site":
        defaults = {} if (self.root / "mkdocs.yml").exists() else {"mkdocs.yml": CONFIG}
        for name, text in (defaults | files).items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(dedent(text).lstrip("\n"), "utf-8")
        return self

    def copy(self, folder: Path) -> "Site":
        return Site(shutil.copytree(self.root, folder / "copy", symlinks=True))

    def edit(self, name: str, old: str, new: str) -> None:
        text = (self.root / name).read_text("utf-8")
        assert old in text
        (self.root / name).write_text(text.replace(old, new), "utf-8")

    def python(self, *arguments: str, folder: str = ".", **environment: str) -> subprocess.CompletedProcess[str]:
        options = {"cwd": self.root / folder, "env": os.environ | environment, "timeout": 500}
        return subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", **options)

    def build(self, *arguments: str, **environment: str) -> str:
        done = self.python("-m", "mkdocs", "build", "--strict", *arguments, **environment)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def fail(self, *arguments: str, **environment: str) -> str:
        """The output of a plain build that must fail, without a traceback."""
        done = self.python("-m", "mkdocs", "build", *arguments, **environment)
        assert done.returncode == 1, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def page(self, url: str = "") -> BeautifulSoup:
        return BeautifulSoup((self.root / "site" / url / "index.html").read_text("utf-8"), "html.parser")

    def line(self, name: str, text: str) -> int:
        lines = (self.root / name).read_text("utf-8").splitlines()
        return next(number for number, line in enumerate(lines, 1) if text in line)

    @contextmanager
    def serve(self) -> Iterator[str]:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        command = [sys.executable, "-m", "mkdocs", "serve", "--strict", "--dev-addr", address]
        with subprocess.Popen(command, cwd=self.root) as server:
            try:
                yield f"http://{address}/"
            finally:
                server.send_signal(SIGINT)
                with suppress(subprocess.TimeoutExpired):
                    server.wait(20)
                server.kill()


def served(url: str, pattern: str) -> BeautifulSoup:
    """The page, once it matches."""
    for _ in range(600):
        with suppress(OSError), urlopen(url, timeout=60) as response:
            if re.search(pattern, html := response.read().decode()):
                return BeautifulSoup(html, "html.parser")
        time.sleep(0.1)
    raise AssertionError(f"{url} never showed {pattern}")
