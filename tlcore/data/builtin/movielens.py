"""The MovieLens rating sets, with titles."""

import csv
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from io import StringIO
from pathlib import Path

import pandas as pd

from tlcore.data.builtin.downloads import DataFile, reading
from tlcore.data.ratings import RatingSet


@dataclass(frozen=True)
class Edition:
    title: str
    folder: str
    sha256: str
    ratings: tuple[str, str]  # file and separator
    titles: tuple[str, str]
    encoding: str = "latin-1"
    header: int | None = None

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
        ("ratings.csv", ","),
        ("movies.csv", ","),
        "utf-8",
        header=0,
    ),
    Edition(
        "MovieLens 100K",
        "ml-100k",
        "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
        ("u.data", "\t"),
        ("u.item", "|"),
    ),
    Edition(
        "MovieLens 1M",
        "ml-1m",
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
        ("ratings.dat", "::"),
        ("movies.dat", "::"),
    ),
)


@lru_cache(maxsize=2)
def _read(edition: Edition, path: Path) -> RatingSet:
    with reading(path), zipfile.ZipFile(path) as archive:

        def table(name: str, separator: str, columns: list[str]) -> pd.DataFrame:
            text = archive.read(f"{edition.folder}/{name}").decode(edition.encoding)
            if separator == "::":  # pandas' fast reader takes one character only
                text = text.replace("::", "\t")
                separator = "\t"
            frame = pd.read_csv(
                StringIO(text),
                sep=separator,
                header=edition.header,
                usecols=range(len(columns)),
                quoting=csv.QUOTE_MINIMAL if name.endswith(".csv") else csv.QUOTE_NONE,
                keep_default_na=False,
            )
            return frame.set_axis(columns, axis=1)

        ratings = table(*edition.ratings, ["user", "item", "rating", "time"]).astype({"rating": float})
        titles = table(*edition.titles, ["item", "title"])
    times = ratings.pop("time").to_numpy()
    named = dict(zip(titles["item"], titles["title"], strict=True))
    return RatingSet(edition.title, ratings, titles=named, times=times)
