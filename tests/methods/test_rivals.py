"""The PSF-MSTL paper's rivals do what their descriptions say."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize

import tlcore
from tests.oracles.rcd_plsa import em_step, log_likelihood
from tests.samples import count_domains
from tlcore.errors import InputError
from tlcore.methods.psf.branches import ROUND
from tlcore.methods.psf.tsm_dnn import TSMDNN, TermsByConcepts
from tlcore.methods.registry import METHODS

RIVALS = ["rcd-plsa", "mst3l", "mcpc", "sda", "tsm-dnn"]
SOURCES = ["s0", "s1", "s2"]


def fitted(key, sample, **parameters):
    return METHODS[key].build(target="target", **parameters).fit(sample.X, sample.y, sample.domains)


def noisy(seed=0):
    """Documents of a few words, on which classifiers disagree."""
    sample = count_domains(seed, rows=60)
    return sample._replace(X=np.random.default_rng(seed).binomial(sample.X.astype(int), 0.1).astype(float))


def test_rcd_plsa_is_em_on_all_domains_and_then_on_the_target_alone():
    sample = count_domains(n_classes=3)
    start = fitted("rcd-plsa", sample, k=5, max_iter=0, refine_iter=0)
    memberships = [
        *(np.eye(3)[sample.truth[sample.domains == name]] for name in SOURCES),
        start.target_scores_,
    ]
    domains = [
        (normalize(sample.X[sample.domains == name], "l1"), words, each / each.sum(axis=0))
        for name, words, each in zip([*SOURCES, "target"], start.concepts_, memberships, strict=True)
    ]
    associations = start.associations_
    for _ in range(6):
        domains, associations = em_step(domains, associations)
    likelihood = sum(log_likelihood(*source, associations) for source in domains[:-1])
    target = domains[-1:]
    for _ in range(4):
        target, associations = em_step(target, associations)
    likelihood += log_likelihood(*target[0], associations)

    model = fitted("rcd-plsa", sample, k=5, max_iter=6, refine_iter=4)
    assert model.associations_ == pytest.approx(associations, rel=1e-4)
    assert model.concepts_ == pytest.approx(np.array([each[1] for each in domains[:-1] + target]), abs=1e-5)
    assert model.target_scores_ == pytest.approx(
        normalize(target[0][2] * associations.sum(0), "l1"), abs=1e-4
    )
    assert model.history_["objective"].iloc[-1] == pytest.approx(-likelihood, rel=1e-6)
    assert (np.diff(model.history_["objective"]) < 0).all()


def test_mst3l_labels_the_rows_on_which_all_sources_agree():
    model = fitted("mst3l", noisy(), max_iter=ROUND)
    votes = np.array([branch.membership.argmax(axis=1) for branch in model.branches_])
    is_unanimous = votes.min(axis=0) == votes.max(axis=0)
    assert [branch.sources for branch in model.branches_] == [("s0",), ("s1",), ("s2",)]
    assert 0 < is_unanimous.sum() < len(is_unanimous)
    assert (model.agreed_ == np.where(is_unanimous, votes[0], -1)).all()


def test_mst3l_discounts_wrongly_labelled_source_rows():
    sample = count_domains()
    sample.y[:4] = 1 - sample.y[:4]
    model = fitted("mst3l", sample, max_iter=2 * ROUND)
    assert model.row_weights_["s0"].tolist() == [0.25] * 4 + [1] * 26
    assert np.trace(model.branches_[0].factors.sources.gram) == pytest.approx(27)


def test_mcpcs_branches_teach_each_other():
    """A branch that learnt from its own opinion only would equal PSF-MSTL on its sources."""
    sample = noisy()
    joint, *separate = fitted("mcpc", sample, max_iter=30).branches_
    assert [branch.sources for branch in (joint, *separate)] == [tuple(SOURCES), ("s0",), ("s1",), ("s2",)]
    alone = [
        fitted("psf", sample, max_iter=30, subsets=[branch.sources]).target_scores_
        for branch in (joint, *separate)
    ]
    for branch, untaught in zip(separate, alone[1:], strict=True):
        assert np.abs(branch.membership - joint.membership).mean() < np.abs(untaught - alone[0]).mean()


@pytest.mark.parametrize("normalization", ["columns", "rows"])
def test_sda_joins_all_sources_with_the_nearest(normalization):
    sample = count_domains()
    sample.X[sample.domains == "s1"] = sample.X[sample.domains == "target"]
    model = fitted("sda", sample, max_iter=10, normalization=normalization)
    assert model.source_distances_["s1"] == 0 < model.source_distances_["s0"]
    expected = fitted("psf", sample, max_iter=10, subsets=[SOURCES, ["s1"]], normalization=normalization)
    assert model.target_scores_ == pytest.approx(expected.target_scores_)
    pd.testing.assert_frame_equal(model.history_, expected.history_)


def test_tsm_dnn_shares_each_terms_weight_among_the_concepts_that_suit_the_document():
    tensor = TermsByConcepts(np.array([[1.0, 0, 1], [0, 1, 1]]))  # the last term has two senses
    X = sparse.csr_array([[3.0, 0, 1], [0, 3, 1], [0, 0, 0]])
    matrices = tensor.transform(X).toarray().reshape(3, 2, 3)
    assert matrices.sum(axis=1) == pytest.approx(X.toarray())
    assert matrices[:2, :, 2] == pytest.approx(np.array([[0.8, 0.2], [0.2, 0.8]]))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_tsm_dnns_stored_network_scores_as_scikit_learns(n_classes):
    sample = count_domains(n_classes=n_classes)
    model = TSMDNN(target="target").fit(sample.X, sample.y, sample.domains)
    inputs = model.tensor_.transform(sparse.csr_array(normalize(sample.X)))
    assert model.predict_proba(sample.X) == pytest.approx(model.network_.predict_proba(inputs), abs=1e-5)


@pytest.mark.parametrize("key", RIVALS)
def test_a_saved_model_scores_new_rows_as_before(key, tmp_path):
    sample = count_domains(n_sources=1)
    model = tlcore.TransferPipeline(method=key, target="target").fit(
        sample.X, sample.y, domains=sample.domains
    )
    model.save(tmp_path / "model.tlcore")
    new = np.vstack([count_domains(seed=1).X[:5], np.zeros(40)])
    scores = tlcore.load(tmp_path / "model.tlcore").predict_proba(new)
    assert scores == pytest.approx(model.predict_proba(new))
    assert scores[:1] == pytest.approx(model.predict_proba(new[:1]))


def test_branches_need_a_concept():
    with pytest.raises(InputError, match="at least one concept"):
        fitted("mcpc", count_domains(), k1=0, k2=0)
