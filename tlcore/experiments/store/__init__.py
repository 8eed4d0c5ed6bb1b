"""Saved runs."""

from tlcore.experiments.store.database import StoreError
from tlcore.experiments.store.runs import RunStore, default_name, export_run, import_run, without_rows

__all__ = ["RunStore", "StoreError", "default_name", "export_run", "import_run", "without_rows"]
