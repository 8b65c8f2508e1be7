"""A Chinese-language plant doctor: documents in, knowledge graph, answers out."""

from cropdoc.api import Chat, build, facts, tag
from kg.errors import CropdocError
from models.errors import ModelError

__all__ = ["Chat", "CropdocError", "ModelError", "build", "facts", "tag"]
