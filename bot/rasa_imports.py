"""Puts off loading the parts of Rasa that an assistant with rules alone never calls.

They bring in TensorFlow, scikit-learn and a client for every chat service, which is most of Rasa's
start-up time and memory. Each still loads when a name in it is first used. importlib's LazyLoader
would not do, since any `import` statement for a module is enough to make it load.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

DEFERRED = {
    "rasa.core.channels",
    "rasa.core.jobs",
    "rasa.core.test",
    "rasa.telemetry",
    "rasa.utils.tensorflow.model_data",
    "rasa.utils.tensorflow.model_data_utils",
    "rasa.utils.train_utils",
}
# What the rest of Rasa imports from these by name, and so must be had without loading them.
_CHANNEL_CLASSES = {"OutputChannel", "UserMessage"}
_FUNCTIONS = {"ragged_array_to_ndarray"}


class _DeferringLoader(Loader):
    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def exec_module(self, module: ModuleType) -> None:
        def loaded(name: str) -> Any:
            if vars(module).pop("__getattr__", None):
                self._loader.exec_module(module)
            return getattr(module, name)

        def attribute(name: str) -> Any:
            # Tools that inspect every module, such as `warnings` and `pickle`, ask for such names.
            if name.startswith("_"):
                raise AttributeError(name)
            if name in _CHANNEL_CLASSES:
                return getattr(import_module("rasa.core.channels.channel"), name)
            return (lambda *values: loaded(name)(*values)) if name in _FUNCTIONS else loaded(name)

        vars(module)["__getattr__"] = attribute


class _DeferringFinder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in DEFERRED else None
        if spec and spec.loader:
            spec.loader = _DeferringLoader(spec.loader)
        return spec


def defer_unused_parts() -> None:
    sys.meta_path.insert(0, _DeferringFinder())
