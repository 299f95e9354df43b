"""How a channel to the server is set up."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import grpc

SERVICE = "tabserve.v1.PredictionService"
MOST_ATTEMPTS = 5  # gRPC's own limit.

File = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class TLS:
    """Paths of PEM files, which are read when a client is created."""

    # The authority to trust, in place of the public ones.
    ca: File | None = None
    # The client's certificate and key, for mutual TLS.
    cert: File | None = None
    key: File | None = None
    # The name to expect in the server's certificate, if it is not the one in the address.
    server_name: str | None = None


def credentials(tls: TLS) -> grpc.ChannelCredentials:
    if (tls.cert is None) != (tls.key is None):
        raise ValueError("mutual TLS needs both a certificate and its key.")
    return grpc.ssl_channel_credentials(_read_pem(tls.ca), _read_pem(tls.key), _read_pem(tls.cert))


def _read_pem(path: File | None) -> bytes | None:
    if path is None:
        return None
    pem = Path(path).read_bytes()
    # To gRPC an empty list of authorities means the public ones, which the caller did not ask for.
    if b"-----BEGIN" not in pem:
        raise ValueError(f"{path} is not a PEM file.")
    return pem


def options(tls: TLS | None, attempts: int) -> list[tuple[str, str | int]]:
    if not 1 <= attempts <= MOST_ATTEMPTS:
        raise ValueError(f"attempts must be from 1 to {MOST_ATTEMPTS}, not {attempts}.")
    chosen: dict[str, str | int] = {
        "grpc.lb_policy_name": "round_robin",
        "grpc.max_receive_message_length": -1,
        # Rows go to the server that was named, never through a proxy that the environment names.
        "grpc.enable_http_proxy": 0,
        # gRPC's defaults of 1 s to 2 minutes would outlast the retries.
        "grpc.initial_reconnect_backoff_ms": 100,
        "grpc.max_reconnect_backoff_ms": 2000,
        "grpc.enable_retries": int(attempts > 1),
    }
    if attempts > 1:
        # No call changes anything on the server, so any may be sent again.
        policy = {
            "maxAttempts": attempts,
            "retryableStatusCodes": ["UNAVAILABLE"],
            "initialBackoff": "0.1s",
            "backoffMultiplier": 3,
            "maxBackoff": "1s",
        }
        method = {"name": [{"service": SERVICE}], "retryPolicy": policy}
        chosen["grpc.service_config"] = json.dumps({"methodConfig": [method]})
        # By default a request of more than 256 KiB is not retried.
        chosen["grpc.per_rpc_retry_buffer_size"] = 64 << 20
    if tls and tls.server_name:
        chosen["grpc.ssl_target_name_override"] = tls.server_name
    return list(chosen.items())
