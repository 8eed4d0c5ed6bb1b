"""Temporary: the results of sweeps still import this name from here."""

from tlcore.ui.charts import chart_grid as chart_grid
