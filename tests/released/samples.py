"""Files that released versions wrote. They never change, and only gain company.

`run-1.json` and `runs-1.sqlite` are from fd5f2ae, `release-2.zip` from 640094f,
and `release-3.zip` from 6098b04.
"""

import zipfile
from pathlib import Path

FORMATS = Path(__file__).with_name("formats")


def unpacked(name, folder, monkeypatch):
    with zipfile.ZipFile(FORMATS / name) as archive:
        archive.extractall(folder)
    monkeypatch.chdir(folder)
