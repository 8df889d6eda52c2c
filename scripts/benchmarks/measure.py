"""What a command costs, with every process that it starts."""

import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    megabytes: float
    output: str


@dataclass(frozen=True)
class Row:
    what: str
    ours: float
    beside: str
    theirs: float
    unit: str
    goal: str

    def __str__(self) -> str:
        ratio = f"{self.ours / self.theirs:.2f}" if self.theirs else "-"
        ours, theirs = (f"{float(f'{value:.3g}'):g} {self.unit}".strip() for value in (self.ours, self.theirs))
        return f"| {' | '.join([self.what, ours, self.beside, theirs, ratio, self.goal])} |"


def timed(folder: Path, *command: str) -> float:
    """Seconds, with nothing watching."""
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start


def watched(folder: Path, *command: str, statuses: tuple[int, ...] = (0,)) -> Cost:
    """Sample the process tree: a worker that is killed and never waited for would be missing from `getrusage`."""
    cpu: dict[int, float] = {}
    memory, done = [0], Event()

    def sample(root: psutil.Process) -> None:
        while not done.wait(0.05):
            with suppress(psutil.Error):
                tree = [root, *root.children(recursive=True)]
                cpu.update({process.pid: sum(process.cpu_times()[:2]) for process in tree})
                memory.append(sum(process.memory_info().rss for process in tree))

    with tempfile.TemporaryFile("w+", encoding="utf-8") as log:
        start = time.perf_counter()
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        Thread(target=sample, args=[process]).start()
        status = process.wait()
        seconds = time.perf_counter() - start
        done.set()
        log.seek(0)
        output = log.read()
    if status not in statuses:
        raise SystemExit(f"{' '.join(command)} が失敗しました。\n{output}")
    return Cost(seconds, sum(cpu.values()), max(memory) / 1e6, output)
