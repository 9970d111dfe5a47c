"""What the checks of docs/deploy share. Only .ci/deploy runs them, in namespaces of their own."""

import contextlib
import subprocess
import time

import grpc
import trustme
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

GAME = pb.SolveRequest(tree=pb.Tree(text="[1,2,3]"), x=2)
AUTHORITY = trustme.CA()


def output(*command, **options):
    return subprocess.check_output(command, text=True, timeout=300, **options).strip()


def succeeds(*command):
    return subprocess.run(command, capture_output=True, timeout=300).returncode == 0


def wait_until(condition):
    """Polls another program, which has no event to wait on, and returns what it found."""
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in two minutes"
        time.sleep(0.1)
    return found


@contextlib.contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def write_secrets(folder, mode):
    """Writes the three files that every deployment has in /etc/treecolor."""
    certificate = AUTHORITY.issue_cert("treecolor", "127.0.0.1")
    folder.mkdir()
    for name, content in {
        "tokens": b"sesame judge\n",
        "tls.crt": certificate.cert_chain_pems[0].bytes(),
        "tls.key": certificate.private_key_pem.bytes(),
    }.items():
        (folder / name).write_bytes(content)
        (folder / name).chmod(mode)
    return folder


def ask_with_tls(token, game=GAME):
    """The second player's score at port 50051, or the code that the call ended with."""
    credentials = grpc.ssl_channel_credentials(AUTHORITY.cert_pem.bytes())
    with grpc.secure_channel("127.0.0.1:50051", credentials) as channel:
        solve = SolverServiceStub(channel).SolveOne
        metadata = [("authorization", f"Bearer {token}")]
        try:
            return solve(game, metadata=metadata, timeout=60, wait_for_ready=True).score.second
        except grpc.RpcError as error:
            return error.code()
