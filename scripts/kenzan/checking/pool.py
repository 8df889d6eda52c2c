"""Processes that can be killed, started only when there is something to judge."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from kenzan.checking.store import PACKAGE
from kenzan.engine.requests import Request

MOST_WORKERS = 8


@dataclass(frozen=True)
class Failure:
    """No answer came. This is never cached."""

    error: str = ""  # empty if the worker ran out of time or memory


class Workers:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.threads = ThreadPoolExecutor(min(cores, MOST_WORKERS))
        self.processes: dict[int, subprocess.Popen[bytes]] = {}  # one for each thread
        self.lock = threading.Lock()
        self.closed = False

    def map(self, requests: Iterable[Request]) -> Iterator[Any]:
        """The answers, in the order of the requests."""
        return self.threads.map(self._call, requests)

    def start(self) -> None:
        """Have one worker load its libraries ahead of the first call."""
        self.threads.submit(self._process)

    def _process(self) -> subprocess.Popen[bytes] | None:
        """That of the calling thread; None once the workers are closed."""
        with self.lock:
            if not self.closed and threading.get_ident() not in self.processes:
                self.processes[threading.get_ident()] = _start()
            return None if self.closed else self.processes[threading.get_ident()]

    def _call(self, request: Request) -> Any:
        if (process := self._process()) is None:
            return Failure()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
            succeeded, answer = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, RecursionError, pickle.UnpicklingError):
            _stop(self.processes.pop(threading.get_ident(), process))
            return Failure()
        return answer if succeeded else Failure(answer)

    def close(self) -> None:
        with self.lock:
            self.closed = True
            running = list(self.processes.values())
        for process in running:
            process.kill()
        self.threads.shutdown(cancel_futures=True)
        for process in running:
            _stop(process)


def _start() -> subprocess.Popen[bytes]:
    # A fixed hash seed fixes the order of SymPy's sets, and with it every verdict.
    paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {
        **os.environ,
        "PYTHONHASHSEED": "0",
        "SYMPY_CACHE_SIZE": "20000",
        # Each z3 context takes 8 MB. Left alone, glibc hands them back to the system and faults them in again.
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**27),
        "PYTHONPATH": os.pathsep.join(paths),
    }
    command = [sys.executable, "-P", "-m", "kenzan.checking.worker"]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment, start_new_session=True
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    with suppress(OSError), process:
        pass
