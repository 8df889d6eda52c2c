"""A process that judges problems for `pool.Workers`: a pickled request in, a pickled answer out."""

import gc
import pickle
import signal
import sys
import traceback

from kenzan.checking.lifeline import follow_parent
from kenzan.checking.pool import FEW_COLLECTIONS, Failure, Question, internal_error
from kenzan.engine.requests import Request

CPU_SECONDS = 60


def _answer(request: Question) -> object:
    from kenzan.engine import judge

    if isinstance(request, Request):
        return judge.answer(request)
    from kenzan.infer import verdicts  # a strict check need not load the audit

    return verdicts.answer(request)


def serve() -> None:
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    follow_parent()
    gc.set_threshold(FEW_COLLECTIONS)
    import kenzan.engine.judge  # noqa: F401 - a fault of the installation must show before the first request

    answer: object = True  # ready
    gc.freeze()
    while True:
        answers.write(pickle.dumps(answer))
        answers.flush()
        # What outlives a request is in a cache, and need not be searched for garbage again and again.
        gc.collect()
        gc.freeze()
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        # Counted budgets decide verdicts. This limit only ends a library call that never returns, by ending us.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            answer = _answer(request)
        except Exception as error:
            answer = Failure(internal_error("".join(traceback.format_exception_only(error))))


if __name__ == "__main__":
    serve()
