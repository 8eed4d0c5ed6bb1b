import signal
import subprocess
import sys

import pytest

INTERRUPTING = """
import signal, numpy as np
from tests.samples import feedback
from tlcore.methods.ranking.feedback import make_feedback
from tlcore.methods.stl.training import Schedule, Training

training = Training(make_feedback(*feedback()), 0, 4, "by user")
list(training.epochs(Schedule(0.01, 0.01, 1, 1, 3)))
signal.signal(signal.SIGALRM, signal.default_int_handler)
for delay in np.linspace(0.0003, 0.0006, 1000):
    try:
        signal.setitimer(signal.ITIMER_REAL, delay)
        while True:
            list(training.epochs(Schedule(0.01, 0.01, 500, 1, 3)))
    except KeyboardInterrupt:
        pass
"""


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_at_any_moment_of_an_stl_fit_is_a_keyboard_interrupt(request):
    ended = subprocess.run([sys.executable, "-c", INTERRUPTING], cwd=request.config.rootpath, timeout=300)
    assert ended.returncode == 0
