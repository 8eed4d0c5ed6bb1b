"""Users' files to data sets: `read_table` gives cells, `read_domains` and `read_ratings` their meaning."""

from tlcore.data.readers.domain_columns import DomainColumns, guess_domain_columns
from tlcore.data.readers.domains import read_domains, read_value_domains, suggest_cuts
from tlcore.data.readers.files import read_table, read_tables
from tlcore.data.readers.labels import Cuts
from tlcore.data.readers.rating_columns import RatingColumns, guess_rating_columns
from tlcore.data.readers.ratings import read_ratings
from tlcore.data.readers.table import SEPARATORS, Table, TableOptions
from tlcore.features.words import TextSettings

__all__ = [
    "SEPARATORS",
    "Cuts",
    "DomainColumns",
    "RatingColumns",
    "Table",
    "TableOptions",
    "TextSettings",
    "guess_domain_columns",
    "guess_rating_columns",
    "read_domains",
    "read_ratings",
    "read_table",
    "read_tables",
    "read_value_domains",
    "suggest_cuts",
]
