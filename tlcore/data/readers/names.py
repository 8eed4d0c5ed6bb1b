"""What people call their columns."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

DOMAIN = {"domain", "domaine", "dominio", "domäne"}
MAYBE_DOMAIN = {"source", "dataset", "corpus", "site", "category", "product", "department", "group", "split"}
LABEL = {"label", "class", "sentiment", "polarity", "y", "klasse", "classe", "clase", "etiqueta", "étiquette"}
MAYBE_LABEL = {"target", "outcome", "category", "topic", "tag", "spam"}
SCORE = {"rating", "star", "score", "overall", "grade", "bewertung", "sterne", "nota", "rate"}
TEXT = {"text", "review", "sentence", "document", "body", "content", "comment", "message", "tweet", "texte"}
USER = {"user", "uid", "customer", "reviewer", "member", "visitor", "person", "client", "account", "reader"}
ITEM = {"item", "iid", "movie", "film", "product", "book", "song", "track", "article", "asin", "isbn", "sku"}
TITLE = {"title", "name", "titel", "titre"}
ID = {"id", "index", "idx", "row", "unnamed", "key", "uuid", "no", "nr"}
TIME = {"time", "timestamp", "date", "datetime", "ts", "created", "updated"}
_KNOWN = DOMAIN | MAYBE_DOMAIN | LABEL | MAYBE_LABEL | SCORE | TEXT | USER | ITEM | TITLE | ID | TIME
_KNOWN -= {"no", "spam"}  # more often a value than a name


@lru_cache(maxsize=2**15)
def words(name: str) -> tuple[str, ...]:
    """Split a name into words, the same for "userId", "User IDs", "USERID" and "user_id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name[:80])).casefold()
    found: list[str] = []
    for word in re.findall(r"[^\W_]+", spaced):
        if word not in _KNOWN and word.removesuffix("s") in _KNOWN:
            word = word.removesuffix("s")
        found += [word[:-2], "id"] if word.endswith("id") and word[:-2] in _KNOWN else [word]
    return tuple(found)


def mentions(name: str, vocabulary: set[str]) -> bool:
    return not vocabulary.isdisjoint(words(name))


def named(columns: Iterable[str], vocabulary: set[str]) -> list[str]:
    """List the columns whose names hold such a word, the closest match first."""
    return sorted((c for c in columns if mentions(c, vocabulary)), key=lambda c: _other_words(c, vocabulary))


def closest(columns: Iterable[str], vocabulary: set[str]) -> list[str]:
    found = named(columns, vocabulary)
    return [c for c in found if _other_words(c, vocabulary) == _other_words(found[0], vocabulary)]


def _other_words(name: str, vocabulary: set[str]) -> int:
    return len(set(words(name)) - vocabulary - {"id"})


def is_known(cell: str) -> bool:
    """Tell whether a cell reads like the name of a column."""
    return bool(words(cell)) and _KNOWN.issuperset(words(cell))
