"""What a visitor may ask of the server. A classroom's is shared, so its limits are smaller."""

from dataclasses import dataclass

from tlcore.data.readers.table import MAX_FILE_BYTES, MEGABYTE
from tlcore.experiments import settings
from tlcore.home import is_classroom


@dataclass(frozen=True)
class Limits:
    budget: settings.Budget
    upload_megabytes: int
    run_seconds: float | None
    waiting_jobs: int


ALONE = Limits(settings.ALONE, MAX_FILE_BYTES // MEGABYTE, None, 100)
CLASSROOM = Limits(settings.Budget(memory_megabytes=500, sweep_cells=60), 10, 120, 60)


def limits() -> Limits:
    return CLASSROOM if is_classroom() else ALONE
