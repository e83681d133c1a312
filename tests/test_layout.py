"""Rules of the package's layout that import-linter cannot state."""

import ast
from collections import Counter
from functools import cache

import pytest

from tests.support import ROOT

# Those of Python's named tuples and its os module, and pyspark's only way to Hadoop's files.
NOT_OURS = {"_asdict", "_exit", "_fields", "_replace", "_jsc", "_jsparkSession", "_jvm"}


@cache
def modules():
    paths = [*(ROOT / "weka_ppdm").rglob("*.py"), *(ROOT / "scripts").rglob("*.py")]
    return {str(x.relative_to(ROOT)): ast.parse(x.read_text(encoding="utf-8")) for x in paths}


def is_private(name):
    return name.startswith("_") and not name.startswith("__") and name not in {"_", *NOT_OURS}


def defined_in(node):
    for inner in ast.walk(node):
        match inner:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.Name(id=name, ctx=ast.Store()) | ast.Attribute(attr=name, ctx=ast.Store()):
                yield name


def classes_in(module):
    return [node for node in ast.walk(module) if isinstance(node, ast.ClassDef)]


def trespasses(trees):
    """Each import, use or override of an underscored name of another module."""
    homes = {one.name: (path, one) for path, tree in trees.items() for one in classes_in(tree)}

    def ancestors(child):
        for base in (inner for one in child.bases for inner in ast.walk(one)):
            if isinstance(base, ast.Name) and base.id in homes:
                yield homes[base.id]
                yield from ancestors(homes[base.id][1])

    for path, tree in trees.items():
        own, used = set(defined_in(tree)), set()
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                used |= {*(one.name for one in node.names), *(node.module or "").split(".")}
            elif isinstance(node, ast.Attribute) and node.attr not in own:
                used.add(node.attr)
        for child in classes_in(tree):
            for home, ancestor in ancestors(child):
                if home != path:
                    used |= set(defined_in(child)) & set(defined_in(ancestor))
        yield from (f"{path}: {name}" for name in sorted(filter(is_private, used)))


@pytest.mark.slow
def test_no_module_uses_anothers_underscored_name():
    assert list(trespasses(modules())) == []


def test_each_way_of_using_one_is_seen():
    sources = {
        "a": "class Base:\n def _hook(self): self._own()\n def _own(self): pass",
        "b": "from a import _one\nthing._two\nclass Child(Base[int]):\n def _hook(self): pass",
    }
    found = trespasses({path: ast.parse(source) for path, source in sources.items()})
    assert list(found) == ["b: _hook", "b: _one", "b: _two"]


def test_no_two_classes_have_one_name():
    package = [tree for path, tree in modules().items() if path.startswith("weka_ppdm")]
    names = Counter(one.name.lstrip("_") for tree in package for one in classes_in(tree))
    assert [name for name, count in names.items() if count > 1] == []
