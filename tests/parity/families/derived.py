"""The steps that derive columns, against pandas."""

import numpy as np
import pandas as pd

from tests.parity.cases import Transform
from tests.parity.tables import CITY, COUNT, WHEN

FORMULAS = {
    "sum": "a + count * 2 - 1",
    "ratio": "b / (count - 3)",
    "logs": "log1p(positive) + log(gappy) - exp(-c) * sqrt(abs(a))",
    "powers": "-a ** 2 + positive ** 1.5 + b ** -3",
    "remainder": "a % 0.7 + b % -2",
    "flag": "a > 0 and not b >= 5 or count == 3",
    "red": "color == 'red'",
    "chained": "gappy * sum / 10",
}
PARTS = {
    "year": lambda at: at.year,
    "quarter": lambda at: at.quarter,
    "month": lambda at: at.month,
    "day": lambda at: at.day,
    "day_of_year": lambda at: at.dayofyear,
    "weekday": lambda at: at.weekday,
    "weekend": lambda at: at.weekday // 5,
    "hour": lambda at: at.hour,
    "minute": lambda at: at.minute,
}


class Computed:
    """A reference whose features are what `compute` makes of a table."""

    def __init__(self, compute):
        self.compute = compute

    def fit(self, table, target):
        self.names = list(self.compute(table))
        return self

    def get_feature_names_out(self):
        return self.names

    def transform(self, table):
        return self.compute(table).reindex(columns=self.names, fill_value=0)


def only(columns, *steps):
    return {"column_transformer": [{"name": "new", "columns": columns, "steps": list(steps)}]}


def formulas(table):
    for name, formula in FORMULAS.items():
        table = table.assign(**{name: table.eval(formula, engine="python")})
    return (
        table[list(FORMULAS)].astype(float).replace([np.inf, -np.inf], np.nan).add_prefix("new__")
    )


def after_vowel(table):
    found = table[CITY].str.extract("[aiu](.)", expand=False)
    return pd.get_dummies(found.fillna("none"), prefix="new__letter")


def parts(table):
    at = pd.to_datetime(table[WHEN]).dt
    return pd.DataFrame({f"new__when_{name}": part(at) for name, part in PARTS.items()})


def cases():
    columns = ["a", "b", "c", "positive", COUNT, "gappy", "color"]
    yield Transform(
        "derive", columns, [{"derive": FORMULAS}, only(list(FORMULAS))], Computed(formulas)
    )

    extract = {"regex_extract": {"column": CITY, "pattern": "[aiu](.)", "output": "letter"}}
    fill = {"simple_imputer": {"strategy": "constant", "fill_value": "none"}}
    pipeline = [extract, only(["letter"], fill, "one_hot_encoder")]
    text = {"types": {CITY: "text"}}
    yield Transform("regex_extract", [CITY], pipeline, Computed(after_vowel), spec=text)

    pipeline = [
        {"datetime_parts": {"parts": list(PARTS)}},
        only([f"when_{name}" for name in PARTS]),
    ]
    yield Transform("datetime_parts", [WHEN], pipeline, Computed(parts))
