"""What a model's translator returns."""

import math
from dataclasses import dataclass
from typing import Any

from tabserve.exporting.messages import Message

TOLERANCE = 1e-9
# For libraries that pick the second class at a score of exactly 0.
JUST_BELOW_ZERO = -math.ulp(0)


@dataclass
class Model:
    # The class of the estimator, for the record.
    name: str
    step: Message
    # An Output message, but for its classes.
    output: Message
    # The original's own labels. Empty for regression.
    classes: list[Any]
    tolerance: float = TOLERANCE

    @classmethod
    def of(cls, fitted: Any, step: Message, link: str, **output: Any) -> "Model":
        classes = fitted.classes_.tolist() if hasattr(fitted, "classes_") else []
        return cls(type(fitted).__name__, step, {"link": link, **output}, classes)

    @property
    def method(self) -> str:
        """The original's method that gives the numbers which tabserve will answer with."""
        if not self.classes:
            return "predict"
        has_only_scores = self.output["link"] == "MARGINS" and "calibrators" not in self.output
        return "decision_function" if has_only_scores else "predict_proba"
