"""Calls a tabserve server with DataFrames, and exports fitted pipelines to it."""

from tabserve.client.channel import TLS
from tabserve.client.clients import AsyncClient, Client
from tabserve.client.errors import ContractError, Error, UnknownCategoryWarning, Violation
from tabserve.exporting import ExportError, export

__all__ = [
    "TLS",
    "AsyncClient",
    "Client",
    "ContractError",
    "Error",
    "ExportError",
    "UnknownCategoryWarning",
    "Violation",
    "export",
]
