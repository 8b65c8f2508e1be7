"""Runs a command without a new process, for those that would spend their time importing torch."""

from typer.testing import CliRunner

from cropdoc.cli import app


def run(*words):
    """What it printed. Its errors are raised."""
    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout
