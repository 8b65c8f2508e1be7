"""Labelled text: read from and written for labelling tools, checked, split and suggested."""

from kg_builder.labels.formats import read_labels, write_labels
from kg_builder.labels.rows import Label, Row

__all__ = ["Label", "Row", "read_labels", "write_labels"]
