"""The networks, in torch, which comes with the `train` extra."""

import os

# Rasa installs TensorFlow, which transformers would otherwise load, slowly and noisily.
os.environ.setdefault("USE_TF", "0")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
