import asyncio
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import tabserve


@pytest.mark.parametrize("model", ["penguins", "three_scores", "one_score"])
def test_answers_are_those_of_the_command(client, check, penguins, model):
    check(client.predict(model, penguins), model, penguins)
    check(client.predict(model, penguins.to_dict("records")), model, penguins)


def test_the_index_is_kept_and_the_rows_are_left_alone(client, penguins):
    rows = penguins[::-7].set_index("year", append=True)
    before = rows.copy()
    answers = client.predict("penguins", rows, id="a7")
    pd.testing.assert_index_equal(answers.index, rows.index)
    pd.testing.assert_frame_equal(rows, before)
    assert list(answers["prediction"].cat.categories) == ["Adelie", "Chinstrap", "Gentoo"]
    assert [answers.attrs[key] for key in ("model", "version", "id")] == ["penguins", 1, "a7"]


@pytest.mark.parametrize("model", ["penguins", "three_scores", "one_score"])
def test_no_rows_give_the_usual_columns(client, penguins, model):
    usual = client.predict(model, penguins)[:0]
    for rows in (penguins[:0], []):
        pd.testing.assert_frame_equal(client.predict(model, rows), usual)


def test_parts_add_up_to_the_whole(connect, address, client, penguins, tmp_path):
    rows = pd.concat([penguins] * 4, ignore_index=True)
    rows.loc[[150, 151, 1200], "island"] = "Atlantis"
    with pytest.warns(tabserve.UnknownCategoryWarning, match="'island'") as caught:
        whole = client.predict("penguins", rows)
        with connect(address, part_rows=100) as splitting:
            joined = splitting.predict("penguins", rows)
    assert "Atlantis" not in str(caught[0].message)
    pd.testing.assert_frame_equal(joined, whole, check_exact=True)
    unknown = {"column": "island", "reason": "unknown_category", "count": 3, "first_row": 150}
    assert unknown in joined.attrs["warnings"]
    assert sorted(map(str, joined.attrs["warnings"])) == sorted(map(str, whole.attrs["warnings"]))
    joined.to_parquet(tmp_path / "answers.parquet")
    assert pd.read_parquet(tmp_path / "answers.parquet").attrs == joined.attrs


def test_long_texts_make_smaller_parts(connect, serve, models, check, orders):
    rows = orders.assign(note=[f"{row:.>20000} to: home" for row in range(len(orders))])
    with connect(serve(models, "--max-request-bytes", "4MiB")) as client:
        check(client.predict("orders", rows), "orders", rows)


def test_one_version_answers_every_part(connect, address, check, penguins):
    rows, versions = penguins[:12], set()
    with connect(address, part_rows=1) as client:
        for _ in range(30):
            answers = client.predict("rollout", rows)
            versions.add(answers.attrs["version"])
            check(answers, f"rollout/{answers.attrs['version']}", rows)
        assert versions == {1, 2}
        check(client.predict("rollout", rows, version=2), "rollout/2", rows)


def test_a_refusal_lists_the_violations(client, penguins):
    with pytest.raises(tabserve.ContractError, match="Did you mean 'island'") as caught:
        client.predict(
            "penguins", penguins.rename(columns={"island": "iland"}).assign(**{"x[3]": 1})
        )
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, str(error)) == ("INVALID_ARGUMENT", str(caught.value))
    assert {(one.column, one.row, one.reason) for one in error.violations} == {
        ("iland", None, "unknown_column"),
        ("x[3]", None, "unknown_column"),
        ("island", None, "missing_column"),
    }


@pytest.mark.parametrize(("cell", "reason"), [(np.inf, "not_finite"), ("heavy", "wrong_type")])
def test_a_violation_has_the_callers_row(connect, address, penguins, cell, reason):
    rows = penguins.astype(object)
    rows.loc[[205, 207], "body_mass_g"] = cell
    with connect(address, part_rows=100) as client, pytest.raises(tabserve.ContractError) as caught:
        client.predict("penguins", rows)
    found = [(one.column, one.row, one.reason) for one in caught.value.violations]
    assert found == [("body_mass_g", 205, reason), ("body_mass_g", 207, reason)]
    assert "row 207, column 'body_mass_g'" in str(caught.value)


def test_an_absent_key_is_not_a_null(client, check, penguins):
    records = penguins[:3].to_dict("records")
    del records[0]["year"]
    check(client.predict("penguins", records), "penguins", penguins[:3])
    del records[2]["sex"]
    with pytest.raises(tabserve.ContractError) as caught:
        client.predict("penguins", records)
    [violation] = caught.value.violations
    assert (violation.column, violation.row, violation.reason) == ("sex", 2, "missing_column")


def test_rows_with_repeated_or_no_columns_are_refused(client, penguins):
    for rows, reason in ((penguins[["sex", "sex"]], "repeated"), (penguins[[]], "missing")):
        with pytest.raises(tabserve.ContractError) as caught:
            client.predict("penguins", rows)
        assert caught.value.violations[0].reason == f"{reason}_column"


@pytest.mark.parametrize("rows", [{"sex": "male"}, [[1, 2]], np.zeros((2, 2)), "rows.csv"])
def test_other_shapes_are_refused(client, rows):
    with pytest.raises(TypeError, match="a DataFrame or a list of dicts"):
        client.predict("penguins", rows)


@pytest.mark.parametrize("bad", [[], [0, 1, 2, 7, 9], list(range(10))])
def test_partial_answers_keep_their_places(connect, address, check, penguins, bad):
    rows = penguins[:10].copy()
    rows.loc[bad, "body_mass_g"] = np.inf
    with connect(address, part_rows=3) as client:
        answers = client.predict("penguins", rows, partial=True)
    refusals = answers.pop("refusal").dropna()
    assert refusals.to_dict() == dict.fromkeys(bad, "body_mass_g: not_finite")
    assert answers.loc[bad].isna().all(axis=None)
    check(answers.drop(index=bad), "penguins", rows.drop(index=bad))


def test_an_unknown_model_is_no_contract_error(client, penguins):
    with pytest.raises(tabserve.Error, match="puffins") as caught:
        client.predict("puffins", penguins)
    assert (type(caught.value), caught.value.code) == (tabserve.Error, "NOT_FOUND")


def test_describing_and_listing(client, penguins):
    model = client.describe("penguins")
    columns = {column["name"]: column for column in model["contract"]["columns"]}
    assert (columns["island"]["type"], columns["island"]["min"]) == ("category", None)
    assert set(columns["island"]["categories"]) == set(penguins["island"])
    assert (model["answer"], model["metadata"]["name"]) == ("probabilities", "penguins")
    roles = [(version["version"], version["role"]) for version in client.models()["rollout"]]
    assert roles == [(1, "live"), (2, "canary")]


def test_threads_and_tasks_may_share_a_client(address, check, penguins):
    pieces = [penguins[start : start + 8] for start in range(0, len(penguins), 8)]

    async def gather():
        async with tabserve.AsyncClient(address) as client:
            return await asyncio.gather(*(client.predict("penguins", rows) for rows in pieces))

    check(pd.concat(asyncio.run(gather())), "penguins", penguins)
    with tabserve.Client(address) as client, ThreadPoolExecutor(8) as pool:
        answers = pd.concat(pool.map(lambda rows: client.predict("penguins", rows), pieces))
    check(answers, "penguins", penguins)
