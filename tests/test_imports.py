"""Imports run one way, also those inside functions and under TYPE_CHECKING."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

from kit import ROOT

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("autograder", "boostlab")
    for path in (ROOT / package).rglob("*.py")
}


def imported_by(module):
    path, found = MODULES[module], set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            above = path.parents[node.level - 1].relative_to(ROOT).parts if node.level else ()
            base = ".".join(filter(None, [*above, node.module]))
            inner = [f"{base}.{alias.name}" for alias in node.names]
            found |= {name if name in MODULES else base for name in inner}
    return found.intersection(MODULES)


def test_no_modules_import_each_other():
    order = TopologicalSorter({module: imported_by(module) for module in MODULES}).static_order()
    assert sorted(order) == sorted(MODULES)


def test_nor_do_any_folders():
    def folder(module):
        """nbgrader/ has layers: the engine uses its gradebook, and its commands use the engine."""
        return ".".join(module.split(".")[: 3 if module.startswith("autograder.nbgrader") else 2])

    imports = defaultdict(set)
    for module in MODULES:
        imports[folder(module)] |= set(map(folder, imported_by(module))) - {folder(module)}
    order = list(TopologicalSorter(imports).static_order())
    way = [f"autograder.{name}" for name in ("intake", "marks", "grading", "publishing", "exports")]
    assert [name for name in order if name in way] == way


def test_the_students_package_imports_nothing_of_the_staffs():
    ours = [module for module in MODULES if module.startswith("boostlab")]
    assert {name.partition(".")[0] for m in ours for name in imported_by(m)} == {"boostlab"}
