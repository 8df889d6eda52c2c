"""End a helper process, and all that it started, when the build or the command that wanted it is gone."""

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


def kill_family(pid: int) -> None:
    import psutil  # needed only when something has gone wrong

    with suppress(psutil.Error):
        head = psutil.Process(pid)
        for process in [*head.children(recursive=True), head]:
            with suppress(psutil.Error):
                process.kill()
