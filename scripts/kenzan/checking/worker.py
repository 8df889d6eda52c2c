"""A process that judges problems for `pool.Workers`: a pickled request in, a pickled answer out."""

import gc
import pickle
import signal
import sys
import traceback

from kenzan.checking.lifeline import follow_parent
from kenzan.checking.pool import Question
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
    gc.disable()
    import kenzan.engine.judge  # noqa: F401 - loaded while the collector is off

    gc.freeze()  # SymPy's many objects need not be searched for garbage again and again
    gc.enable()
    gc.set_threshold(50_000)
    pickle.dump(True, answers)  # ready
    answers.flush()
    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            return
        # Counted budgets decide verdicts. This limit only ends a library call that never returns, by ending us.
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            answer = (True, _answer(request))
        except Exception as error:
            answer = (False, "".join(traceback.format_exception_only(error)).strip())
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve()
