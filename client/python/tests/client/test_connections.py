import socket
import subprocess
import threading

import pytest

import tabserve


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    """A self-signed certificate and its key for each of three parties."""
    folder = tmp_path_factory.mktemp("pems")
    for name in ("server", "client", "stranger"):
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
            f"-subj /CN={name} -addext subjectAltName=DNS:{name}.test "
            f"-keyout {name}.key -out {name}.crt"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder


def trusting(pems, server="server", client=None, server_name="server.test"):
    identity = {"cert": pems / f"{client}.crt", "key": pems / f"{client}.key"} if client else {}
    return tabserve.TLS(ca=pems / f"{server}.crt", server_name=server_name, **identity)


def failure_of(connect, address, **settings):
    with connect(address, **settings) as client, pytest.raises(tabserve.Error) as caught:
        client.models()
    assert address in str(caught.value)
    return caught.value.code


def test_tls(connect, serve, models, pems, check, penguins):
    address = serve(models, "--tls-cert", pems / "server.crt", "--tls-key", pems / "server.key")
    with connect(address, tls=trusting(pems)) as client:
        check(client.predict("penguins", penguins), "penguins", penguins)
    wrong = [None, tabserve.TLS(), trusting(pems, "stranger"), trusting(pems, server_name="other")]
    for tls in wrong:
        assert failure_of(connect, address, tls=tls, attempts=1) == "UNAVAILABLE"


def test_mutual_tls(connect, serve, models, pems):
    flags = ["--tls-cert", pems / "server.crt", "--tls-key", pems / "server.key"]
    address = serve(models, *flags, "--tls-client-ca", pems / "client.crt")
    with connect(address, tls=trusting(pems, client="client")) as client:
        assert "penguins" in client.models()
    for tls in (trusting(pems), trusting(pems, client="stranger")):
        assert failure_of(connect, address, tls=tls, attempts=1) == "UNAVAILABLE"


def test_bad_settings_are_refused(pems, tmp_path):
    (tmp_path / "empty").touch()
    for settings, message in [
        ({"tls": tabserve.TLS(ca=tmp_path / "empty")}, "not a PEM file"),
        ({"tls": tabserve.TLS(cert=pems / "client.crt")}, "both a certificate and its key"),
        ({"tls": True}, "tabserve.TLS"),
        ({"attempts": 6}, "from 1 to 5"),
        ({"part_rows": 0}, "at least 1"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            tabserve.Client(**settings)


@pytest.fixture
def silent():
    """A socket that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


def address_of(listener):
    return f"127.0.0.1:{listener.getsockname()[1]}"


def test_a_silent_server_meets_the_deadline(connect, silent, penguins):
    assert failure_of(connect, address_of(silent), timeout=0.05) == "DEADLINE_EXCEEDED"
    with connect(address_of(silent)) as client, pytest.raises(tabserve.Error) as caught:
        client.predict("penguins", penguins, timeout=0.05)
    assert caught.value.code == "DEADLINE_EXCEEDED"


def test_a_call_outlasts_a_restart(connect, serve, models, silent):
    address = address_of(silent)

    def restart():
        with silent:
            connection, _ = silent.accept()
        with connection:
            serve(models, listen=address)

    restarting = threading.Thread(target=restart, daemon=True)
    restarting.start()
    with connect(address) as client:
        assert "penguins" in client.models()
    restarting.join()


def test_proxies_are_ignored(connect, address, silent, monkeypatch):
    for name in ("no_proxy", "NO_PROXY", "no_grpc_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("grpc_proxy", f"http://{address_of(silent)}")
    with connect(address, timeout=5) as client:
        assert "penguins" in client.models()
