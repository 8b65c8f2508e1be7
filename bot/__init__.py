"""The Rasa project. Importing it turns off what Rasa would otherwise report, print or load for nothing."""

import gc
import os

from bot.rasa_imports import defer_unused_parts

# Sentry's error reports are off whenever telemetry is.
os.environ["RASA_TELEMETRY_ENABLED"] = "false"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# Slips are heard one character at a time, and pypinyin's table of phrases is its larger part.
os.environ.setdefault("PYPINYIN_NO_PHRASES", "1")
# At Python's default of 700, a third of the start-up goes on looking for garbage among new modules.
gc.set_threshold(20_000)
defer_unused_parts()
