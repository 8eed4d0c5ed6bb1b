from tlcore.notes import amount, counted


def test_only_one_is_singular():
    assert [counted(count, "row") for count in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]
    assert counted(2, "class") == "2 classes"
    assert [counted(count, "row is", "rows are") for count in (1, 2)] == ["1 row is", "2 rows are"]


def test_an_amount_keeps_its_digits_in_any_unit():
    assert list(map(amount, (-68123.4, 12.345678, 0.00123456))) == ["-68,123", "12.35", "0.001235"]
