"""The public originals, in their own layouts, become the files that the benchmarks read."""

import io
import tarfile
from zipfile import ZipFile

import pandas as pd
import pytest

from tests.benchmarks import data_sets
from tests.data.saving import zipped
from tlcore.data.builtin.downloads import find_data
from tlcore.errors import InputError


@pytest.fixture
def made(tmp_path, monkeypatch):
    """Lays out one file from originals that are at hand, so that nothing is downloaded."""
    monkeypatch.setenv("TLCORE_DATA", str(tmp_path))

    def made(name, originals):
        for file, content in originals.items():
            (tmp_path / file).write_bytes(content)
        data_sets.lay_out(name)
        return find_data(name)

    monkeypatch.setattr(data_sets.DataFile, "download", lambda file: pytest.fail(f"{file.name} is wanted"))
    return made


def test_reviews_keep_their_lines_and_bare_ampersands(made):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for folder in data_sets.PRODUCTS.values():
            for label in ("negative", "positive", "unlabeled"):
                text = f"<review>\n<review_text>\n{label} <{folder}>,\nI & you\n</review_text>\n</review>\n"
                entry = tarfile.TarInfo(f"sorted_data_acl/{folder}/{label}.review")
                entry.size = 2 * len(text)
                archive.addfile(entry, io.BytesIO(2 * text.encode()))
    table = pd.read_csv(made("reviews.csv", {"domain_sentiment_data.tar.gz": content.getvalue()}))
    assert len(table) == 16
    assert ["kitchen", "negative", "negative <kitchen_&_housewares>,\nI & you"] in table.to_numpy().tolist()


def test_adults_lose_the_opening_remark_and_students_their_two_zips(made):
    adults = zipped({"adult.test": b"|1x3 Cross validator\n" + b"25, Private, <=50K.\n" * 3001})
    assert made("tables/adult-test.csv", {"adult.zip": adults}).read_text() == "25, Private, <=50K.\n" * 3000
    marks = zipped({"student.zip": zipped({"student-mat.csv": b'school;G3\n"GP";"6"\n'})})
    assert made("tables/students.csv", {"student+performance.zip": marks}).read_text() == "school,G3\nGP,6\n"


def test_bike_rentals_get_a_time_and_their_units(made):
    hours = (
        b"instant,dteday,season,yr,mnth,hr,holiday,weekday,workingday,weathersit,temp,atemp,hum,windspeed,"
        b"casual,registered,cnt\n1,2011-01-19,1,0,1,5,0,3,1,2,0.2,0.3,0.5,0.1,4,6,10\n"
        b"2,2011-01-20,1,0,1,5,0,4,1,2,0.2,0.3,0.5,0.1,4,6,10\n"
    )
    path = made("tables/bikeshare.csv", {"bike+sharing+dataset.zip": zipped({"hour.csv": hours})})
    assert path.read_text().splitlines() == [
        "datetime,season,holiday,workingday,weather,temp,atemp,humidity,windspeed,casual,registered,count",
        "2011-01-19 05:00:00,1,0,1,2,8.2,15.0,50.0,6.7,4,6,10",
    ]


def test_jobs_lose_their_row_numbers_and_two_years_of_cars_are_joined(made):
    jobs = made("tables/cluster-jobs.csv", {"hpc_data.csv": b"rownames,protocol,hour\n1,E,13.8167\n"})
    assert jobs.read_text() == "protocol,hour\nE,13.82\n"
    years = {
        f"epa{year}.csv": f"rownames,{data_sets.CARS}\n1,{year},A,2,4,TC,M,6,R,G,Van,22\n".encode()
        for year in (2012, 2021)
    }
    cars = pd.read_csv(made("tables/fuel-economy.csv", years))
    assert cars[["model_year", "body"]].to_numpy().tolist() == [[2012, "Van"], [2021, "Van"]]


def test_pictures_keep_the_ten_shared_classes(made):
    originals = {
        f"{domain}.zip": zipped({f"{domain}/back_pack/1.jpg": b"1", f"{domain}/stapler/2.jpg": b"2"})
        for domain in data_sets.CAMERAS
    }
    with ZipFile(made("office-caltech10-images.zip", originals)) as archive:
        assert archive.namelist() == [f"{domain}/back_pack/1.jpg" for domain in data_sets.CAMERAS]


def test_a_failed_download_is_named_and_the_rest_go_on(tmp_path, monkeypatch):
    def download(file):
        raise InputError(f"The download failed. {file.where_to_put}", "data")

    monkeypatch.setattr(data_sets.DataFile, "download", download)
    monkeypatch.setenv("TLCORE_DATA", str(tmp_path))
    (tmp_path / "housing.csv").write_text("a,b")
    with pytest.raises(SystemExit, match=r"adult-test\.csv: .* Put adult\.zip from https://archive"):
        data_sets.main()
    assert find_data("tables/california-housing.csv").read_text() == "a,b"
