"""Imports, compiles and reads the default data in the background, so that the first paint need not wait."""

import time
from contextlib import suppress
from functools import cache
from threading import Event, Thread

from tlcore.errors import InputError

# Compiling holds the GIL, so the first page and its charts go first. After that, Home needs no server.
FIRST_PAGE = 2.0  # seconds


@cache
def warm_up() -> Event:
    """The event is set once the libraries are in. Two threads that import them at once can deadlock."""
    imported = Event()
    Thread(target=_work, args=(imported,), name="tlcore warm-up", daemon=True).start()
    return imported


def _work(imported: Event) -> None:
    try:
        from tlcore.course.chapters import power_set, remedies
        from tlcore.data.catalog import load_dataset
        from tlcore.experiments.settings import RunSettings
        from tlcore.views import record
    finally:
        imported.set()
    time.sleep(FIRST_PAGE)
    record(RunSettings("demo-text", "psf"), last_step=2)  # first, since Home leads to it
    for method in ("stl", "recommender"):
        record(RunSettings("synthetic-ratings", method, data_options={"n_users": 20}), last_step=2)
    for key in ("newsgroups", "ml-latest-small"):
        with suppress(InputError):  # its page says what is wrong with it
            load_dataset(key)
    # The two chapters whose fits are too slow to follow a slider.
    remedies.scene(remedies.KINDS[-1])
    for concepts in power_set.CONCEPTS:
        power_set.scene(0, concepts, power_set.SAMPLES[0])
    for sample in power_set.SAMPLES:
        power_set.scene(0, power_set.CONCEPTS[0], sample)
