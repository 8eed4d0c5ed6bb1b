import numpy as np
import pandas as pd
import pytest

from tlcore.data.domains import DomainSet
from tlcore.errors import InputError
from tlcore.experiments import domain_trial
from tlcore.experiments.runner import make_trial
from tlcore.experiments.settings import OWN, RunSettings
from tlcore.features.table import TableFeatures


def test_a_large_table_is_refused_from_a_sample_with_the_whole_ones_estimate(monkeypatch):
    random, fitted, fit = np.random.default_rng(0), [], TableFeatures.fit_transform
    raw = pd.DataFrame({"size": random.normal(size=60_000), "kind": random.choice(list("abcde"), 60_000)})
    labels, domains = (random.choice(np.array(each, object), len(raw)) for each in (["y", "n"], ["a", "b"]))
    monkeypatch.setattr(
        TableFeatures, "fit_transform", lambda self, X, y: fitted.append(len(X)) or fit(self, X, y)
    )
    monkeypatch.setenv("TLCORE_MEMORY_MB", "1")

    def refusal():
        trial = make_trial(RunSettings(OWN, "pooled-lr"), DomainSet("own", raw, labels, domains, raw))
        with pytest.raises(InputError, match="would need about") as refused:
            trial.execute()
        return str(refused.value)

    early = refusal()
    assert fitted == [domain_trial.SAMPLED_ROWS]
    monkeypatch.setattr(domain_trial, "MANY_ROWS", np.inf)
    assert refusal() == early
