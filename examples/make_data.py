"""Writes breast_cancer.csv and diabetes.csv from the copies that scikit-learn ships."""

from pathlib import Path

import numpy as np
from sklearn import datasets

HERE = Path(__file__).parent


def breast_cancer():
    """The real measurements, with two random category columns and random gaps added."""
    source = datasets.load_breast_cancer(as_frame=True)
    table = source.data.rename(columns=lambda name: name.replace(" ", "_"))
    random = np.random.RandomState(42)
    table["clinic"] = random.choice(["north", "south", "east", "west"], len(table))
    table["age_group"] = random.choice(["young", "middle", "senior"], len(table), p=[0.2, 0.5, 0.3])
    for column in ("mean_radius", "mean_texture", "worst_area", "clinic", "age_group"):
        table[column] = table[column].mask(random.random_sample(len(table)) < 0.05)
    return table.assign(diagnosis=source.target_names[source.target])


def diabetes():
    table = datasets.load_diabetes(as_frame=True, scaled=False).frame
    return table.rename(columns={"target": "progression"})


for make in (breast_cancer, diabetes):
    make().to_csv(HERE / f"{make.__name__}.csv", index=False, float_format="%.10g")
