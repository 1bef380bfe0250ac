"""What `import knarr` gives."""

import inspect
import re

from helpers import python_process

import knarr
from knarr import errors


def test_every_exported_name_exists_and_is_listed():
    assert {"open", "Database", "Session", "Hit", "Context", "Embedder"} <= set(knarr.__all__) <= set(dir(knarr))
    assert [getattr(knarr, name).__name__ for name in knarr.__all__] == knarr.__all__
    assert not hasattr(knarr, "Engine")


def test_every_type_that_a_method_returns_is_exported():
    methods = [each for name, each in inspect.getmembers(knarr.Database, inspect.isfunction) if name[0] != "_"]
    returned = " ".join(str(method.__annotations__["return"]) for method in methods)
    assert {"Watch", "Skill"} <= set(re.findall(r"\b[A-Z]\w+", returned)) - {"None", "Any"} <= set(knarr.__all__)


def test_every_error_is_exported_and_has_one_base():
    raised = [each for each in vars(errors).values() if isinstance(each, type) and issubclass(each, Exception)]
    assert raised and all(each.__name__ in knarr.__all__ and issubclass(each, knarr.Error) for each in raised)


def test_browsing_loads_no_heavy_library(store):
    program = "import sys, knarr, knarr.cli; knarr.open(sys.argv[1]).ls(); print(*sys.modules)"
    with python_process(program, store) as process:
        loaded = set(process.stdout.read().split())
    heavy = {"numpy", "tantivy", "onnxruntime", "torch", "httpx2", "PIL", "pypdfium2", "tree_sitter", "yaml", "chardet"}
    assert "knarr" in loaded and not loaded & heavy
