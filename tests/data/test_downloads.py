import pytest

from tests.file_server import CONTENT, SHA256
from tlcore.data.builtin.downloads import DataFile, download_folder
from tlcore.errors import InputError
from tlcore.progress import reporting


@pytest.mark.parametrize(("path", "sha256"), [("/whole", SHA256), ("/whole", None), ("/unmeasured", SHA256)])
def test_a_download_reports_progress_and_is_then_found(served, path, sha256):
    file, shares = served(path, sha256), []
    with reporting(lambda phase, share: shares.append(share)):
        file.download()
    assert file.path() == download_folder() / "set.zip" and file.path().read_bytes() == CONTENT
    assert shares == sorted(shares) and shares[0] < 0.5 and shares[-1] == 1


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [
        ("/whole", "0" * 64, "another checksum.*new edition"),
        ("/login", None, "a web page"),
        ("/login", SHA256, "a web page"),
        ("/cut", None, "download failed"),
        ("/missing", None, "download failed"),
        ("/silent", SHA256, "download failed"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_which_file_to_put_where(served, path, sha256, message):
    file = served(path, sha256)
    with pytest.raises(InputError, match=message) as raised:
        file.download()
    assert all(str(part) in str(raised.value) for part in (file.url, "TLCORE_DATA", download_folder()))
    assert not any(download_folder().iterdir())


def test_a_home_that_cannot_be_written_gets_a_message(served, tmp_path):
    (tmp_path / "home").write_text("a file in the folder's place")
    with pytest.raises(InputError, match="download failed"):
        served("/whole", SHA256).download()


def test_a_file_without_an_address_says_where_to_put_it():
    with pytest.raises(InputError, match=r"no download\. Put set\.zip in the folder"):
        DataFile("set.zip", "").download()


def test_the_users_own_copy_comes_first_and_is_not_checked(served, tmp_path, monkeypatch):
    file = served("/whole", SHA256)
    file.download()
    monkeypatch.setenv("TLCORE_DATA", str(tmp_path))
    (tmp_path / "set.zip").write_text("repacked")
    assert file.path().read_text() == "repacked"
