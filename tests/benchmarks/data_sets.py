"""python -m tests.benchmarks.data_sets: fetches the public originals, and lays them out for benchmarks."""

import io
import re
import sys
import tarfile
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import pandas as pd

from tlcore.data.builtin.downloads import DataFile, download_folder, find_data
from tlcore.data.catalog import DATASETS
from tlcore.data.office import OFFICE_CLASSES, PUBLIC_NAMES
from tlcore.errors import InputError

UCI, GITHUB = "https://archive.ics.uci.edu/static/public", "https://raw.githubusercontent.com"
SURF = f"{GITHUB}/jindongwang/transferlearning/73cb050b7e8b969b9d0ebb04a9377aa033043eb2/code/BDA/data"
RDATASETS = "https://vincentarelbundock.github.io/Rdatasets/csv"
PRODUCTS = {"books": "books", "dvd": "dvd", "electronics": "electronics", "kitchen": "kitchen_&_housewares"}
CAMERAS = ("amazon", "caltech", "dslr", "webcam")
ABALONE = "sex,length,diameter,height,whole_weight,shucked_weight,viscera_weight,shell_weight,rings"
MUSHROOMS = (
    "type,cap_shape,cap_surface,cap_color,bruises,odor,gill_attachment,gill_spacing,gill_size,gill_color,"
    "stalk_shape,stalk_root,stalk_surface_above_ring,stalk_surface_below_ring,stalk_color_above_ring,"
    "stalk_color_below_ring,veil_type,veil_color,ring_number,ring_type,spore_print_color,population,habitat"
)
CARS = (
    "model_yr,mfr_code,engine_displacement,no_cylinders,air_aspir_method,transmission,no_gears,drive_sys,"
    "fuel_usage,class,comb_mpg"
)


def member(name, original):
    with ZipFile(io.BytesIO(original)) as archive:
        return archive.read(name)


def with_header(header, name, original):
    return f"{header}\n".encode() + member(name, original)


def first_adults(count, name, original):
    """The test file opens with a remark, which has no comma."""
    return b"".join([line for line in member(name, original).splitlines(True) if b"," in line][:count])


def as_csv(table):
    return table.to_csv(index=False, lineterminator="\n").encode()


def students(original):
    return as_csv(
        pd.read_csv(io.BytesIO(member("student-mat.csv", member("student.zip", original))), sep=";")
    )


def bikes(original):
    """The first 19 days of each month, with the weather back in its own units."""
    hours = pd.read_csv(io.BytesIO(member("hour.csv", original)), parse_dates=["dteday"])
    hours = hours[hours["dteday"].dt.day <= 19].rename(
        columns={"weathersit": "weather", "hum": "humidity", "cnt": "count"}
    )
    for name, scale in {"temp": 41, "atemp": 50, "humidity": 100, "windspeed": 67}.items():
        hours[name] = (hours[name] * scale).round(4)
    hours["datetime"] = hours["dteday"] + pd.to_timedelta(hours["hr"], unit="h")
    return as_csv(hours[["datetime", "season", "holiday", "workingday", *hours.loc[:, "weather":"count"]]])


def cluster_jobs(original):
    """The first column only numbers the rows."""
    return as_csv(pd.read_csv(io.BytesIO(original), index_col=0).round(2))


def cars(*years):
    table = pd.concat(pd.read_csv(io.BytesIO(year))[CARS.split(",")] for year in years)
    return as_csv(table.rename(columns={"model_yr": "model_year", "class": "body"}))


def reviews(original):
    """The files look like XML but are not well formed, so no parser takes them."""
    with tarfile.open(fileobj=io.BytesIO(original)) as archive:
        rows = [
            (domain, label, text.decode(errors="replace").strip())
            for domain, folder in PRODUCTS.items()
            for label in ("negative", "positive")
            for text in re.findall(
                rb"<review_text>(.*?)</review_text>",
                archive.extractfile(f"sorted_data_acl/{folder}/{label}.review").read(),
                re.DOTALL,
            )
        ]
    return as_csv(pd.DataFrame(rows, columns=["domain", "label", "text"]).sample(frac=1, random_state=0))


