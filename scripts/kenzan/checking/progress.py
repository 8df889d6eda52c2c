"""One line on the terminal that says what is still being done."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from kenzan.core.diagnostic import Message, message, say

BAR = 20


class Status:
    def __init__(self, language: str, *, shown: bool = True) -> None:
        self._language, self._shown = language, shown and sys.stderr.isatty()
        self._tasks: dict[object, Message] = {}
        self._lock = threading.Lock()

    def checking(self, done: int, total: int) -> None:
        bar = f"{'#' * (BAR * done // total):{BAR}}"
        self._show("checking", message("command.checking", bar=bar, done=done, total=total) if done < total else None)

    @contextmanager
    def doing(self, what: Message) -> Iterator[None]:
        self._show(what, what)
        try:
            yield
        finally:
            self._show(what, None)

    def _show(self, task: object, what: Message | None) -> None:
        with self._lock:
            if what:
                self._tasks[task] = what
            else:
                self._tasks.pop(task, None)
            if self._shown:
                # A line that wraps cannot be redrawn, and Japanese characters are two columns wide.
                line = say(tuple(self._tasks.values()), self._language)[: shutil.get_terminal_size().columns - 16]
                click.echo(f"\r\033[K{line}", nl=False, err=True)

    def close(self) -> None:
        with self._lock:
            if self._shown and self._tasks:
                click.echo("\r\033[K", nl=False, err=True)
            self._shown = False
