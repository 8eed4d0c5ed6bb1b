"""20 Newsgroups, Sentiment and MovieLens: small files in their layouts, and the real ones where present."""

import io
import tarfile
import zipfile
from collections import Counter

import pytest

from tlcore.data.builtin.movielens import EDITIONS
from tlcore.data.builtin.newsgroups import GROUPS, REC, SCI, domain_names, load_newsgroups, paper_tasks
from tlcore.data.builtin.sentiment import PRODUCTS, load_sentiment
from tlcore.data.domains import make_task
from tlcore.errors import InputError

POSTS = {
    f"20news-bydate-{part}/{group}/{number}": f"Subject: giveaway\n\nCafé {number}\n\nin {group}".encode(
        "latin-1"
    )
    for group in GROUPS
    for part, numbers in [("train", (10, 11, 12)), ("test", (13, 14))]
    for number in numbers
}
REVIEWS = {
    f"processed_acl/{product}/{label}.review": f"{product}:2 so_{label}:1 3:10:4 #label#:{label}\n".encode()
    * 3
    for product in PRODUCTS
    for label in ("negative", "positive", "unlabeled")
}
TITLES = {1: "Misérables, Les (1995)", 2: '"Great" Cats: Live (1998)', 30: "NA"}
RATINGS = [[196, 1, 3], [196, 30, 5], [7, 2, 1]]


def lines(pattern, rows, encoding="latin-1"):
    return "".join(pattern.format(*row) + "\n" for row in rows).encode(encoding)


LAYOUTS = {
    "ml-latest-small": {
        "ratings.csv": b"userId,movieId,rating,timestamp\r\n" + lines("{},{},{}.0,964982703\r", RATINGS),
        "movies.csv": b"movieId,title,genres\n"
        + lines(
            '{},"{}",Drama|War', [(item, name.replace('"', '""')) for item, name in TITLES.items()], "utf-8"
        ),
    },
    "ml-100k": {
        "u.data": lines("{}\t{}\t{}\t881250949", RATINGS),
        "u.item": lines("{}|{}|01-Jan-1995||http://example.org/?a,b|0|1", TITLES.items()),
    },
    "ml-1m": {
        "ratings.dat": lines("{}::{}::{}::978300760", RATINGS),
        "movies.dat": lines("{}::{}::Drama|War", TITLES.items()),
    },
}
SETS = {
    "20news-bydate.tar.gz": (load_newsgroups, POSTS),
    "processed_acl.tar.gz": (load_sentiment, REVIEWS),
    **{
        edition.file.name: (
            edition.load,
            {f"{edition.folder}/{name}": content for name, content in LAYOUTS[edition.folder].items()},
        )
        for edition in EDITIONS
    },
}


@pytest.fixture
def put(tmp_path, monkeypatch):
    """Writes an archive into a data folder of the test's own."""
    monkeypatch.setenv("TLCORE_DATA", str(tmp_path))

    def write(name, members=None):
        members = members or SETS[name][1]
        if name.endswith(".zip"):
            with zipfile.ZipFile(tmp_path / name, "w") as archive:
                for member, content in members.items():
                    archive.writestr(member, content)
        else:
            with tarfile.open(tmp_path / name, "w:gz") as archive:
                for member, content in members.items():
                    entry = tarfile.TarInfo(member)
                    entry.size = len(content)
                    archive.addfile(entry, io.BytesIO(content))

    return write


@pytest.mark.parametrize("name", SETS)
def test_a_missing_damaged_or_foreign_file_is_named_and_can_be_replaced(put, tmp_path, name):
    load = SETS[name][0]
    with pytest.raises(InputError, match=f"Put {name} from https://.* TLCORE_DATA"):
        load()
    for spoil in (lambda: (tmp_path / name).write_text("<html>"), lambda: put(name, {"other/file": b"1"})):
        spoil()
        with pytest.raises(InputError, match=f"{name} is damaged or not the expected file"):
            load()
    put(name)
    assert not load().synthetic


