"""The MovieLens rating sets, with titles."""

import csv
import zipfile
from dataclasses import dataclass
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path

import pandas as pd

from tlcore.data.builtin.downloads import DataFile, reading
from tlcore.data.ratings import RatingSet


@dataclass(frozen=True)
class Edition:
    title: str
    folder: str
    sha256: str
    ratings: str  # the files
    titles: str
    separator: bytes | None = None  # of an older edition, where it is no tab

    @property
    def file(self) -> DataFile:
        terms = (
            "GroupLens; Harper and Konstan, 2015. For research, not for commercial use, and with credit: "
            "see the README in the archive."
        )
        url = f"https://files.grouplens.org/datasets/movielens/{self.folder}.zip"
        return DataFile(f"{self.folder}.zip", terms, url, self.sha256)

    def load(self, *, seed: int = 0) -> RatingSet:
        return _read(self, self.file.path())


EDITIONS = (
    Edition(
        "MovieLens latest-small",
        "ml-latest-small",
        "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
        "ratings.csv",
        "movies.csv",
    ),
    Edition(
        "MovieLens 100K",
        "ml-100k",
        "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
        "u.data",
        "u.item",
        b"|",
    ),
    Edition(
        "MovieLens 1M",
        "ml-1m",
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
        "ratings.dat",
        "movies.dat",
        b"::",
    ),
)


@lru_cache(maxsize=2)
def _read(edition: Edition, path: Path) -> RatingSet:
    with reading(path), zipfile.ZipFile(path) as archive:

        def table(name: str, *columns: str) -> pd.DataFrame:
            content = archive.read(f"{edition.folder}/{name}")
            read = partial(pd.read_csv, names=columns, usecols=range(len(columns)), keep_default_na=False)
            if edition.separator is None:
                return read(BytesIO(content), header=0)
            tabbed = content.replace(edition.separator, b"\t")  # pandas' fast reader takes one character only
            return read(BytesIO(tabbed), sep="\t", encoding="latin-1", quoting=csv.QUOTE_NONE)

        ratings = table(edition.ratings, "user", "item", "rating", "time").astype({"rating": float})
        titles = dict(table(edition.titles, "item", "title").to_numpy())
    times = ratings.pop("time").to_numpy()
    return RatingSet(edition.title, ratings, titles=titles, times=times)
