"""Watch what the author's code reads, from inside its own process. What cannot be seen is recorded as a doubt."""

import json
import os
import re
import site
import sys
import sysconfig
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import wraps
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from kenzan.checking.store import PACKAGE
from kenzan.core.tree import Node
from kenzan.site.run import inputs, project

PACKAGES = tuple(map(Path, [*site.getsitepackages(), site.getusersitepackages()]))
STANDARD = Path(sysconfig.get_path("stdlib"))
NO_DATA = (*PACKAGES, STANDARD, PACKAGE, Path.home() / ".ipython", *map(Path, ("/proc", "/sys", "/dev")))
# Python's audit events after which anything may have been read.
COMMANDS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn"}
OUT_OF_SIGHT = {*COMMANDS, "os.fork", "os.forkpty", "socket.connect"}
# Compiled code can open files unseen. That of these packages leaves the opening to Python.
IN_SIGHT = {"numpy", "scipy", "pandas", "sklearn", "statsmodels", "matplotlib", "PIL", "kiwisolver", "contourpy"}
IN_SIGHT |= {"fontTools", "flint", "gmpy2", "yaml", "markupsafe", "psutil", "rpds", "charset_normalizer"}


class Recorder:
    def __init__(self) -> None:
        self.reads = inputs.Reads()
        self._own = threading.local()  # set while we look at files ourselves
        self._made: set[Path] = set()

    def start(self) -> None:
        """From now on. An audit hook cannot be taken off again."""
        site_now = project.current()
        self._root, self._ignored = site_now.root, (*NO_DATA, site_now.cache)
        self._loaded = set(sys.modules)
        sys.addaudithook(self._audit)
        self._hear_status()
        self._hear_environment()

    def finish(self) -> str:
        """The record, as JSON."""
        with self._unheard():
            for name in set(sys.modules) - self._loaded:
                file = str(vars(sys.modules[name]).get("__file__")) if hasattr(sys.modules[name], "__dict__") else ""
                if file.endswith(tuple(EXTENSION_SUFFIXES)) and not _is_in_sight(Path(file)):
                    self.reads.doubt = name
            # What the run made for itself counts as it is left.
            for known, fingerprint in ((self.reads.contents, inputs.contents), (self.reads.statuses, inputs.status)):
                known |= {name: fingerprint(self._root / name) for name, found in known.items() if not found}
        return json.dumps(asdict(self.reads))

    def formula(self, page: str, key: str) -> Node:
        with self._unheard():
            return self.reads.formula(project.documents(), page, key)

    @contextmanager
    def _unheard(self) -> Iterator[None]:
        before, self._own.busy = self._is_busy(), True
        try:
            yield
        finally:
            self._own.busy = before

    def _is_busy(self) -> bool:
        return bool(vars(self._own).get("busy"))

    def _hear_status(self) -> None:
        """`exists` and its kin raise no audit event. All of them call `os.stat`."""
        real = os.stat

        @wraps(real)
        def stat(path: Any, *arguments: Any, **options: Any) -> os.stat_result:
            sys.audit("kenzan.stat", path)
            return real(path, *arguments, **options)

        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            able.add(stat)
        os.stat = stat

    def _hear_environment(self) -> None:
        class Heard(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, name: str) -> Any:
                sys.audit("kenzan.getenv", name)
                return super().__getitem__(name)

        os.environ.__class__ = Heard

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in HEARD and not self._is_busy():
            with self._unheard():
                self._hear(event, arguments, sys._getframe(1))

    def _hear(self, event: str, arguments: tuple[Any, ...], caller: FrameType) -> None:
        subject = arguments[0] if arguments else None
        if event == "open":
            self._opened(subject, arguments[2])
        elif event in ("os.listdir", "os.scandir"):
            if "importlib" not in caller.f_code.co_filename:  # a new module beside ours changes nothing
                self._note(subject or ".")
        elif event == "kenzan.stat":
            self._note(subject, only_status=True)
        elif event == "os.mkdir" and (path := self._path(subject)) and not path.exists():
            self._made.add(path)
        elif event == "sqlite3.connect":
            name = os.fsdecode(subject or "")
            name = unquote(urlsplit(name).path) if name.startswith("file:") else name
            self._note(name)
            self._note(name + "-wal")
        elif event == "kenzan.getenv" and _is_the_authors(caller):
            self.reads.variables.setdefault(str(subject), inputs.variable(str(subject)))
        elif event in OUT_OF_SIGHT or (event == "ctypes.dlopen" and _is_the_authors(caller)):
            self.reads.doubt = event
            for word in re.findall(r"[\w./-]+", str(arguments[:2])) if event in COMMANDS else ():
                if os.path.isfile(word):  # noqa: PTH113 - a word may be too long for a path
                    self._note(word)  # so that `serve` watches it

    def _opened(self, name: object, flags: int) -> None:
        if not (path := self._path(name)):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self.reads.written.append(os.path.relpath(path, self._root))
        if flags & (os.O_TRUNC | os.O_EXCL):
            self._made.add(path)
        elif not flags & os.O_WRONLY:
            self._note(path)

    def _note(self, name: object, *, only_status: bool = False) -> None:
        if not (path := self._path(name)):
            return
        if path.parent.name == "__pycache__" and path.name.count(".") == 2:
            path = Path(source_from_cache(str(path)))
        known = self.reads.statuses if only_status else self.reads.contents
        fingerprint = inputs.status if only_status else inputs.contents
        if (key := os.path.relpath(path, self._root)) not in known:
            known[key] = fingerprint(path) if self._made.isdisjoint([path, *path.parents]) else ""

    def _path(self, name: object) -> Path | None:
        if not isinstance(name, str | bytes | os.PathLike):
            return None
        path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 - a link may be pointed elsewhere
        return None if any(map(path.is_relative_to, self._ignored)) else path


HEARD = {"open", "os.listdir", "os.scandir", "os.mkdir", "sqlite3.connect", "ctypes.dlopen", *OUT_OF_SIGHT}
HEARD |= {"kenzan.stat", "kenzan.getenv"}
RECORDER = Recorder()  # one for the process, as the audit hook is


def _is_in_sight(module: Path) -> bool:
    packages = [module.relative_to(folder).parts[0] for folder in PACKAGES if module.is_relative_to(folder)]
    return packages[0] in IN_SIGHT if packages else module.is_relative_to(STANDARD)


def _is_the_authors(caller: FrameType) -> bool:
    """Whether the author's own code made the call, through at most the standard library's wrappers."""
    frame: FrameType | None = caller
    while frame and frame.f_globals.get("__name__") in (__name__, "os", "collections.abc", "ctypes"):
        frame = frame.f_back
    name = frame.f_code.co_filename if frame else "<"
    return not name.startswith("<frozen") and not any(map(Path(name).is_relative_to, NO_DATA))
