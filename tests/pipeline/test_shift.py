import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import chi2_contingency

from tlcore import shift_report
from tlcore.pipeline.shift.columns import effects, holm, p_values


def customers(rows=400, share=0.5, seed=0):
    random = np.random.default_rng(seed)
    left = random.random(rows) < share
    table = pd.DataFrame(
        {
            "calls": random.normal(5 + 3 * left, 1.2),
            "age": random.normal(40, 10, rows),
            "plan": random.choice(["basic", "plus", "pro"], rows),
            "town": random.choice([f"town{number}" for number in range(60)], rows),
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        }
    )
    return table, np.where(left, "left", "stayed").astype(object)


def report(source, target, labelled=True, **options):
    X, y = pd.concat([source[0], target[0]]), np.r_[source[1], target[1]]
    domains = np.repeat(["south", "north"], [len(source[1]), len(target[1])])
    return shift_report(X, y if labelled else None, domains=domains, target="north", **options)


def test_halves_of_one_table_have_not_shifted():
    found = report(customers(), customers(seed=1))
    assert not found.shifted
    assert 0.5 <= found.auc < 0.56
    assert found.remedy == "auto"
    assert "No shift" in found.summary
    assert "cannot be seen without target labels" in found.summary


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("age", lambda cells: cells + 6, "± "),
        ("age", lambda cells: 40 + 2 * (cells - 40), "± "),
        ("age", lambda cells: cells.mask(cells.index % 3 == 0), "blank in 0% of the sources' rows, 34%"),
        ("plan", lambda cells: cells.mask(cells.index % 3 == 0, "trial"), "'trial' in 0%"),
        ("joined", lambda cells: cells + pd.Timedelta(days=300), "around 2022-"),
    ],
)
def test_the_moved_column_is_named_and_no_shares_are_given(column, change, words):
    table, labels = customers(seed=1)
    found = report(customers(), (table.assign(**{column: change(table[column])}), labels))
    assert found.shifted_columns["column"].tolist() == [column] == found.columns["column"].tolist()[:1]
    assert found.test.p_value < 0.01
    assert words in found.summary
    assert found.class_shares is None
    assert found.remedy == "auto"
    assert found.histograms(column).sum().tolist() == pytest.approx([1, 1])


def test_label_shift_is_measured_without_the_targets_labels():
    source, (table, labels) = customers(1000), customers(1000, share=0.85, seed=1)
    found = report(source, (table, labels))
    assert found.class_shares["left"] == pytest.approx(np.mean(labels == "left"), abs=0.03)
    assert found.remedy == "label-shift"
    assert found.summary == report(source, (table, np.full(1000, None))).summary


def test_each_source_is_measured_and_far_rows_are_not_covered():
    parts = [customers(seed=seed)[0].iloc[:rows] for seed, rows in enumerate([200, 200, 2, 200])]
    parts[1] = parts[1].assign(age=parts[1]["age"] + 200)
    domains = np.repeat(["near", "far", "tiny", "north"], list(map(len, parts)))
    sources = shift_report(pd.concat(parts), domains=domains, target="north").sources.set_index("source")
    assert sources["auc"]["near"] < 0.6 < 0.99 < sources["auc"]["far"]
    assert sources["coverage"]["far"] == 0 < 0.9 < sources["coverage"]["near"]
    assert np.isnan(sources["auc"]["tiny"])


@pytest.mark.parametrize("outcome", [None, "fractions", "whole", "one class"])
def test_without_classes_there_are_no_shares(outcome):
    (table, _), other = customers(), customers(seed=1)
    values = {"fractions": table["age"], "whole": (100 * table["age"]).round(), "one class": ["a"] * 400}
    found = report(
        (table, np.array(values.get(outcome, other[1]))), (other[0], np.full(400, np.nan)), outcome
    )
    assert found.class_shares is None
    assert len(found.columns) == 5


def test_constant_and_blank_columns_and_five_rows_get_a_result():
    source, target = ((t.assign(one=1.0, none=np.nan), y) for t, y in (customers(), customers(5, seed=1)))
    found = report(source, target)
    assert not found.shifted
    assert "only 5 rows" in found.summary
    assert found.columns.set_index("column").loc["one", "effect"] == 0
    assert "'none'" in " ".join(found.notes)
    for column in found.columns["column"]:
        assert found.histograms(column).sum().tolist() == pytest.approx([1, 1])
    assert report(source, (target[0].assign(age=200.0), target[1])).shifted


def test_texts_are_compared_by_their_words():
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([f"word{n}" for n in range(50)], 8)) for _ in range(200)]
    texts[100::2] = [f"{text} blender" for text in texts[100::2]]
    found = shift_report(texts, ["a", "b"] * 50 + [None] * 100)
    assert found.shifted_columns["column"].tolist() == ["blender"]
    assert found.histograms("blender").iloc[0].tolist() == [0, 0.5]
    assert "blender" in texts[found.examples.index[-1]]
    assert "blender" not in texts[found.examples.index[0]]


