"""Helper processes: end one, with all that it started, when whoever wanted it is gone; and quote why one died."""

import os
import threading
import time
from contextlib import suppress

PARENT = "KENZAN_PARENT"
PATIENCE = 0.5  # seconds


def lifeline() -> dict[str, str]:
    """For the environment of a child that will call `follow_parent`."""
    return {PARENT: str(os.getpid())}


def follow_parent() -> None:
    """A parent that is killed cannot tell us, so we watch."""
    parent = int(os.environ.pop(PARENT))

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(PATIENCE)
        kill_family(os.getpid())

    threading.Thread(target=watch, daemon=True).start()


def last_words(log: bytes, status: int | None) -> str:
    return quotable(log.decode("utf-8", "replace").strip().rpartition("\n")[2]) or f"exit status {status}"


def quotable(text: str) -> str:
    """For a message, which sets it in backticks."""
    return " ".join(text.replace("`", "'").split())[:500]


def kill_family(pid: int) -> None:
    import psutil  # needed only when something has gone wrong

    with suppress(psutil.Error):
        head = psutil.Process(pid)
        for process in [*head.children(recursive=True), head]:
            with suppress(psutil.Error):
                process.kill()
