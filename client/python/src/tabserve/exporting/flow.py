"""A pipeline in the making: translators add steps to a flow, and keep its fields up to date."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tabserve.exporting.errors import ExportError
from tabserve.exporting.fields import Field
from tabserve.exporting.messages import Message, doubles
from tabserve.exporting.models.model import Model

# Takes a fitted estimator. A step's translator returns None.
Translator = Callable[[Any, "Flow"], Model | None]


def class_name(estimator: Any) -> str:
    """Such as "sklearn.Ridge". A subclass may predict differently, and so has its own name."""
    return f"{type(estimator).__module__.partition('.')[0]}.{type(estimator).__name__}"


@dataclass
class Flow:
    translators: Mapping[str, Translator]
    fields: list[Field]
    # Whether the original holds the features in a sparse matrix, which changes some answers.
    is_sparse: bool = False
    steps: list[Message] = field(default_factory=list)
    # These two tell of the estimator being translated.
    path: str = ""
    estimator_name: str = ""

    def translate(self, estimator: Any, name: str = "") -> Model | None:
        """`name` is the estimator's within the one being translated."""
        if estimator is None or (isinstance(estimator, str) and estimator == "passthrough"):
            return None
        outer = self.path, self.estimator_name
        self.path = "__".join(filter(None, [self.path, name]))
        self.estimator_name = type(estimator).__name__
        translator = self.translators.get(class_name(estimator))
        if translator is None:
            self.refuse("tabserve has no counterpart for it. Replace it, or apply it beforehand")
        try:
            if getattr(estimator, "n_features_in_", self.width) != self.width:
                self.refuse(
                    f"it was fitted on {estimator.n_features_in_} columns, and gets {self.width}. "
                    "Pass X with the columns that the pipeline was fitted on"
                )
            model = translator(estimator, self)
        except (AttributeError, KeyError) as error:
            self.refuse(f"this release of its library stores it in an unknown way ({error!r})")
        self.path, self.estimator_name = outer
        return model

    def translate_model(self, estimator: Any, name: str = "") -> Model:
        return self.translate(estimator, name) or self.refuse("it does not end in a model")

    def refuse(self, reason: str) -> NoReturn:
        place = f"{self.path!r} ({self.estimator_name})" if self.path else self.estimator_name
        raise ExportError(f"cannot export {place}: {reason}.", self.path)

    def allow(self, estimator: Any, setting: str, *allowed: Any) -> None:
        """Refuses any other value of the setting."""
        value = getattr(estimator, setting)
        if value not in allowed:
            choices = " or ".join(map(repr, allowed))
            self.refuse(f"{setting}={value!r} is not supported. Use {choices}")

    def step(self, kind: str, **fitted: Any) -> Message:
        return {"name": self.path or self.estimator_name, kind: fitted}

    def add(self, kind: str, **fitted: Any) -> None:
        self.steps.append(self.step(kind, **fitted))

    @property
    def width(self) -> int:
        return sum(one.width for one in self.fields)

    def field_positions(self) -> NDArray[np.intp]:
        """For each feature, the position of its field."""
        return np.repeat(np.arange(len(self.fields)), [one.width for one in self.fields])

    def positions(self, wanted: Callable[[Field], Any]) -> list[int]:
        return [position for position, one in enumerate(self.fields) if wanted(one)]

    def branch(self, positions: Iterable[int]) -> "Flow":
        return replace(self, fields=[self.fields[position] for position in positions], steps=[])

    def join(self, branches: Sequence[tuple[str, Sequence[int], "Flow"]]) -> None:
        """Goes on with the branches' fields. Each is a prefix, its positions and its flow."""
        listed = [
            {"prefix": prefix, "fields": list(positions), "steps": branch.steps}
            for prefix, positions, branch in branches
        ]
        self.add("column_transformer", branches=listed)
        self.fields = [one for _, _, branch in branches for one in branch.fields]

    def change_each(self, positions: Iterable[int], change: Callable[["Flow", int], None]) -> None:
        """Calls `change` with a flow of each of those fields alone, and its position."""
        if not (chosen := list(positions)):
            return
        branches = [("", [place], self.branch([place])) for place in range(len(self.fields))]
        for position in chosen:
            change(branches[position][2], position)
        self.join(branches)

    def expand_indicators(self) -> None:
        """Makes every feature a field of its own."""
        if all(one.indicators is None for one in self.fields):
            return

        def expand(flow: Flow, _: int) -> None:
            flow.add("function_transformer", function="IDENTITY")
            group = flow.fields[0]
            flow.fields = [replace(group, indicators=None)] * group.width

        self.change_each(self.positions(lambda one: one.indicators is not None), expand)

    def select(self, kept: NDArray[np.bool_]) -> None:
        """Keeps the features for which `kept` is true."""
        self.add("feature_selection", kept=kept.tolist())
        counts = np.bincount(self.field_positions()[kept], minlength=len(self.fields)).tolist()
        self.fields = [
            one if one.indicators is None else replace(one, indicators=count)
            for one, count in zip(self.fields, counts, strict=True)
            if count
        ]

    def require_complete(self, positions: Iterable[int] | None = None) -> None:
        """Has rows refused that have a gap in those fields, or in any."""
        fields = list(range(len(self.fields)) if positions is None else positions)
        if fields:
            self.add("require_complete", fields=fields)

    def mark_missing(self, positions: Iterable[int], low: float, high: float) -> None:
        if fields := [position for position in positions if self.fields[position].is_number]:
            bounds = doubles([low, high])
            self.add("mark_missing", fields=fields, low=bounds[0], high=bounds[1])
