"""Client certificates, as OpenSSL offers them."""

import contextlib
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

# HTTP/2's kinds of frame, and their flags.
DATA, HEADERS, SETTINGS = 0, 1, 4
END_STREAM, END_HEADERS = 1, 4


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


def begin_before_expiry(authority, begin):
    """Calls `begin` with a certificate that is about to expire. Returns its result, and the expiry.

    The server reads the real clock, and a short life keeps the test quick. If the machine is so
    slow that the certificate expires too soon, `begin` gets another with a longer life.
    """
    for life in [2, 10, 60]:
        expiry = int(time.time()) + life
        not_after = datetime.datetime.fromtimestamp(expiry, datetime.UTC)
        try:
            return begin(authority.issue_cert("judge", not_after=not_after)), expiry
        except (OSError, grpc.RpcError, AssertionError):
            if time.time() < expiry:
                raise
    pytest.fail("even a minute was too short")


def sleep_past(expiry):
    """A certificate is valid through the whole second in which it expires."""
    time.sleep(max(0, expiry + 1.1 - time.time()))


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_session_resumed_after_its_certificate_expired_gets_no_answer(server, authority, version):
    def connect_and_resume(certificate):
        context = trusting(authority)
        context.maximum_version = version
        certificate.configure_cert(context)
        return context, get_page(server, context, get_page(server, context))

    (context, session), expiry = begin_before_expiry(authority, connect_and_resume)
    sleep_past(expiry)
    with pytest.raises(ssl.SSLError, match="CERTIFICATE_EXPIRED"):
        get_page(server, context, session)
    assert "the client's certificate is refused: it has expired" in next_warning(server)


def test_at_its_certificates_expiry_a_client_keeps_its_stream_but_gets_no_new_call(
    server, authority, cleanup
):
    game = pb.SolveRequest(tree={"text": "[1,2,3]"}, x=2)

    def open_stream(certificate):
        credentials = grpc.ssl_channel_credentials(
            authority.cert_pem.bytes(),
            certificate.private_key_pem.bytes(),
            certificate.cert_chain_pems[0].bytes(),
        )
        channel = cleanup.enter_context(grpc.secure_channel(server.address, credentials))
        stub = SolverServiceStub(channel)
        games = queue.SimpleQueue()
        cleanup.callback(games.put, None)
        responses = stub.Solve(iter(games.get, None), timeout=120)
        games.put(game)
        assert next(responses).solution.score.second == 2
        return stub, games, responses

    (stub, games, responses), expiry = begin_before_expiry(authority, open_stream)
    sleep_past(expiry)
    with pytest.raises(grpc.RpcError):
        while time.time() < expiry + 30:
            stub.SolveOne(game, timeout=30)
    assert "it has expired" in next_warning(server)

    # A reload that changes nothing must not blame the authority for the expiry.
    server.send_signal(signal.SIGHUP)
    assert any("reloaded" in line for line in server.stderr)
    games.put(game)
    assert next(responses).solution.score.second == 2
    games.put(None)
    assert list(responses) == []


def frame(kind, flags, stream, payload=b""):
    return len(payload).to_bytes(3) + bytes([kind, flags]) + stream.to_bytes(4) + payload


def post_over_http2(connection, stream):
    """Asks one game on this stream, even after a GOAWAY, and returns what comes back."""
    path = b"/treecolor.v1.SolverService/SolveOne"
    # In HPACK: POST, https, the path, and the content type.
    headers = b"\x83\x87\x04%c%b\x0f\x10\x10application/json" % (len(path), path)
    game = b'{"root":[1],"x":1}'
    connection.sendall(
        frame(HEADERS, END_HEADERS, stream, headers) + frame(DATA, END_STREAM, stream, game)
    )
    said = b""
    while b'{"' not in said:
        received = connection.recv(4096)
        assert received, "the connection has closed"
        said += received
    return said


def test_a_client_that_ignores_goaway_gets_no_new_call_either(server, authority, cleanup):
    def connect_and_call(certificate):
        context = trusting(authority)
        certificate.configure_cert(context)
        context.set_alpn_protocols(["h2"])
        host, port = server.address.split(":")
        plain = socket.create_connection((host, int(port)), timeout=30)
        connection = cleanup.enter_context(context.wrap_socket(plain, server_hostname=host))
        connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + frame(SETTINGS, 0, 0))
        assert b"secondPlayerWins" in post_over_http2(connection, 1)
        return connection

    connection, expiry = begin_before_expiry(authority, connect_and_call)
    sleep_past(expiry)
    # The server's timer may fire a moment late, so calls are made until one is refused.
    stream = 3
    while b"certificate has expired" not in post_over_http2(connection, stream):
        assert time.time() < expiry + 30
        stream += 2
        time.sleep(0.05)


def test_the_log_says_what_an_authority_that_is_used_as_a_client_needs(server, authority, tmp_path):
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=judge"
    files = ["-out", tmp_path / "client.pem", "-keyout", tmp_path / "client.key"]
    subprocess.run([*make.split(), *files], check=True)
    context = trusting(authority)
    context.load_cert_chain(tmp_path / "client.pem", tmp_path / "client.key")
    with pytest.raises(ssl.SSLError):
        get_page(server, context)
    assert "basicConstraints=CA:FALSE" in next_warning(server)
