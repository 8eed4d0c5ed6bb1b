"""Twenty visitors at once. They speak Streamlit's own protocol, since twenty browsers would be the load."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import urlencode

import psutil
import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.browser.lab import PATIENCE
from tlcore.experiments.runner import run_trial
from tlcore.experiments.settings import RunSettings

VISITORS = 20
HEADLINES = ("Target accuracy", "Test RMSE")
PAGES = {
    "power_set": RunSettings("synthetic-text", "psf", {"max_iter": 10}, {"per_domain": 40}),
    "self_transfer": RunSettings("synthetic-ratings", "stl", {"n_epochs": 3}, {"n_users": 40}),
    "adaptation_machine": RunSettings("toy", "dam", split={"labels_per_class": 3}),
}


def visit(server, page, seed, start):
    """The headline figure of a finished run."""
    request = BackMsg()
    request.rerun_script.page_name = page
    settings = PAGES[page]
    query = {"data": settings.data, **settings.data_options, **settings.parameters, "seed": seed}
    with connect(f"ws://localhost:{server.port}/_stcore/stream", proxy=None, max_size=None) as socket:
        start.wait()
        request.rerun_script.query_string = urlencode({**query, "run": 1})
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            socket.send(request.SerializeToString())
            shown = list(elements(socket, request))
            assert not any(each.HasField("exception") or each.HasField("alert") for each in shown), shown
            for sent in (json.loads(each.bidi_component.json or "{}") for each in shown):
                if "film" in sent and not sent["status"]:
                    headline = json.loads(sent["film"])["headlines"][-1]
                    return next(value for label, value in headline if label in HEADLINES)
            request.rerun_script.query_string = urlencode(query)
            time.sleep(0.8)
    raise TimeoutError(page)


def elements(socket, request):
    """Those of one answer. Like a browser, the next request polls the fragment that asks for it."""
    while True:
        message = ForwardMsg.FromString(socket.recv(PATIENCE))
        if message.HasField("auto_rerun"):
            request.rerun_script.fragment_id = message.auto_rerun.fragment_id
        elif message.HasField("navigation"):
            request.rerun_script.page_script_hash = message.navigation.page_script_hash
        elif (
            message.HasField("script_finished")
            and message.script_finished != message.FINISHED_EARLY_FOR_RERUN
        ):
            return
        yield message.delta.new_element


def wave(server, visits):
    start = Barrier(len(visits))
    with ThreadPoolExecutor(len(visits)) as pool:
        return list(pool.map(lambda each: visit(server, *each, start), visits))


def expected(page, seed):
    settings = RunSettings(**{**vars(PAGES[page]), "seed": seed})
    scores = run_trial(settings).run.scores[settings.method]
    return f"{scores['rmse']:.4f}" if "rmse" in scores else f"{scores['accuracy']:.1%}"


@pytest.mark.slow
def test_twenty_visitors_get_their_own_results_and_the_memory_comes_back(classroom):
    visits = [(list(PAGES)[number % 3], number // 6) for number in range(VISITORS)]  # equal in pairs
    memory = psutil.Process(classroom.process.pid).memory_info
    wave(classroom, [(page, 99) for page in PAGES])
    before = memory().rss
    assert wave(classroom, visits) == [expected(*each) for each in visits]
    assert memory().rss < 1.25 * before
    assert "Traceback" not in classroom.log
