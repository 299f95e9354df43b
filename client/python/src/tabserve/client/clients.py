"""The blocking client and its asyncio twin. They differ only in how they wait."""

import asyncio
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from types import ModuleType
from typing import Any, ClassVar, Self

import grpc
import pandas as pd

from tabserve.client import calls, channel
from tabserve.client.calls import Dialogue, Result, Rpc
from tabserve.client.channel import TLS
from tabserve.client.errors import explain
from tabserve.client.table import Rows

# Larger tables are encoded in a thread, so that they do not hold up the event loop.
MOST_ROWS_IN_LOOP = 1000


class _Connection:
    _grpc: ClassVar[ModuleType]

    def __init__(
        self,
        server: str = "127.0.0.1:8001",
        *,
        tls: TLS | None = None,
        timeout: float = 30,
        attempts: int = 5,
        part_rows: int = 10_000,
    ) -> None:
        """Connects at the first call.

        Args:
            server: An address, or any gRPC target.
            tls: Without it, rows travel in plaintext.
            timeout: Seconds for each request, retries included.
            attempts: Tries for a request that fails with UNAVAILABLE, from 1 to 5.
            part_rows: A larger table is sent as several requests.
        """
        if part_rows < 1:
            raise ValueError(f"part_rows must be at least 1, not {part_rows}.")
        if tls is not None and not isinstance(tls, TLS):
            raise TypeError(f"tls must be a tabserve.TLS or None, not {tls!r}.")
        self._server = server
        self._timeout = timeout
        self._part_rows = part_rows
        options = channel.options(tls, attempts)
        if tls is None:
            self._channel = self._grpc.insecure_channel(server, options)
        else:
            self._channel = self._grpc.secure_channel(server, channel.credentials(tls), options)

    @contextmanager
    def _call(self, rpc: Rpc, timeout: float | None) -> Iterator[Any]:
        """Gives the reply, or for asyncio an awaitable of it, and translates its failure."""
        seconds = self._timeout if timeout is None else timeout
        try:
            yield self._channel.unary_unary(rpc.path)(rpc.request, timeout=seconds)
        except grpc.RpcError as failure:
            raise explain(failure, self._server, rpc.first_row, rpc.has_rows) from None


class Client(_Connection):
    """Calls a tabserve server. Create one and keep it: threads may share it."""

    _grpc = grpc

    def predict(
        self,
        model: str,
        rows: Rows,
        *,
        version: int = 0,
        id: str = "",
        partial: bool = False,
        timeout: float | None = None,
    ) -> pd.DataFrame:
        """Returns a row of answers for each of `rows`, under the same index.

        Args:
            model: The model's name.
            rows: A DataFrame, or a list of dicts.
            version: 0 leaves the choice to the model's routing. One version answers all rows.
            id: Calls with one id take the same side of a canary.
            partial: Whether to answer the good rows, and give the others a `refusal`.
            timeout: In place of the client's.

        Raises:
            ContractError: If the rows break the model's contract.
            Error: If the call fails otherwise.
        """
        dialogue = calls.predict(
            rows, self._part_rows, model=model, version=version, id=id, partial=partial
        )
        return calls.warn_of_unknown_categories(self._run(dialogue, timeout))

    def describe(self, model: str, *, version: int = 0) -> dict[str, Any]:
        """The fields of GetModelResponse: the contract, the classes and the metadata."""
        return self._run(calls.describe(model, version))

    def models(self) -> dict[str, list[dict[str, Any]]]:
        """From each model's name to its loaded versions, the live one first."""
        return self._run(calls.models())

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, dialogue: Dialogue[Result], timeout: float | None = None) -> Result:
        step = calls.advance(dialogue, None)
        while isinstance(step, Rpc):
            with self._call(step, timeout) as reply:
                step = calls.advance(dialogue, reply)
        return step


class AsyncClient(_Connection):
    """`Client` for asyncio. Create it in the event loop that will use it."""

    _grpc = grpc.aio

    async def predict(
        self,
        model: str,
        rows: Rows,
        *,
        version: int = 0,
        id: str = "",
        partial: bool = False,
        timeout: float | None = None,
    ) -> pd.DataFrame:
        """See `Client.predict`."""
        dialogue = calls.predict(
            rows, self._part_rows, model=model, version=version, id=id, partial=partial
        )
        is_small = isinstance(rows, Sized) and len(rows) <= MOST_ROWS_IN_LOOP
        answers = await self._run(dialogue, timeout, in_thread=not is_small)
        return calls.warn_of_unknown_categories(answers)

    async def describe(self, model: str, *, version: int = 0) -> dict[str, Any]:
        """See `Client.describe`."""
        return await self._run(calls.describe(model, version))

    async def models(self) -> dict[str, list[dict[str, Any]]]:
        """See `Client.models`."""
        return await self._run(calls.models())

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(
        self, dialogue: Dialogue[Result], timeout: float | None = None, in_thread: bool = False
    ) -> Result:
        async def advance(reply: bytes | None) -> Rpc | Result:
            if in_thread:
                return await asyncio.to_thread(lambda: calls.advance(dialogue, reply))
            return calls.advance(dialogue, reply)

        step = await advance(None)
        while isinstance(step, Rpc):
            with self._call(step, timeout) as reply:
                step = await advance(await reply)
        return step
