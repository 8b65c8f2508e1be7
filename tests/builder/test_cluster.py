"""`cropdoc build --ray` on a real local cluster."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from kg.graph import Graph
from kg_builder.build import BuildOptions, build
from kg_builder.model_choice import ModelChoice
from tests.support import ray_cluster
from tests.support.processes import SAMPLES, cropdoc, eventually, free_port

pytestmark = pytest.mark.skipif(
    not find_spec("ray") and not os.environ.get("CI"), reason="needs the ray extra"
)


@pytest.fixture(scope="module")
def cluster():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-m", ray_cluster.__name__], **pipes) as process:
        process.address = process.stdout.readline().strip()
        assert process.address.startswith("127.0.0.1:")
        yield process


def exported(graph):
    return cropdoc("export", "--graph", graph).stdout


def test_a_cluster_gives_the_local_graph(cluster, sample_graph, tmp_path):
    words = ["--graph", tmp_path / "graph", "--ray", cluster.address, "--device", "cpu"]
    built = cropdoc("build", SAMPLES, *words, **ray_cluster.LOOPBACK_ONLY)
    assert built.returncode == 0, built.stderr
    assert exported(tmp_path / "graph") == exported(sample_graph) != ""


def test_so_do_its_gpu_workers_when_a_node_dies_at_work(cluster, sample_graph, tmp_path, monkeypatch):
    for name, value in ray_cluster.LOOPBACK_ONLY.items():
        monkeypatch.setenv(name, value)
    import ray

    get, killed = ray.get, []

    def get_after_a_death(tasks):
        # Before any worker has answered, both nodes hold a task and are opening the model.
        if not killed:
            eventually(lambda: not ray.available_resources().get("GPU"))
            print(file=cluster.stdin, flush=True)
            killed.append(cluster.stdout.readline())
        return get(tasks, timeout=120)

    monkeypatch.setattr(ray, "get", get_after_a_death)
    with Graph(str(tmp_path / "graph")) as graph:
        assert not build([SAMPLES], graph, BuildOptions(ModelChoice(cluster=cluster.address))).failed
    assert killed == ["killed\n"]
    assert exported(tmp_path / "graph") == exported(sample_graph)


@pytest.mark.parametrize("address", ["127.0.0.1:{port}", "auto"])
def test_a_wrong_address_is_refused_at_once(address, tmp_path):
    built = cropdoc(
        "build", SAMPLES, "--graph", tmp_path / "graph", "--ray", address.format(port=free_port())
    )
    assert built.returncode == 1
    assert "No Ray cluster answers" in built.stderr
    assert not (tmp_path / "graph").exists()
