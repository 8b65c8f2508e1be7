"""Labelled text: read from and written for labelling tools, checked, split and suggested."""
