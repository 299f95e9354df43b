"""What a failed call raises."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import grpc

from tabserve.client import messages

# In a request of columns these problems have no row, so "x[3]" is a column's whole name.
COLUMN_REASONS = {"missing_column", "unknown_column", "repeated_column", "length_mismatch"}


class Error(Exception):
    """A call failed. `code` is its gRPC status, such as "NOT_FOUND" or "DEADLINE_EXCEEDED"."""

    def __init__(self, message: str, code: str = "UNKNOWN") -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Violation:
    # None if the problem is not one column's.
    column: str | None
    # A position in the rows that were passed, from 0. None if the problem is not one row's.
    row: int | None
    # Such as "missing_column" or "wrong_type".
    reason: str
    description: str


class ContractError(Error, ValueError):
    """The rows break the model's contract. `violations` has up to 20 of the problems."""

    def __init__(self, message: str, violations: Sequence[Violation] = ()) -> None:
        super().__init__(message, "INVALID_ARGUMENT")
        self.violations = list(violations)


class UnknownCategoryWarning(UserWarning):
    """Rows were answered although they hold a category that training never saw."""


def explain(failure: grpc.RpcError, server: str, first_row: int, has_rows: bool) -> Error:
    """The request began at the caller's `first_row`, and held `rows` or else `columns`."""
    code, message = failure.code().name, failure.details() or ""
    if code in ("UNAVAILABLE", "DEADLINE_EXCEEDED"):
        return Error(f"no answer from {server}: {message}", code)
    violations = []
    for entry in _field_violations(failure):
        column, row, reason = entry.field, None, entry.reason.lower()
        cell = re.fullmatch(r"(.*)\[(\d+)\]", column, re.DOTALL)
        if cell and (has_rows or reason not in COLUMN_REASONS):
            column, row = cell[1], first_row + int(cell[2])
        violations.append(Violation(column or None, row, reason, entry.description))
    if not violations:
        return Error(message, code)
    message = re.sub(r"(?m)^( *row )(\d+)", lambda m: f"{m[1]}{first_row + int(m[2])}", message)
    return ContractError(message, violations)


def _field_violations(failure: grpc.RpcError) -> Iterator[Any]:
    for key, value in failure.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            for detail in messages.Status.FromString(value).details:
                if detail.type_url.endswith("/google.rpc.BadRequest"):
                    yield from messages.BadRequest.FromString(detail.value).field_violations
