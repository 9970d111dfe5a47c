"""The Dockerfile under buildah and podman, and the Kubernetes file on a real API server."""

import contextlib
import json
import os
import re
import subprocess
import urllib.request

import grpc
import pytest
import trustme
from conftest import BINARY, DEPLOY, ROOT
from support import (
    AUTHORITY,
    GAME,
    ask_with_tls,
    output,
    running,
    succeeds,
    wait_until,
    write_secrets,
)
from treecolor.v1 import solver_pb2 as pb
from treecolor.v1.solver_pb2_grpc import SolverServiceStub

DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
IMAGE = re.search(r"docker build .* -t (\S+)", DOCKERFILE)[1]

# It takes the command that .ci/deploy ran outside the image, and delivers that command's binary.
CARGO = """#!/bin/sh -e
test "$*" = "build --locked --release --package treecolor"
test -f Cargo.lock
test ! -e target
install -D /prebuilt/treecolor target/release/treecolor
"""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    """Builds the image over stand-in bases, in a store that holds none of the user's images."""
    work = tmp_path_factory.mktemp("image")
    (work / "storage.conf").write_text(
        f'[storage]\ndriver = "vfs"\ngraphroot = "{work}/store"\nrunroot = "{work}/run"\n'
    )
    (work / "containers.conf").write_text(
        f'[engine]\ntmp_dir = "{work}/engine"\nruntime = "runc"\n'
        'cgroup_manager = "cgroupfs"\nevents_logger = "none"\n'
    )
    (work / "cargo").write_text(CARGO)
    (work / "cargo").chmod(0o755)
    AUTHORITY.cert_pem.write_to_path(work / "roots")
    rust, debian = re.findall(r"^FROM (\S+)", DOCKERFILE, re.M)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CONTAINERS_STORAGE_CONF", str(work / "storage.conf"))
        patch.setenv("CONTAINERS_CONF", str(work / "containers.conf"))
        # The tests run the health check themselves, so podman needs no systemd timer for it.
        patch.setenv("DISABLE_HC_SYSTEMD", "true")
        base = output("buildah", "from", "scratch")
        output("buildah", "add", base, os.environ["BASE_IMAGE_TAR"], "/")
        output("buildah", "config", "--env", "PATH=/usr/local/bin:/usr/bin:/bin", base)
        output("buildah", "commit", "--quiet", base, debian)
        output("buildah", "copy", base, work / "cargo", "/usr/local/bin/cargo")
        output("buildah", "copy", base, BINARY, "/prebuilt/treecolor")
        output("buildah", "copy", base, work / "roots", "/etc/ssl/certs/ca-certificates.crt")
        output("buildah", "commit", "--quiet", base, rust)
        build = ["buildah", "bud", "--quiet", "--pull-never", "--isolation=chroot"]
        output(*build, "--format=docker", "-f", DEPLOY / "Dockerfile", "-t", IMAGE, ROOT)
        yield IMAGE
    output("rm", "-rf", work / "store")


@contextlib.contextmanager
def container(*arguments):
    """Runs a container until it is healthy, and at the end checks that SIGTERM stops it."""
    name = output(
        *["podman", "run", "--detach", "--pull=never", "--read-only", "--cap-drop=ALL"],
        # The network and the control group are those of this test, or lie below them.
        *["--network=host", "--cgroups=no-conmon", "--cgroup-parent=."],
        *["--ulimit=nofile=20000:20000", "--ulimit=nproc=1000:1000"],
        *arguments,
    )
    try:
        wait_until(lambda: succeeds("podman", "healthcheck", "run", name))
        yield name
        output("podman", "stop", name)
        assert output("podman", "inspect", "--format={{.State.ExitCode}}", name) == "0"
    except BaseException:
        subprocess.run(["podman", "logs", name])
        raise
    finally:
        output("podman", "rm", "--force", name)


def test_the_image_answers_as_nobody_and_its_health_check_can_fail(image):
    with container(image, "--allow-anonymous") as name:
        assert output("podman", "exec", name, "id", "-un") == "nobody"
        with grpc.insecure_channel("127.0.0.1:50051") as channel:
            assert SolverServiceStub(channel).SolveOne(GAME, timeout=30).score.second == 2
        (check,) = json.loads(output("podman", "inspect", name))
    command = check["Config"]["Healthcheck"]["Test"][1:]
    assert subprocess.run(command, capture_output=True).returncode == 1


