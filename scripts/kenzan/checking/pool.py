"""Processes that can be killed, started only when there is something to judge."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from kenzan.checking.lifeline import lifeline
from kenzan.checking.store import PACKAGE
from kenzan.core.diagnostic import Message, message

if TYPE_CHECKING:
    from kenzan.engine.requests import Request
    from kenzan.infer.requests import AuditRows

Question: TypeAlias = "Request | AuditRows"
MOST_WORKERS = 8
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # fixes the order of SymPy's sets, and with it every verdict
    "PYTHONINTMAXSTRDIGITS": "0",  # the parser has its own limit on the length of numbers
    "SYMPY_CACHE_SIZE": "20000",
    # Each z3 context takes 8 MB. Left alone, glibc hands them back to the system and faults them in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}


@dataclass(frozen=True)
class Failure:
    """No answer came. This is never cached."""

    message: Message


def internal_error(error: str) -> Message:
    return message("workers.internal-error", error=" ".join(error.replace("`", "'").split())[:300])


class Worker:
    def __init__(self) -> None:
        paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        environment = os.environ | ENVIRONMENT | lifeline() | {"PYTHONPATH": os.pathsep.join(paths)}
        command = [sys.executable, "-P", "-m", "kenzan.checking.worker"]
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._log, env=environment, start_new_session=True
        )
        self.ready = False

    def ask(self, request: bytes) -> Any:
        assert self.process.stdin and self.process.stdout
        self.ready = self.ready or pickle.load(self.process.stdout)
        self.process.stdin.write(request)
        self.process.stdin.flush()
        succeeded, answer = pickle.load(self.process.stdout)
        return answer if succeeded else Failure(internal_error(answer))

    def cause_of_death(self) -> Message:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        if self.process.returncode == -signal.SIGPROF:
            return message("workers.out-of-time")
        if self.process.returncode == -signal.SIGKILL:
            return message("workers.killed")
        self._log.seek(0)
        last_words = self._log.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
        said = last_words.replace("`", "'") or f"exit status {self.process.returncode}"
        return message("workers.crashed", error=said) if self.ready else message("workers.cannot-start", error=said)

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self._log, self.process:
            pass


class Workers:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.threads = ThreadPoolExecutor(min(cores, MOST_WORKERS))
        self.running: dict[int, Worker] = {}  # one for each thread
        self.lock = threading.Lock()
        self.closed = False
        self._cannot_start: Failure | None = None

    def map(self, requests: Iterable[Question]) -> Iterator[Any]:
        """The answers, in the order of the requests."""
        self._cannot_start = None
        return self.threads.map(self._call, requests)

    def start(self) -> None:
        """Have one worker load its libraries ahead of the first call."""
        self.threads.submit(self._worker)

    def _worker(self) -> Worker | None:
        """That of the calling thread; None once the workers are closed."""
        with self.lock:
            if not self.closed and threading.get_ident() not in self.running:
                self.running[threading.get_ident()] = Worker()
            return None if self.closed else self.running[threading.get_ident()]

    def _call(self, request: Question) -> Any:
        if self._cannot_start or (worker := self._worker()) is None:
            return self._cannot_start or Failure(message("workers.killed"))
        try:
            return worker.ask(pickle.dumps(request))
        except RecursionError as error:
            failure = Failure(internal_error(repr(error)))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            failure = Failure(worker.cause_of_death())
        self._cannot_start = failure if failure.message.code == "workers.cannot-start" else None
        self.running.pop(threading.get_ident()).stop()
        return failure

    def rest(self) -> None:
        """Give the workers' memory back. They start again when they are needed."""
        with self.lock:
            idle, self.running = self.running.values(), {}
        for worker in idle:
            worker.stop()

    def close(self) -> None:
        with self.lock:
            self.closed = True
            running = list(self.running.values())
        for worker in running:
            worker.process.kill()
        self.threads.shutdown(cancel_futures=True)
        self.rest()
