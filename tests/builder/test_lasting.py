"""A graph through rebuilds, edits, moves, removals and accidents."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from kg.errors import CropdocError
from kg.graph import Graph
from kg.records import REJECTED, Correction
from kg_builder.build import BuildOptions, build, remove
from kg_builder.extraction import RecordMaker
from kg_builder.files import list_files
from kg_builder.workspace import exclusive
from tests.support.graphs import contents, everything, manual, record, store
from tests.support.processes import CROPDOC, ROOT, cropdoc

TEXTS = {
    "a.md": "# 番茄叶霉病\n\n## 症状\n\n主要为害叶片。叶背长出灰紫色霉层。后期叶片卷曲。果实上出现黑斑。\n",
    "b.md": "# 黄瓜霜霉病\n\n## 症状\n\n主要为害叶片。叶片上出现多角形黄斑。叶背长出黑色霉层。\n",
    "c.md": "# 稻瘟病\n\n## 症状\n\n为害叶片和穗颈。叶片上病斑梭形。穗颈变褐，形成白穗。\n",
}
# Runs the command line, and dies without any cleaning up once a method has run so many times.
KILLED_AFTER = """
import os, pkgutil, signal, sys
from cropdoc.cli import main

owner, method, calls = pkgutil.resolve_name(sys.argv.pop(1)), sys.argv.pop(1), int(sys.argv.pop(1))
original, results = getattr(owner, method), []

def fatal(*arguments):
    results.append(original(*arguments))
    if len(results) == calls:
        os.kill(os.getpid(), signal.SIGKILL)
    return results[-1]