def test_the_image_reads_a_private_key_as_its_owner_and_trusts_its_bases_roots(image, tmp_path):
    secrets = write_secrets(tmp_path / "secrets", 0o600)
    output("chown", "-R", "1000", secrets)
    flags = re.search(r"--token-file /etc/.*", DOCKERFILE)[0].split()
    with container("--user=1000", f"--volume={secrets}:/etc/treecolor:ro", image, *flags) as name:
        assert ask_with_tls("sesame") == 2
        health = ["treecolor", "health", "--tls", "--server=127.0.0.1:50051"]
        assert output("podman", "exec", name, *health) == "serving"


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """A cluster without nodes, with the file applied to a namespace that enforces `restricted`."""
    work = tmp_path_factory.mktemp("cluster")
    authority = trustme.CA()
    both = work / "server.pem"
    config = work / "kubeconfig"
    certificate = authority.issue_cert("127.0.0.1")
    certificate.private_key_and_cert_chain_pem.write_to_path(both)
    certificate.private_key_pem.write_to_path(work / "key.pem")
    authority.cert_pem.write_to_path(work / "ca.pem")
    (work / "tokens").write_text("admin,admin,1,system:masters\n")
    command = ["kubectl", f"--kubeconfig={config}", f"--cache-dir={work}/cache"]

    def kubectl(*words, **options):
        return output(*command, *words, **options)

    cluster = ["--server=https://127.0.0.1:6443", f"--certificate-authority={work}/ca.pem"]
    kubectl("config", "set-cluster", "test", *cluster)
    kubectl("config", "set-credentials", "admin", "--token=admin")
    kubectl("config", "set-context", "test", "--cluster=test", "--user=admin", "--namespace=games")
    kubectl("config", "use-context", "test")
    with contextlib.ExitStack() as stack:

        def start(program, *flags):
            log = stack.enter_context((work / f"{program}.log").open("w"))
            stack.enter_context(running(program, *flags, stderr=log))

        start("etcd", f"--data-dir={work}/etcd")
        start(
            "kube-apiserver",
            "--etcd-servers=http://127.0.0.1:2379",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={both}",
            f"--tls-private-key-file={both}",
            f"--token-auth-file={work}/tokens",
            "--service-account-issuer=test",
            f"--service-account-key-file={work}/key.pem",
            f"--service-account-signing-key-file={work}/key.pem",
        )
        wait_until(lambda: succeeds(*command, "get", "--raw=/readyz"))
        start(
            "kube-controller-manager",
            f"--kubeconfig={config}",
            "--leader-elect=false",
            "--secure-port=0",
            "--controllers=deployment,replicaset,disruption,serviceaccount",
        )
        kubectl("create", "namespace", "games")
        policy = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
        kubectl("label", "namespace", "games", *policy)
        kubectl("apply", "--warnings-as-errors", "--filename", DEPLOY / "kubernetes.yaml")
        yield kubectl


@pytest.fixture(scope="module")
def pods(kubectl):
    def all_three():
        pods = json.loads(kubectl("get", "pods", "--output=json"))["items"]
        return len(pods) == 3 and pods

    return wait_until(all_three)


def refusal(kubectl, *words, document):
    with pytest.raises(subprocess.CalledProcessError) as raised:
        kubectl(*words, "--filename=-", input=json.dumps(document), stderr=subprocess.PIPE)
    return raised.value.stderr


def test_the_restricted_policy_admits_the_pods_and_is_in_force(kubectl, pods):
    lax = json.loads(json.dumps(pods[0])) | {"metadata": {"name": "lax"}}
    del lax["spec"]["containers"][0]["securityContext"]["seccompProfile"]
    assert 'violates PodSecurity "restricted' in refusal(kubectl, "create", document=lax)


def test_a_pods_container_is_ready_and_solves_a_huge_tree_within_its_limit(image, pods, tmp_path):
    (spec,) = pods[0]["spec"]["containers"]
    assert (spec["image"], spec["imagePullPolicy"]) == (image, "IfNotPresent")
    mode = pods[0]["spec"]["volumes"][0]["secret"]["defaultMode"]
    secrets = write_secrets(tmp_path / "secrets", mode)
    volume = f"--volume={secrets}:{spec['volumeMounts'][0]['mountPath']}:ro"
    memory = "--memory=" + spec["resources"]["limits"]["memory"].removesuffix("i")
    ports = {port["name"]: port["containerPort"] for port in spec["ports"]}
    with container(volume, memory, image, *spec["args"]):
        get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        for probe in (spec["readinessProbe"]["httpGet"], spec["livenessProbe"]["httpGet"]):
            assert get(f"http://127.0.0.1:{ports[probe['port']]}{probe['path']}").status == 200
        page = get(f"http://127.0.0.1:{ports['metrics']}/metrics").read().decode()
        assert float(re.search(r"^treecolor_budget_bytes (.*)", page, re.M)[1]) == 448 << 20
        nodes = 20_000_000
        tree = pb.Tree(level_order=pb.LevelOrder(values=range(1, nodes + 1)))
        assert ask_with_tls("sesame", pb.SolveRequest(tree=tree, x=nodes)) == nodes - 1
        assert ask_with_tls("wrong") == grpc.StatusCode.UNAUTHENTICATED


def test_a_drain_evicts_one_pod_at_a_time(kubectl, pods):
    names = [pod["metadata"]["name"] for pod in pods]
    # This is what a kubelet would report.
    ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
    for name in names:
        kubectl("patch", "pod", name, "--subresource=status", "--patch", json.dumps(ready))
    kubectl("wait", "pdb/treecolor", "--for=jsonpath={.status.currentHealthy}=3")

    def eviction(name):
        return {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}

    first, second = (f"--raw=/api/v1/namespaces/games/pods/{name}/eviction" for name in names[:2])
    kubectl("create", first, "--filename=-", input=json.dumps(eviction(names[0])))
    assert "disruption budget" in refusal(kubectl, "create", second, document=eviction(names[1]))
