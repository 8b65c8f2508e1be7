"""The wheel, unpacked away from the checkout and run from an empty folder on this environment's libraries."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support.processes import ROOT, SAMPLES, free_port, request, require, running

# -S keeps out the checkout, which an editable install would put on the path.
INSTALLED = [sys.executable, "-S", "-m", "cropdoc"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Made from only what .dockerignore lets into an image, so that list is tested too."""
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for line in (ROOT / ".dockerignore").read_text("utf-8").splitlines():
        if line.startswith("!"):
            (shutil.copytree if (ROOT / line[1:]).is_dir() else shutil.copy)(
                ROOT / line[1:], source / line[1:]
            )
    subprocess.run([require("uv"), "build", "--wheel", "--python", sys.executable], cwd=source, check=True)
    [wheel] = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as packed:
        packed.extractall(site)
    return site


def state_of(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def test_the_wheel_holds_every_file_of_its_packages(site):
    packages = [path.parent.name for path in ROOT.glob("*/__init__.py") if path.parent.name != "benchmarks"]
    tracked = subprocess.check_output(["git", "ls-files", "-z", *packages], cwd=ROOT, text=True).split("\0")
    absent = [name for name in tracked if (ROOT / name).exists() and not (site / name).exists()]
    assert absent == ["cropdoc/rasa_plugin.py"] and (site / "rasa_plus.py").exists()


def test_it_builds_and_serves_and_writes_only_in_its_home(site, tmp_path):
    folder, graph = tmp_path / "empty", tmp_path / "graph"
    folder.mkdir()
    settings = {
        "PYTHONPATH": os.pathsep.join([str(site), sysconfig.get_path("purelib")]),
        "PYTHONDONTWRITEBYTECODE": "1",
        "CROPDOC_HOME": str(tmp_path / "home"),
        "CROPDOC_GRAPH": str(graph),
    }
    # Root may write anywhere, so the folders are compared instead of being made read-only.
    before = state_of(site) | state_of(folder)

    def run(*words):
        return subprocess.check_output([*INSTALLED, *words], cwd=folder, env=os.environ | settings, text=True)

    run("build", SAMPLES)
    assert str(site / "models") in run("doctor")
    assert "多菌灵" in run("ask", "大豆灰斑病怎么防治")
    url = f"http://127.0.0.1:{(port := free_port())}"
    with running([*INSTALLED, "serve", "--port", str(port)], lambda: request(url), folder, **settings):
        assert [request(url + path)[0] for path in ("/", "/widget.js", "/health")] == [200] * 3
    assert state_of(site) | state_of(folder) == before


@pytest.mark.parametrize("command", ["serve", "ask", "actions"])
def test_without_rasa_a_command_says_which_python_it_needs(command):
    script = "import sys; sys.modules['rasa'] = None; from cropdoc.cli import main; main()"
    done = subprocess.run([sys.executable, "-c", script, command], capture_output=True, text=True)
    assert done.returncode == 1 and "Python 3.10" in done.stderr and "Traceback" not in done.stderr