setattr(owner, method, fatal)
main()
"""


@pytest.fixture
def graph(graph_address):
    with Graph(graph_address) as opened:
        yield opened


@pytest.fixture
def embedded(tmp_path):
    with Graph(str(tmp_path / "graph")) as opened:
        yield opened


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "manuals").mkdir()
    for name, text in TEXTS.items():
        (tmp_path / "manuals" / name).write_text(text, "utf-8")
    return tmp_path / "manuals"


@pytest.fixture
def built(monkeypatch):
    """Builds, and gives the names of the files that went through the models."""
    extracted, original = [], RecordMaker.records

    def noted(self, info, *rest):
        extracted.append(Path(info.path).name)
        return original(self, info, *rest)

    def run(graph, *paths, **options):
        extracted.clear()
        assert not build(list(paths), graph, BuildOptions(**options)).failed
        return list(extracted)

    monkeypatch.setattr(RecordMaker, "records", noted)
    return run


def edit(path, sentence="茎上出现褐色条斑。"):
    path.write_text(path.read_text("utf-8") + sentence, "utf-8")


def paths_in(graph):
    return sorted(Path(info.path) for info in graph.documents())


def test_building_again_changes_and_extracts_nothing(graph, folder, built):
    assert built(graph, folder) == list(TEXTS)
    revision = graph.check()
    assert built(graph, folder) == []
    assert graph.check() == revision


def test_a_linked_folder_is_read_once_and_no_link_leads_in_a_circle(tmp_path):
    for name in "manuals", "elsewhere":
        (tmp_path / name).mkdir()
        (tmp_path / name / "rice.txt").touch()
    links = {
        "manuals/a": "elsewhere",
        "manuals/b": "elsewhere",
        "manuals/up": ".",
        "elsewhere/back": "manuals",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert [file.name for file in list_files([tmp_path / "manuals"])] == [
        "manuals/rice.txt",
        "manuals/a/rice.txt",
    ]


def test_a_folder_that_cannot_be_opened_is_reported(embedded, folder, monkeypatch):
    (folder / "private").mkdir()
    scandir = os.scandir

    # Permissions would not stop root.
    def guarded(path):
        if str(path).endswith("private"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    report = build([folder], embedded, BuildOptions())
    assert (report.built, report.failed) == (3, {"manuals/private": "it is a folder that cannot be read"})


def test_a_rows_source_is_stored_as_its_title(embedded, tmp_path, built):
    (tmp_path / "a.csv").write_text("名称,症状,来源\n稻瘟病,叶片有斑。,县植保站\n", "utf-8")
    built(embedded, tmp_path / "a.csv")
    assert [(source.document, source.title) for source in embedded.sources()] == [("a.csv", "县植保站")]


def test_other_options_extract_again(embedded, folder, built):
    built(embedded, folder)
    before = [document.records for document in contents(embedded)]
    assert built(embedded, folder, columns={"表现": "symptoms"}) == list(TEXTS)
    assert [document.records for document in contents(embedded)] == before


def test_a_changed_document_replaces_only_its_own_facts(graph, folder, built):
    built(graph, folder)
    _, *others = contents(graph)
    (folder / "a.md").write_text(TEXTS["a.md"].replace("灰紫色", "灰白色"), "utf-8")
    assert built(graph, folder) == ["a.md"]
    assert contents(graph)[1:] == others
    assert "灰白色" in str(everything(graph))
    assert "灰紫色" not in str(everything(graph))


def test_a_document_that_breaks_keeps_its_facts(embedded, folder, built):
    built(embedded, folder)
    before = contents(embedded)
    (folder / "a.md").write_bytes(b"")
    assert list(build([folder], embedded, BuildOptions()).failed) == ["manuals/a.md"]
    assert contents(embedded) == before


def test_many_rounds_of_change_end_as_a_fresh_build_would(graph, tmp_path):
    chance = random.Random(4)
    names = [f"番茄{name}病" for name in ("叶霉", "黑毛", "早疫", "轮纹", "晚疫", "灰霉")]

    def drawn(name):
        records = []
        for subject in chance.sample(names, chance.randint(1, 3)):
            stated = [("alias", chance.choice(names)), ("site", chance.choice(["叶片", "茎", "根"]))]
            stated += [("symptom", f"病斑{number}号") for number in chance.sample(range(30), 5)]
            records.append(record(subject, "，".join(written for _, written in stated), *stated))
        return manual(name, *records)

    held = {}
    for number in range(1, 9):
        gone = [held.pop(name) for name in list(held) if number == 5 or chance.random() < 0.3]
        new = {f"{n}.md": drawn(f"{n}.md") for n in chance.sample(range(5), 0 if number == 5 else 2)}
        store(graph, *new.values(), remove=gone)
        held |= new
        if number % 4 == 0:
            with Graph(str(tmp_path / f"fresh{number}")) as fresh:
                store(fresh, *held.values())
                assert everything(graph) == everything(fresh)


def test_aliases_join_and_part_as_documents_come_and_go(graph):
    claim = manual("a.md", record("番茄叶霉病", "又叫黑毛病", ("alias", "黑毛病")))
    local = manual("b.md", record("番茄黑毛病", "叶背长霉", ("symptom", "叶背长霉")))
    rival = manual("c.md", record("番茄煤污病", "又叫黑毛病", ("alias", "黑毛病")))

    def entry_of_local():
        [source] = [source for source in graph.sources() if source.document == "b.md"]
        assert graph.entry_records([source])[0].facts == local.records[0].facts
        assert {name for (name,) in everything(graph)["CropdocEntry"]} == {s.entry for s in graph.sources()}
        return source.entry

    store(graph, local, claim)
    assert entry_of_local() == "番茄叶霉病"
    store(graph, rival)
    assert entry_of_local() == "番茄黑毛病"
    store(graph, remove=[claim])
    assert entry_of_local() == "番茄煤污病"
    store(graph, corrections=[Correction("c.md", "番茄煤污病", "alias", "黑毛病", REJECTED, "")])
    assert entry_of_local() == "番茄黑毛病"


def test_remove_takes_names_paths_and_folders(graph, graph_address, folder, built):
    built(graph, folder)
    whole = everything(graph)
    result = cropdoc("remove", "a.md", folder / "b.md", "--graph", graph_address)
    assert (result.returncode, result.stderr) == (0, "Removed manuals/a.md\nRemoved manuals/b.md\n")
    assert [document.info.name for document in contents(graph)] == ["manuals/c.md"]
    remove([str(folder)], graph)
    assert not any(everything(graph).values())
    built(graph, folder)
    assert everything(graph) == whole


@pytest.mark.parametrize(
    ("name", "reason"), [("a.md", "Give its path"), ("z.md", "holds no document"), ("", "cannot be empty")]
)
def test_remove_takes_out_nothing_if_one_name_is_in_doubt(embedded, name, reason):
    store(embedded, *(manual(n, record("稻瘟病", "白穗")) for n in ("x/a.md", "y/a.md", "b.md")))
    with pytest.raises(CropdocError, match=reason):
        remove(["b.md", name], embedded)
    assert len(contents(embedded)) == 3


@pytest.mark.parametrize(
    ("moment", "left"),
    [
        (["kg_builder.extraction:RecordMaker", "records", "2"], ["c.md"]),
        (["kg.graph_writer", "_record_rows", "2"], []),
    ],
    ids=["extracting", "writing"],
)
def test_a_killed_build_leaves_the_old_graph_and_resumes(graph, graph_address, folder, built, moment, left):
    built(graph, folder / "a.md")
    before = everything(graph)
    edit(folder / "a.md")
    words = ["build", folder / "a.md", folder / "c.md", "--graph", graph_address]
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AFTER, *moment, *words], cwd=ROOT, capture_output=True
    )
    assert killed.returncode == -signal.SIGKILL
    assert everything(graph) == before
    assert built(graph, folder / "a.md", folder / "c.md") == left
    assert paths_in(graph) == [folder / "a.md", folder / "c.md"]
    assert "褐色条斑" in str(contents(graph)[0])
    assert [path.name for path in graph.database.workspace.iterdir() if path.name != "lock"] == []


def build_with_room(size, folder, address):
    """No file can grow past `size` bytes, as on a full disk."""
    return subprocess.run(
        [*CROPDOC, "build", folder, "--graph", address],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        encoding="utf-8",
    )


def assert_refused_for_room(result):
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    assert all(
        words in result.stderr.splitlines()[-1] for words in ("Cannot write", "unchanged", "free space")
    )


def test_a_disk_that_fills_during_extraction_leaves_the_old_graph(graph, graph_address, folder, built):
    built(graph, folder / "a.md")
    before = everything(graph)
    assert_refused_for_room(build_with_room(100, folder, graph_address))
    assert everything(graph) == before
    assert built(graph, folder) == ["b.md", "c.md"]


@pytest.mark.parametrize("spare", [-4096, 4096], ids=["copying", "writing"])
def test_a_disk_that_fills_during_writing_leaves_the_old_graph(embedded, folder, built, spare):
    built(embedded, folder / "a.md")
    path = Path(embedded.database.address)
    before = path.read_bytes()
    assert_refused_for_room(build_with_room(len(before) + spare, folder, path))
    assert path.read_bytes() == before
    assert built(embedded, folder) == []
    assert len(contents(embedded)) == 3


def test_a_second_build_is_refused(graph, graph_address, folder, built):
    with exclusive(graph.database):
        result = cropdoc("build", folder, "--graph", graph_address)
    assert result.returncode == 1
    assert "Another build is changing" in result.stderr
    assert built(graph, folder) == list(TEXTS)


def test_another_path_to_the_same_files_changes_nothing(graph, folder, built, tmp_path, monkeypatch):
    built(graph, folder)
    revision = graph.check()
    (tmp_path / "link").symlink_to(folder)
    copy = shutil.copytree(folder, tmp_path / "copy")
    monkeypatch.chdir(folder)
    for path in Path(), Path("../manuals/a.md"), tmp_path / "link", copy:
        assert built(graph, path) == []
    assert graph.check() == revision


def test_a_moved_folder_is_followed(graph, folder, built, tmp_path):
    built(graph, folder)
    facts = [document.records[0].facts for document in contents(graph)]
    moved = folder.rename(tmp_path / "手册")
    edit(moved / "a.md")
    assert built(graph, moved) == ["a.md"]
    assert paths_in(graph) == [moved / name for name in TEXTS]
    assert [source.document for source in graph.sources()] == [f"手册/{name}" for name in TEXTS]
    assert [document.records[0].facts for document in contents(graph)][1:] == facts[1:]
    assert built(graph, moved) == []


def test_a_renamed_file_keeps_its_corrections(embedded, folder, built):
    built(embedded, folder)
    store(embedded, corrections=[Correction("manuals/a.md", "番茄叶霉病", "host", "番茄", REJECTED, "")])
    (folder / "a.md").rename(folder / "a2.md")
    built(embedded, folder)
    assert paths_in(embedded) == [folder / name for name in ("a2.md", "b.md", "c.md")]
    assert contents(embedded)[0].records[0].facts_of("host") == []


def test_another_file_of_the_same_name_replaces_nothing(embedded, folder, built, tmp_path):
    built(embedded, folder)
    (folder / "a.md").unlink()
    (tmp_path / "a.md").write_text("# 番茄叶霉病\n\n## 症状\n\n主要为害叶片。叶面有黄斑。\n", "utf-8")
    report = build([folder, tmp_path / "a.md"], embedded, BuildOptions())
    assert len(contents(embedded)) == 4
    assert report.missing == [str(folder / "a.md")]
    assert "cropdoc remove" in str(report)


def test_a_copy_of_an_edited_file_is_a_document_of_its_own(embedded, folder, built):
    built(embedded, folder)
    shutil.copytree(folder, folder.parent / "backup")
    edit(folder / "a.md")
    assert built(embedded, folder.parent / "backup", folder) == ["a.md", "a.md"]
    assert built(embedded, folder.parent / "backup", folder) == []
    assert len(contents(embedded)) == 4
