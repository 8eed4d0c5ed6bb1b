"""Imports, compiles and reads the default data in the background, so that the first paint need not wait."""

import time
from contextlib import suppress
from functools import cache
from threading import Event, Thread

from tlcore.errors import InputError

# Compiling holds the GIL for seconds, so it lets the first page after Home, and its charts, go first.
has_left_home = Event()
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
        from tlcore.data.catalog import DATASETS, load_dataset
        from tlcore.experiments.runner import run_trial
        from tlcore.experiments.settings import RunSettings
        from tlcore.ui.page_table import WARMED_UP
    finally:
        imported.set()
    has_left_home.wait()
    time.sleep(FIRST_PAGE)
    for method, data in WARMED_UP.items():
        small: dict[str, int] = {
            name: 20 for name in ("per_domain", "n_users") if name in DATASETS[data].options
        }
        run_trial(RunSettings(data, method, data_options=small), record_charts=True, last_step=2)
    for key in ("newsgroups", "ml-latest-small"):
        with suppress(InputError):  # its page says what is wrong with it
            load_dataset(key)
    # The two chapters whose fits are too slow to follow a slider.
    remedies.scene(remedies.KINDS[-1])
    for concepts in power_set.CONCEPTS:
        power_set.scene(0, concepts, power_set.SAMPLES[0])
    for sample in power_set.SAMPLES:
        power_set.scene(0, power_set.CONCEPTS[0], sample)