@pytest.mark.parametrize("edition", EDITIONS, ids=lambda edition: edition.folder)
def test_each_movielens_layout(put, edition):
    put(edition.file.name)
    data = edition.load()
    assert data.ratings.columns.tolist() == ["user", "item", "rating"]
    assert data.ratings.to_numpy().tolist() == RATINGS
    assert data.titles == TITLES


def test_newsgroups_pair_up_into_domains_without_their_headers(put):
    put("20news-bydate.tar.gz")
    groups = [
        ["sci.space", "sci.med"],
        ["talk.politics.misc", "talk.religion.misc"],
        ["rec.autos", "alt.atheism"],
    ]
    data = load_newsgroups(groups=groups, per_group=10)
    assert data.domain_names == ["space / politics.misc / autos", "med / religion.misc / atheism"]
    assert Counter(zip(data.rows["group"], data.labels, data.domains, strict=True)) == {
        (group, label, domain): 5
        for members, label in zip(groups, ["sci", "talk", "class 3"], strict=True)
        for group, domain in zip(members, data.domain_names, strict=True)
    }
    assert "Café 14\n\nin sci.med" in set(data.rows["text"]) and "giveaway" not in data.feature_names
    space = data.X[:, data.feature_names == "space"].toarray().ravel()
    assert (space > 0).tolist() == (data.rows["group"] == "sci.space").tolist()


def test_a_groups_posts_depend_on_the_seed_and_not_on_the_other_groups(put):
    def drawn(groups, seed):
        return load_newsgroups(groups=groups, per_group=3, seed=seed).rows.query("group == 'sci.med'")["text"]

    put("20news-bydate.tar.gz")
    first = drawn([REC, SCI], 0).tolist()
    assert len(set(first)) == 3
    assert drawn([SCI[1:3], GROUPS[:2]], 0).tolist() == first != drawn([REC, SCI], 1).tolist()


def test_the_paper_has_96_different_tasks():
    tasks = {(frozenset(domain_names(groups)), target) for groups, target in paper_tasks()}
    assert len(tasks) == 96 and all(target in domains and len(domains) == 4 for domains, target in tasks)


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([REC], "at least two classes"),
        (REC, "a list of newsgroups"),
        ([REC, [*SCI[:3], "sci.fi"]], "no newsgroup 'sci.fi'"),
        ([REC, [*SCI[:3], REC[0]]], "rec.autos is picked twice"),
        ([REC, SCI[:3]], "equally many"),
        ([REC[:1], SCI[:1]], "at least two"),
    ],
)
def test_bad_groups_are_named(groups, message):
    with pytest.raises(InputError, match=message):
        load_newsgroups(groups=groups)


def test_sentiment_counts_words_and_pairs_and_never_the_label(put):
    put("processed_acl.tar.gz")
    data = load_sentiment(per_class=2)
    assert data.domains.tolist() == [product for product in PRODUCTS for _ in range(4)]
    assert data.labels.tolist() == ["negative", "negative", "positive", "positive"] * 4
    data.features.set_params(text__min_documents=1)
    assert set(data.feature_names) == {
        *PRODUCTS,
        "so negative",
        "so positive",
        "3:10",
    }
    assert Counter(data.raw["words"].iloc[-1]) == {
        "kitchen": 2,
        "so positive": 1,
        "3:10": 4,
    }


@pytest.mark.parametrize("name", ["20news-bydate.tar.gz", "processed_acl.tar.gz"])
def test_the_real_text_sets_give_the_papers_task(real_data, name):
    real_data(name)
    data = SETS[name][0]()
    assert list(Counter(zip(data.domains, data.labels, strict=True)).values()) == [200] * 8
    assert 5000 < len(make_task(data).data.feature_names) < 15_000


def test_real_movielens(real_data):
    real_data("ml-latest-small.zip")
    data = EDITIONS[0].load()
    assert len(data.ratings) == 100_836 and data.ratings.nunique().tolist() == [610, 9724, 10]
    assert data.times[0] == 964982703
    assert data.ratings["item"].isin(data.titles).all() and data.titles[73] == "Misérables, Les (1995)"
