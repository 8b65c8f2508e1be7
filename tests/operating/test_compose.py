"""docker-compose.yml as Compose reads it, and its services as plain processes. No image is run."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from kg.graph import Graph
from tests.support.neo4j_server import PASSWORD
from tests.support.processes import ROOT, SAMPLES, free_port, request, require, running

SECRETS = {"CROPDOC_NEO4J_PASSWORD": PASSWORD, "REDIS_PASSWORD": "for-redis", "CROPDOC_API_TOKEN": "t" * 32}


def configured(folder, secrets):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    example = (ROOT / ".env.example").read_text("utf-8")
    filled = re.sub(r"^(\w+)=$", lambda line: line[0] + secrets.get(line[1], ""), example, flags=re.M)
    (folder / ".env").write_text(filled, "utf-8")
    command = [require("docker-compose"), "--profile", "gpu", "config", "--format", "json"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    done = configured(tmp_path_factory.mktemp("compose"), SECRETS)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


@pytest.mark.parametrize("missing", SECRETS)
def test_no_secret_has_a_default(tmp_path, missing):
    done = configured(tmp_path, SECRETS | {missing: ""})
    assert done.returncode and missing in done.stderr


def test_no_service_is_root_open_to_the_network_or_unwatched(services):
    [own_user] = re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text("utf-8"), re.M)
    for name, service in services.items():
        assert (own_user if "build" in service else service["user"]) not in ("root", "0"), name
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}, name
        assert ("healthcheck" in service) != name.startswith("builder"), name
    assert [name for name in services if services[name].get("profiles")] == ["builder-gpu"]


def test_neo4j_knows_each_setting_and_reports_no_usage(services, neo4j_address):
    environment = dict(services["neo4j"]["environment"])
    assert environment.pop("NEO4J_AUTH") == f"neo4j/{PASSWORD}"
    # The image's rule for turning a variable into a setting.
    settings = {n[6:].replace("_", ".").replace("..", "_"): value for n, value in environment.items()}
    with Graph(neo4j_address) as graph:
        assert settings.keys() <= {name for (name,) in graph.database.read("SHOW SETTINGS YIELD name", {})}
    assert settings["dbms.usage_report.enabled"] == "false"


class Processes(ExitStack):
    """Runs services with the file's commands, settings and health checks, moved to loopback ports."""

    def __init__(self, services, folder, neo4j_address):
        super().__init__()
        self.services, self.folder = services, folder
        self.changes = {
            "neo4j:7687": f"127.0.0.1:{urlsplit(neo4j_address).port}",
            "redis:6379": f"127.0.0.1:{(redis := free_port())}",
            "actions:5055": f"127.0.0.1:{(actions := free_port())}",
            "6379": str(redis),
            "5055": str(actions),
            "0.0.0.0": "127.0.0.1",
            # The handbook takes long to build, and has its own test.
            "--starter /manuals": str(folder / "manuals"),
        }

    def moved(self, text):
        return re.sub("|".join(map(re.escape, self.changes)), lambda found: self.changes[found[0]], text)

    def environment(self, name):
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        given = self.services[name]["environment"]
        return {"PATH": path} | {variable: self.moved(value) for variable, value in given.items()}

    def run(self, name, command=None):
        words = map(self.moved, command or self.services[name]["command"])
        environment = os.environ | self.environment(name)
        return subprocess.run(list(words), env=environment, cwd=self.folder, capture_output=True, text=True)

    def start(self, name, *options):
        def check_health():
            if self.run(name, self.services[name]["healthcheck"]["test"][1:]).returncode:
                raise ConnectionError

        command = list(map(self.moved, [*self.services[name]["command"], *options]))
        self.enter_context(running(command, check_health, self.folder, **self.environment(name)))

    def start_bot(self):
        self.changes["5005"] = str(free_port())
        self.start("bot")
        return f"http://127.0.0.1:{self.changes['5005']}"


def test_two_bots_share_a_conversation_in_the_same_topology(services, neo4j_address, tmp_path):
    require("redis-server")
    (tmp_path / "manuals").mkdir()
    (tmp_path / "manuals" / "unreadable.pdf").write_text("not a PDF")
    with Processes(services, tmp_path, neo4j_address) as stack:
        assert stack.run("builder").returncode, "with no graph, the bot must not start"
        shutil.copytree(SAMPLES, tmp_path / "manuals", dirs_exist_ok=True)
        built = stack.run("builder")
        assert built.returncode == 0 and "2 built" in built.stderr and "1 failed" in built.stderr
        stack.start("redis", "--bind", "127.0.0.1", "--port", "6379")
        stack.start("actions")
        bots = [stack.start_bot(), stack.start_bot()]
        token = {"Authorization": f"Bearer {SECRETS['CROPDOC_API_TOKEN']}"}
        for bot, text, words in zip(
            bots, ["大豆灰斑病有什么症状", "怎么防治"], ["红褐色", "多菌灵"], strict=True
        ):
            turn = {"session": "a", "text": text}
            assert request(f"{bot}/api/ask", turn)[0] == 403
            assert words in json.loads(request(f"{bot}/api/ask", turn, token)[1])["text"]
        checked = stack.run("bot", ["cropdoc", "doctor"])
        assert (checked.returncode, checked.stderr) == (0, ""), checked.stdout
        assert "can read its graph" in checked.stdout
