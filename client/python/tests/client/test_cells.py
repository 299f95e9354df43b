"""However pandas or Python holds a cell, the server reads what a file would give it."""

import datetime
import decimal
import enum

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tabserve

TEXTS = ["object", "str", "string[python]", "string[pyarrow]", "category"]
ARROW_TEXTS = [pa.string(), pa.large_string(), pa.dictionary(pa.int16(), pa.string())]
INTEGERS = ["Int64", "int64[pyarrow]", "object", "category"]
TYPES = {
    "price": ["float64", "Float64", "double[pyarrow]", "object", "category"],
    "change": [*INTEGERS, "Int32", "float32", "float64"],
    "gift": ["boolean", "bool[pyarrow]", "object", "category", "string"],
    "shop": [*TEXTS, *map(pd.ArrowDtype, ARROW_TEXTS)],
    "floor": [*INTEGERS, "UInt8", "uint16[pyarrow]", "float64", "string"],
    "account": [*INTEGERS, "UInt64", "string"],
    "placed": ["datetime64[s]", "datetime64[ns]", "timestamp[us][pyarrow]", "object", "category"],
    "note": TEXTS,
}


@pytest.fixture
def connect():
    return tabserve.Client


@pytest.fixture(scope="module")
def gappy(orders):
    return orders.convert_dtypes().mask(np.random.default_rng(2).random(orders.shape) < 0.1)


def test_numpy_types(client, check, orders):
    check(client.predict("orders", orders), "orders", orders)


def test_many_floats(client, check, wide):
    check(client.predict("wide", wide), "wide", wide)
    assert client.predict("wide", wide[:0]).empty


def test_many_floats_in_parts(connect, address, check, wide):
    with connect(address, part_rows=17) as client:
        check(client.predict("wide", wide[::-1]), "wide", wide[::-1])


def test_many_floats_beside_a_column_of_mixed_types(client, check, wide):
    rows = wide.astype({"x5": object})
    rows.loc[3, "x5"] = "many"
    answers = client.predict("wide", rows, partial=True)
    assert answers.pop("refusal").dropna().to_dict() == {3: "x5: wrong_type"}
    check(answers.drop(index=3), "wide", wide.drop(index=3))


def test_many_floats_keep_their_places_among_other_columns(client, wide):
    rows = wide.assign(second="a", third=0.5, fourth="a", fifth="a", sixth=0.5)
    rows.insert(0, "first", "a")
    with pytest.raises(tabserve.ContractError) as caught:
        client.predict("wide", rows)
    blamed = [violation.column for violation in caught.value.violations]
    assert blamed == [name for name in rows if name not in wide]


@pytest.mark.parametrize("name", ["x1", "kind"])
def test_a_name_repeated_among_many_floats_is_refused(client, wide, name):
    with pytest.raises(tabserve.ContractError, match=f"'{name}': it is given more than once"):
        client.predict("wide", wide.rename(columns={"x9": name}))


@pytest.mark.parametrize(
    ("column", "dtype"), [(name, dtype) for name in TYPES for dtype in TYPES[name]], ids=str
)
def test_each_type_with_nulls(client, check, gappy, column, dtype):
    # pandas 3.0 overwrites the source's NaT as it converts to Arrow, hence the copy.
    check(client.predict("orders", gappy.copy().astype({column: dtype})), "orders", gappy)


@pytest.mark.parametrize("null", [None, np.nan, pd.NA, pd.NaT, np.datetime64("NaT", "s")], ids=repr)
def test_each_null_in_dicts(client, check, gappy, null):
    records = [
        {name: null if pd.isna(cell) else cell for name, cell in record.items()}
        for record in gappy.astype(object).to_dict("records")
    ]
    check(client.predict("orders", records), "orders", gappy)