def test_sparse_and_dense_matrices_rank_the_same_column_first():
    X = np.random.default_rng(0).poisson(0.3, (400, 40)).astype(float)
    X[200:, 7] += 1
    reports = [
        shift_report(form(X), domains=np.repeat([0, 1], 200), target=1)
        for form in (np.array, sparse.csr_matrix)
    ]
    assert [each.columns["column"][0] for each in reports] == ["7", "feature 8"]
    assert reports[0].columns["effect"].tolist() == reports[1].columns["effect"].tolist()


@pytest.mark.parametrize(
    ("domains", "target", "message"),
    [
        (["a"] * 10 + ["b"] * 10, "c", "no domain 'c'"),
        (["a"] * 10 + ["b"] * 10, None, "name the `target`"),
        (["a"] * 17 + ["b"] * 3, "b", "the target has 3"),
        (["b"] * 20, "b", "the sources have 0"),
        (["a", "b"], "b", "one value for each"),
    ],
)
def test_bad_domains_are_named(domains, target, message):
    with pytest.raises(ValueError, match=message):
        shift_report(customers(20)[0], domains=domains, target=target)


def test_the_statistics():
    counts = np.array([[3000, 5000, 2000], [2900, 5200, 1900]])
    assert p_values(counts) == pytest.approx(
        chi2_contingency(counts, lambda_="log-likelihood").pvalue, rel=0.01
    )
    assert effects(np.array([[50, 0], [0, 20]])) == 1
    assert effects(np.array([[60_000, 40_000], [40_000, 60_000]])) == pytest.approx(0.2, abs=0.002)
    assert holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])


def with_column(source, target):
    """Report on unshifted customers, with a further column."""
    sides = [customers(len(cells), seed=seed) for seed, cells in enumerate((source, target))]
    sides = [
        (table.assign(more=cells), labels)
        for (table, labels), cells in zip(sides, (source, target), strict=True)
    ]
    return report(*sides, kinds={"more": "category"} if isinstance(source[0], str) else None)


def effect_of(found):
    return found.columns.set_index("column")["effect"]["more"]


def test_rare_categories_differ_only_if_the_sides_have_others():
    codes = np.random.default_rng(0).integers(200, size=(2, 500))
    assert effect_of(with_column([f"z{n}" for n in codes[0]], [f"z{n + 200}" for n in codes[1]])) > 0.9
    assert not with_column(*([f"z{n}" for n in side] for side in codes)).shifted
    assert effect_of(with_column(*([f"z{n}" for n in range(start, start + 200)] for start in (0, 200)))) == 0


def test_a_column_of_mostly_zeros_is_compared_on_the_rest():
    random = np.random.default_rng(0)
    fees = random.lognormal(size=(2, 1000)) * (random.random((2, 1000)) < 0.07)
    assert with_column(fees[0], 100 * fees[1]).shifted_columns["column"].tolist() == ["more"]
    assert not with_column(*fees).shifted


def test_two_spellings_of_yes_and_no_are_no_shift():
    assert not with_column(np.resize(["Yes", "No"], 300), np.resize(["1", "0"], 300)).shifted


def test_a_column_that_the_target_left_blank_is_to_be_filled_or_dropped():
    assert "hardly any value for 'more'" in with_column(np.arange(300) % 17 / 3, np.full(300, np.nan)).advice


@pytest.mark.parametrize("repeats", [[8], [1, 1, 12]])
def test_repeated_rows_are_no_shift(repeats):
    rows = np.repeat(np.arange(60), np.resize(repeats, 60))
    assert not report(*((t.iloc[rows], y[rows]) for t, y in (customers(60), customers(60, seed=1)))).shifted


def test_rows_that_agree_by_chance_all_count():
    X = pd.DataFrame(
        {"plan": [*np.resize(list("abcdefghijklmnop"), 320), *np.resize(list("abcdefghijklqrst"), 320)]}
    )
    assert shift_report(X, domains=np.repeat([0, 1], 320), target=1).columns["effect"][0] > 0.1


def test_columns_that_say_nothing_of_the_label_leave_the_shares_as_they_are():
    labels = np.resize(["yes", "yes", "yes", "no"], 400)
    found = report((customers()[0], labels), (customers(seed=1)[0], labels))
    assert found.class_shares.to_dict() == {"no": 0.25, "yes": 0.75}


def test_a_table_too_large_for_the_budget_is_sampled(monkeypatch):
    monkeypatch.setenv("TLCORE_MEMORY_MB", "8")
    X = np.random.default_rng(0).normal(size=(6000, 40))
    X[5800:, 3] += 1
    found = shift_report(X, domains=np.arange(6000) >= 5800, target=True)
    assert found.comparison.is_target.sum() == 200 < len(found.comparison.is_target) < 1000
    assert found.shifted_columns["column"].tolist() == ["3"]
    assert sorted(found.examples.index) == list(range(5800, 6000))
