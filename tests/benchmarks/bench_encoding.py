"""The speed of the pretrained encoders, in processor time, beside the libraries' own default calls."""

import os
import tempfile
import time
from unittest import mock

import pandas as pd

from tests.benchmarks.measure import check, in_fresh_process, report
from tlcore.cli import main as tlcore
from tlcore.cli.download import DEFAULTS
from tlcore.data.builtin.downloads import DataFile
from tlcore.data.office import load_pictures
from tlcore.features.pictures import open_picture
from tlcore.features.pretrained.embedding import PretrainedPictures, PretrainedText
from tlcore.features.pretrained.hub import find_encoder

TEXTS = 200
PICTURES = 60
CLASSIFIED = 800  # reviews


def seconds(function, rows):
    function(rows[:2])  # loads the model
    start = time.process_time()
    function(rows[2:])
    return time.process_time() - start


def compare(what, rows, ours, peer, theirs):
    own, other = (seconds(function, rows) for function in (ours.fit, theirs))
    count = len(rows) - 2
    report(f"{what} encoded a second", f"{count / own:.1f}")
    check(f"{what}: our speed over that of {peer} [at least 1]", f"{other / own:.2f}", own <= other)


def classify(path, folder):
    """The processor seconds of the whole command, in a process of its own."""
    try:
        tlcore(
            [
                "classify",
                path,
                "--target",
                "kitchen",
                "--features",
                "pretrained",
                "--out",
                f"{folder}/out.csv",
            ]
        )
    except SystemExit as end:
        assert not end.code
    return time.process_time()


def main():
    import transformers  # here, so that the command's own processes do without
    from sentence_transformers import SentenceTransformer

    reviews, (text, pictures) = DataFile("reviews.csv", "").path(), map(find_encoder, DEFAULTS)
    texts = pd.read_csv(reviews)["text"].sample(TEXTS + 2, random_state=0).tolist()
    files = load_pictures().raw[: PICTURES + 2].tolist()
    with tempfile.TemporaryDirectory() as home, mock.patch.dict(os.environ, TLCORE_HOME=home):
        peer = SentenceTransformer(str(text.folder))
        compare(
            "Reviews",
            texts,
            PretrainedText(),
            "sentence-transformers",
            lambda rows: peer.encode(rows, prompt="query: "),
        )
        extractor = transformers.pipeline("image-feature-extraction", str(pictures.folder))
        compare(
            "Pictures",
            files,
            PretrainedPictures(),
            "transformers' pipeline",
            lambda rows: extractor(list(map(open_picture, rows))),
        )
    with (
        tempfile.TemporaryDirectory(prefix="encoding-") as home,
        mock.patch.dict(os.environ, TLCORE_HOME=home),
    ):
        sample = f"{home}/reviews.csv"
        pd.read_csv(reviews).sample(CLASSIFIED, random_state=0).to_csv(sample, index=False)
        (first, peak), (second, _) = (in_fresh_process(classify, sample, home) for _ in range(2))
    report(f"`tlcore classify` on {CLASSIFIED} reviews", f"{first:.0f} s, {peak:,.0f} MB")
    report("The same again, from the cache", f"{second:.0f} s")
    check("The second run's time over the first's [under 0.2]", f"{second / first:.3f}", second < first / 5)
    check("Memory of the first run [under 1,500 MB]", f"{peak:,.0f} MB", peak < 1500)
