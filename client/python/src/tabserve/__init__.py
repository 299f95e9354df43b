"""Calls a tabserve server with DataFrames, and exports fitted pipelines to it."""

from tabserve.client.channel import TLS
from tabserve.client.clients import AsyncClient, Client
from tabserve.client.errors import ContractError, Error, UnknownCategoryWarning, Violation

__all__ = [
    "TLS",
    "AsyncClient",
    "Client",
    "ContractError",
    "Error",
    "UnknownCategoryWarning",
    "Violation",
]
