"""Client certificates, as OpenSSL offers them."""

import datetime
import queue
import signal
import socket
import ssl
import subprocess
import time

import grpc
import pytest
import trustme
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub


@pytest.fixture
def authority():
    return trustme.CA()


@pytest.fixture
def server(start_server, authority, tmp_path):
    both, roots = tmp_path / "server.pem", tmp_path / "ca.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(both)
    authority.cert_pem.write_to_path(roots)
    return start_server("--tls-cert", both, "--tls-key", both, "--tls-client-ca", roots)


def trusting(authority):
    context = ssl.create_default_context()
    authority.configure_trust(context)
    return context


def get_page(server, context, session=None):
    """Fetches the server's page over a new connection, and returns the session to resume."""
    host, port = server.address.split(":")
    plain = socket.create_connection((host, int(port)), timeout=30)
    with context.wrap_socket(plain, server_hostname=host, session=session) as secured:
        secured.sendall(b"GET / HTTP/1.0\r\n\r\n")
        assert secured.recv(5) == b"HTTP/"
        return secured.session


def next_warning(server):
    return next(line for line in server.stderr if "WARN" in line)


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_session_resumed_after_its_certificate_expired_gets_no_answer(server, authority, version):
    expiry = int(time.time()) + 2
    context = trusting(authority)
    context.maximum_version = version
    not_after = datetime.datetime.fromtimestamp(expiry, datetime.UTC)
    authority.issue_cert("judge", not_after=not_after).configure_cert(context)
    session = get_page(server, context, get_page(server, context))

    time.sleep(expiry + 1.1 - time.time())
    with pytest.raises(ssl.SSLError, match="CERTIFICATE_EXPIRED"):
        get_page(server, context, session)
    assert "the client's certificate is refused: it has expired" in next_warning(server)


def test_at_its_certificates_expiry_a_client_keeps_its_stream_but_gets_no_new_call(
    server, authority
):
    expiry = int(time.time()) + 2
    leaf = authority.issue_cert(
        "judge", not_after=datetime.datetime.fromtimestamp(expiry, datetime.UTC)
    )
    pems = (authority.cert_pem, leaf.private_key_pem, leaf.cert_chain_pems[0])
    credentials = grpc.ssl_channel_credentials(*(pem.bytes() for pem in pems))
    game, games = pb.SolveRequest(tree={"text": "[1,2,3]"}, x=2), queue.SimpleQueue()
    with grpc.secure_channel(server.address, credentials) as channel:
        stub = SolverServiceStub(channel)
        responses = stub.Solve(iter(games.get, None), timeout=30)
        assert stub.SolveOne(game, timeout=30).score.second == 2

        time.sleep(expiry + 2 - time.time())
        # A reload that changes nothing must not blame the authority for the expiry.
        server.send_signal(signal.SIGHUP)
        assert any("reloaded" in line for line in server.stderr)
        games.put(game)
        assert next(responses).solution.score.second == 2
        with pytest.raises(grpc.RpcError):
            while time.time() < expiry + 30:
                stub.SolveOne(game, timeout=30)
        assert "it has expired" in next_warning(server)
        games.put(None)
        assert list(responses) == []


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def test_a_client_that_ignores_goaway_gets_no_new_call_either(server, authority):
    expiry, context = int(time.time()) + 2, trusting(authority)
    not_after = datetime.datetime.fromtimestamp(expiry, datetime.UTC)
    authority.issue_cert("judge", not_after=not_after).configure_cert(context)
    context.set_alpn_protocols(["h2"])
    host, port = server.address.split(":")
    # In HPACK: POST, https, the path, and the content type.
    path = b"/treecolor.v1.SolverService/SolveOne"
    headers = b"\x83\x87\x04%c%b\x0f\x10\x10application/json" % (len(path), path)
    plain = socket.create_connection((host, int(port)), timeout=30)
    with context.wrap_socket(plain, server_hostname=host) as secured:

        def call(stream):
            game = b'{"root":[1],"x":1}'
            secured.sendall(frame(1, 4, stream, headers) + frame(0, 1, stream, game))
            said = b""
            while b'{"' not in said:
                said += secured.recv(4096) or pytest.fail("the connection has closed")
            return said

        secured.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(4, 0, 0))
        assert b"secondPlayerWins" in call(1)
        time.sleep(expiry + 3 - time.time())
        assert b"certificate has expired" in call(3)


def test_the_log_says_what_an_authority_that_is_used_as_a_client_needs(server, authority, tmp_path):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=judge"
    files = ["-out", tmp_path / "client.pem", "-keyout", tmp_path / "client.key"]
    subprocess.run([*make.split(), *files], check=True)
    context = trusting(authority)
    context.load_cert_chain(tmp_path / "client.pem", tmp_path / "client.key")
    with pytest.raises(ssl.SSLError):
        get_page(server, context)
    assert "basicConstraints=CA:FALSE" in next_warning(server)
