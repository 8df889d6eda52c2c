"""MathJax in a Node.js process, installed and started when a formula first needs it."""

import json
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any

from platformdirs import user_cache_path

from kenzan.checking.store import digest
from kenzan.core.diagnostic import message

NODE = Path(__file__).parent / "node"
FONTS = "node_modules/@mathjax/mathjax-newcm-font/chtml/woff2"
SECONDS, MEGABYTES = 10, 512  # for one formula; a real one takes milliseconds


class SetupError(Exception):
    """The machine or the configuration, not a page, keeps the site from being built. Its argument is a message."""


def installed() -> Path:
    """The folder whose `node_modules` holds the locked MathJax."""
    return npm_install(NODE)


def npm_install(package: Path) -> Path:
    """Install the lock file in the folder `package` into the user's cache, once."""
    lock = (package / "package-lock.json").read_text("utf-8")
    folder = user_cache_path("kenzan") / f"npm-{digest(lock)[:16]}"
    try:
        if not folder.exists():
            _install(package, folder)
    except OSError as error:
        cause = message("typesetting.cache-unwritable", folder=str(folder.parent), cause=str(error.strerror))
        raise SetupError(cause) from None
    return folder


def _install(package: Path, folder: Path) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = shutil.copytree(package, Path(scratch, "staged"), ignore=shutil.ignore_patterns("*.mjs", "*.py*"))
        command = [_program("npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        done = subprocess.run(command, cwd=staged, capture_output=True, encoding="utf-8", errors="replace")
        if done.returncode:
            raise SetupError(message("typesetting.npm-failed", output=done.stderr))
        with suppress(OSError):  # another build may have finished first
            staged.rename(folder)


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise SetupError(message("typesetting.no-program", name=name))


class MathJax:
    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    @cached_property
    def version(self) -> str:
        """Changes whenever a reply might."""
        return digest(*(path.read_text("utf-8") for path in sorted(NODE.glob("*.*"))))

    def start(self) -> subprocess.Popen[str]:
        if self._process is None:
            command = [_program("node"), f"--max-old-space-size={MEGABYTES}", str(NODE / "typeset.mjs"), str(SECONDS)]
            self._process = subprocess.Popen(
                command, cwd=installed(), stdin=PIPE, stdout=PIPE, stderr=DEVNULL, encoding="utf-8"
            )
        return self._process

    def styles(self) -> str:
        """The CSS that all math needs."""
        if reply := self._ask({"styles": True}):
            return str(reply["styles"])
        raise SetupError(message("typesetting.cannot-start", folder=str(installed())))

    def typeset(self, **request: str | bool) -> dict[str, Any]:
        """A reply marked `stopped` depends on the machine as well as on the request."""
        if reply := self._ask(request):
            return reply
        self.styles()  # tells a broken installation from a formula that is too much
        return {"stopped": True}

    def _ask(self, request: dict[str, str | bool]) -> dict[str, Any] | None:
        process = self.start()
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=process.stdin, flush=True)
        if line := process.stdout.readline():
            return dict(json.loads(line))
        self.close()
        return None

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None
