"""Processes that can be killed, started only when there is something to judge."""

import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeAlias

from kenzan.checking.lifeline import last_words, lifeline, quotable
from kenzan.checking.store import PACKAGE
from kenzan.core.diagnostic import Message, message

if TYPE_CHECKING:
    from kenzan.engine.requests import Request
    from kenzan.infer.requests import AuditRows

Question: TypeAlias = "Request | AuditRows"
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MOST_WORKERS = 8
FEW_COLLECTIONS = 300_000  # new objects between searches for garbage; a check makes many, and drops few
# Starting a worker costs as much as so many usual steps. For fewer, it waits to see if they are slow ones.
WORTH_A_START, PATIENCE = 20, 1.0  # requests, seconds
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
    return message("workers.internal-error", error=quotable(error))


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
        self.ready = self.is_lost = False

    def ask(self, request: Question) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            self.ready = self.ready or pickle.load(self.process.stdout)
            self.process.stdin.write(pickle.dumps(request))
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.is_lost = True
            return Failure(self._cause_of_death())

    def _cause_of_death(self) -> Message:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        if self.process.returncode == -signal.SIGPROF:
            return message("workers.out-of-time")
        if self.process.returncode == -signal.SIGKILL:
            return message("workers.killed")
        self._log.seek(0)
        said = last_words(self._log.read(), self.process.returncode)
        return message("workers.crashed", error=said) if self.ready else message("workers.cannot-start", error=said)

    def stop(self) -> None:
        self.process.kill()
        with suppress(OSError), self._log, self.process:
            pass


class Deal:
    """Requests shared out in runs. Neighbours have much in common, and a worker remembers what it has worked out."""

    def __init__(self, requests: list[tuple[str, Question]], seats: int) -> None:
        size = math.ceil(len(requests) / seats)
        self.shares = [deque(requests[seat * size : (seat + 1) * size]) for seat in range(seats)]
        self.answers: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self.ended = threading.Event()
        self._lock = threading.Lock()

    def take(self, seat: int) -> tuple[str, Question] | None:
        """The next of the seat's own run, or else the last of the longest."""
        with self._lock:
            longest = max(self.shares, key=len)
            if self.ended.is_set() or not longest:
                return None
            return self.shares[seat].popleft() if self.shares[seat] else longest.pop()


class Workers:
    """Each seat has a thread, and from its first request on a worker."""

    def __init__(self) -> None:
        self._seats = min(CORES, MOST_WORKERS)
        self._threads = ThreadPoolExecutor(self._seats)
        self.running: dict[int, Worker] = {}  # by seat
        self._lock = threading.Lock()
        self._closed = False
        self._cannot_start: Failure | None = None

    def answer(self, requests: Mapping[str, Question]) -> Iterator[tuple[str, Any]]:
        """Each key with its answer, as they come."""
        self._cannot_start = None
        deal = Deal(list(requests.items()), self._seats)
        tasks = [self._threads.submit(self._work, seat, deal) for seat in range(self._seats)]
        try:
            for _ in requests:
                yield deal.answers.get()
        finally:
            deal.ended.set()
        wait(tasks)

    def _work(self, seat: int, deal: Deal) -> None:
        if seat and seat not in self.running and len(deal.shares[seat]) < WORTH_A_START:
            deal.ended.wait(PATIENCE)
        while taken := deal.take(seat):
            key, request = taken
            deal.answers.put((key, self._call(seat, request)))

    def start(self, seat: int = 0) -> Worker | None:
        """The seat's worker, which loads its libraries meanwhile; None once the workers are closed."""
        with self._lock:
            if not self._closed and seat not in self.running:
                self.running[seat] = Worker()
            return None if self._closed else self.running[seat]

    def _call(self, seat: int, request: Question) -> Any:
        try:
            if self._cannot_start or not (worker := self.start(seat)):
                return self._cannot_start or Failure(message("workers.killed"))
            answer = worker.ask(request)
        except Exception as error:  # such as a formula too deep to pickle, or no room for a process
            return Failure(internal_error(repr(error)))
        if worker.is_lost:
            self._cannot_start = answer if answer.message.code == "workers.cannot-start" else None
            self.running.pop(seat).stop()
        return answer

    def rest(self) -> None:
        """Give the workers' memory back. They start again when they are needed."""
        with self._lock:
            idle, self.running = self.running.values(), {}
        for worker in idle:
            worker.stop()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in list(self.running.values()):
                worker.process.kill()
        self._threads.shutdown()
        self.rest()
