"""Training. The modules that import torch need the `train` extra."""
