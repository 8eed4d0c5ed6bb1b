import doctest

import pytest

import tlcore


@pytest.mark.parametrize("name", tlcore.__all__)
def test_each_export_has_an_example_that_runs(name, request, tmp_path, monkeypatch):
    if name.startswith("Pretrained"):
        request.getfixturevalue("encoders")
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(tlcore, name).__doc__, {}, name, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried and not failed
