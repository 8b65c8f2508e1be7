"""Small documents, written straight to a graph."""

from kg.graph import record_id
from kg.graph_writer import write
from kg.records import Document, DocumentInfo, Fact, Passage, Record, Source


def document(name, subject="番茄叶霉病", symptom="叶背长霉"):
    info = DocumentInfo(name, f"{name}.md", f"/manuals/{name}.md", "digest")
    source = Source(record_id(info, 0), subject, subject, "Disease", "番茄", info.name, "手册", False)
    text = f"叶片{symptom}。"
    facts = [
        Fact("site", "叶片", "叶片", text, 0.5, "", 0, 0),
        Fact("symptom", symptom, symptom, text, 0.75, "叶片", 0, 2),
    ]
    return Document(info, [Record(source, [Passage("symptoms", text), Passage("control", "通风。")], facts)])


def change(graph, add=(), remove=(), corrections=()):
    revision = graph.check() if graph.database.exists() else None
    write(graph.database, revision, list(remove), add, list(corrections))