def office_pictures(*originals):
    """Three of the domains have 31 classes. The ten that all four share are kept."""
    content = io.BytesIO()
    with ZipFile(content, "w") as joined:
        for domain, original in zip(CAMERAS, originals, strict=True):
            with ZipFile(io.BytesIO(original)) as archive:
                for name in archive.namelist():
                    label, file = PurePosixPath(name).parent.name, PurePosixPath(name).name
                    if PUBLIC_NAMES.get(label, label) in OFFICE_CLASSES:
                        joined.writestr(f"{domain}/{label}/{file}", archive.read(name))
    return content.getvalue()


# Each file that a benchmark reads: how it is made from its originals, and their addresses. `bytes` copies.
FILES = {
    "reviews.csv": (
        reviews,
        "https://www.cs.jhu.edu/~mdredze/datasets/sentiment/domain_sentiment_data.tar.gz",
    ),
    **{
        f"uci-sentences/{site}_labelled.txt": (
            partial(member, f"sentiment labelled sentences/{site}_labelled.txt"),
            f"{UCI}/331/sentiment+labelled+sentences.zip",
        )
        for site in ("amazon_cells", "imdb", "yelp")
    },
    **{
        f"office-caltech10-surf/{domain}_SURF_L10.mat": (bytes, f"{SURF}/{domain}_SURF_L10.mat")
        for domain in ("amazon", "Caltech10", "dslr", "webcam")
    },
    "office-caltech10-images.zip": (
        office_pictures,
        *(f"https://github.com/pykale/data/raw/main/images/office/{domain}.zip" for domain in CAMERAS),
    ),
    "tables/abalone.csv": (partial(with_header, ABALONE, "abalone.data"), f"{UCI}/1/abalone.zip"),
    "tables/adult-train.csv": (partial(first_adults, 6000, "adult.data"), f"{UCI}/2/adult.zip"),
    "tables/adult-test.csv": (partial(first_adults, 3000, "adult.test"), f"{UCI}/2/adult.zip"),
    "tables/bikeshare.csv": (bikes, f"{UCI}/275/bike+sharing+dataset.zip"),
    "tables/california-housing.csv": (
        bytes,
        f"{GITHUB}/ageron/handson-ml2/master/datasets/housing/housing.csv",
    ),
    "tables/cluster-jobs.csv": (cluster_jobs, f"{RDATASETS}/modeldata/hpc_data.csv"),
    "tables/fuel-economy.csv": (cars, *(f"{RDATASETS}/openintro/epa{year}.csv" for year in (2012, 2021))),
    "tables/employees.csv": (
        bytes,
        f"{GITHUB}/pycaret/pycaret/5d98f11754bfbb7a4e5b2d71d983ed7c1de0e28c/datasets/employee.csv",
    ),
    "tables/mushrooms.csv": (
        partial(with_header, MUSHROOMS, "agaricus-lepiota.data"),
        f"{UCI}/73/mushroom.zip",
    ),
    "tables/penguins.csv": (bytes, f"{GITHUB}/allisonhorst/palmerpenguins/main/inst/extdata/penguins.csv"),
    **{
        f"tables/segment-{part}.arff": (
            bytes,
            f"https://storm.cis.fordham.edu/~gweiss/data-mining/weka-data/segment-{part}.arff",
        )
        for part in ("challenge", "test")
    },
    "tables/students.csv": (students, f"{UCI}/320/student+performance.zip"),
    "tables/telco-churn.csv": (
        bytes,
        f"{GITHUB}/IBM/telco-customer-churn-on-icp4d/master/data/Telco-Customer-Churn.csv",
    ),
    **{
        f"tables/winequality-{colour}.csv": (
            partial(member, f"winequality-{colour}.csv"),
            f"{UCI}/186/wine+quality.zip",
        )
        for colour in ("red", "white")
    },
}
BUILT_IN = [DATASETS[key].file for key in ("newsgroups", "sentiment", "ml-latest-small")]


def fetched(file):
    """A copy that is at hand, under the name that its address ends in, saves the download."""
    if find_data(file.name) is None:
        file.download()
    return file.path()


def lay_out(name):
    make, *addresses = FILES[name]
    content = make(*(fetched(DataFile(Path(url).name, "", url)).read_bytes() for url in addresses))
    path = download_folder() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def main():
    steps = {file.name: partial(fetched, file) for file in BUILT_IN} | {n: partial(lay_out, n) for n in FILES}
    missing = []
    for name, step in steps.items():
        try:
            if find_data(name) is None:
                step()
            print(find_data(name), flush=True)
        except InputError as error:
            missing.append(f"{name}: {error}")
    if missing:
        sys.exit("\n".join(missing))


if __name__ == "__main__":
    main()