@pytest.mark.parametrize("dtype", ["float64", "object", "category", "string", "null[pyarrow]"])
def test_a_column_of_nulls_may_have_any_type(client, check, orders, dtype):
    nulls = pd.DataFrame({name: pd.Series([None] * 3, dtype=dtype) for name in orders})
    nulls["target"] = 0  # In a file, a line with no values is no row.
    check(client.predict("orders", nulls), "orders", nulls)


@pytest.mark.parametrize("dtype", [None, "object", pd.ArrowDtype(pa.timestamp("s", "Asia/Tokyo"))])
def test_times_with_a_zone_go_as_utc(client, check, orders, dtype):
    local = orders["placed"].dt.tz_localize("UTC").dt.tz_convert("America/St_Johns")
    rows = orders.assign(placed=local.astype(dtype or local.dtype))
    check(client.predict("orders", rows), "orders", orders)


def test_dates_and_fractions_of_a_second(client, check, orders):
    days = orders.assign(placed=orders["placed"].dt.floor("D"))
    dates = days["placed"].dt.date
    for cells in (days["placed"], dates, dates.astype("date32[pyarrow]")):
        check(client.predict("orders", days.assign(placed=cells)), "orders", days)
    later = orders.assign(placed=orders["placed"] + pd.Timedelta(1, "ns"))
    check(client.predict("orders", later), "orders", orders)


def test_decimals_enums_and_numpy_scalars(client, check, orders):
    rows = orders[:1]
    [record] = rows.to_dict("records")
    record |= {
        "price": decimal.Decimal(record["price"]),
        "account": decimal.Decimal(record["account"]),
        "shop": enum.Enum("Shop", {"ONE": record["shop"]}, type=str).ONE,
        "gift": np.bool_(record["gift"]),
        "floor": np.uint8(record["floor"]),
        "placed": record["placed"].to_datetime64(),
    }
    check(client.predict("orders", [record]), "orders", rows)


def test_a_column_may_mix_types(client, check, gappy):
    rows = gappy.astype(object)
    rows.loc[::2, "floor"] = gappy["floor"].astype("string")
    check(client.predict("orders", rows), "orders", gappy)


@pytest.mark.parametrize("dtype", ["object", "string[python]", "string[pyarrow]"])
def test_texts_that_differ_after_a_nul_stay_apart(client, orders, dtype):
    shop = orders["shop"][0]
    rows = orders[:2].assign(shop=pd.array([shop, shop + "\0x"], dtype))
    with pytest.warns(tabserve.UnknownCategoryWarning):
        [warning] = client.predict("orders", rows.assign(note="to: home")).attrs["warnings"]
    assert (warning["count"], warning["first_row"]) == (1, 1)


@pytest.mark.parametrize("column", ["shop", "note"])
def test_unused_categories_are_not_sent(client, check, gappy, column):
    categories = ["too long" * 2**20, *gappy[column].dropna().unique()]
    rows = gappy.astype({column: pd.CategoricalDtype(categories)})
    check(client.predict("orders", rows), "orders", gappy)


def test_integers_past_64_bits_are_not_wrapped(client, orders):
    rows = orders[:1].assign(change=np.array([2**64 - 5], np.uint64))
    for form in (rows, rows.to_dict("records")):
        with pytest.raises(tabserve.ContractError, match="column 'change'.*18446744073709551611"):
            client.predict("orders", form)


@pytest.mark.parametrize(
    "cell", [b"bytes", [1], {}, 1j, datetime.timedelta(1), np.timedelta64(1, "s")], ids=repr
)
def test_other_types_are_refused_by_column(client, orders, cell):
    for rows in (orders[:2].assign(price=[cell, cell]), [{"price": "text"}, {"price": cell}]):
        with pytest.raises(TypeError, match="column 'price': found a value of type"):
            client.predict("orders", rows)


def test_broken_unicode_is_refused_by_column(client):
    for cells in (["\ud800"], [1, "\ud800"]):
        with pytest.raises(ValueError, match="column 'shop' .* not valid Unicode"):
            client.predict("orders", [{"shop": cell} for cell in cells])
