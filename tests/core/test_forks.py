import os
import signal
import threading
import time

import pytest
from numba.core.compiler_lock import global_compiler_lock

from diskel.core import batch
from diskel.core.forks import cached_property
from diskel.retrieval.galleries import gallery

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="uses fork"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


class Slow:
    def __init__(self, work):
        self.work = work

    @cached_property
    def value(self):
        return self.work()


def holding(lock):
    def hold(work):
        with lock:
            work()

    return hold


@pytest.mark.parametrize(
    "hold",
    [*map(holding, (gallery._CHANGING, batch._Bar.get_lock(), global_compiler_lock)), lambda work: Slow(work).value],
)
def test_a_child_that_is_forked_while_a_thread_is_busy_does_not_hang(hold):
    begun = threading.Event()
    thread = threading.Thread(target=hold, args=[lambda: (begun.set(), time.sleep(0.1))])
    thread.start()
    begun.wait()
    if not (child := os.fork()):
        signal.alarm(20)
        hold(lambda: None)
        os._exit(0)
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
