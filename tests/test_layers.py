"""The shape of the package, read from its imports wherever they stand."""

import ast
import re
from graphlib import TopologicalSorter

import pytest

from satsuma import Table
from satsuma.display import Printable
from tests.tables import ROOT

FAMILIES = {"naive_bayes", "linear", "tree", "neighbours", "boosting"}
LAYERS = [
    {
        "errors",
        "display",
        "arrays",
        "labels",
        "contents",
        "tags",
        "atomic",
        "limits",
        "hints",
        "remarks",
    },
    {"files"},
    {"data"},
    {"statistics"},
    {"protocol"},
    {"feature"},
    {"evaluation"},
    {"baselines", *FAMILIES},
    {"classification"},
    {"bridge"},
    {"wrappers"},
    {"inspection"},
    {"comparison"},
    {"plots"},
    {"checking", "saving", "cli", "__init__", "__main__"},
]
LEVELS = {name: at for at, names in enumerate(LAYERS) for name in names}
#: What the kernel and the tools may use of tables and domains, besides their public members.
FOR_THE_FRAMEWORK = {
    *("_of", "_rows", "_with_stored", "_usable_rows"),  # tables from their parts
    *("_recall", "_keep", "_remember"),  # counting once
    *("_places", "_raw_features", "_derived", "_lineage", "_reason", "_storage"),  # about columns
}
SOURCE = ROOT / "src"
MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imported_by(module):
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, module
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module


IMPORTS = {module: set(imported_by(module)) & MODULES.keys() for module in MODULES}


def imports_in(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]


def listed_in(door):
    return {x.asname for node in imports_in(door) for x in node.names if x.asname}


def layer(module):
    return f"{module}.__init__".split(".")[1]


def test_a_layer_imports_only_from_itself_and_those_above_it():
    for module, imports in IMPORTS.items():
        for other in imports:
            assert LEVELS[layer(other)] <= LEVELS[layer(module)], (module, other)


def test_no_file_is_in_an_import_cycle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(MODULES)


def test_a_family_of_models_knows_no_other():
    for module, imports in IMPORTS.items():
        if layer(module) in FAMILIES:
            assert FAMILIES & set(map(layer, imports)) <= {layer(module)}, module


@pytest.mark.slow
def test_a_package_is_entered_only_through_the_names_that_its_init_lists():
    for module, path in MODULES.items():
        for node in imports_in(path):
            if node.module.startswith("satsuma.") and layer(node.module) != layer(module):
                assert node.module.count(".") == 1, (module, node.module)
                door = MODULES[node.module]
                if door.name == "__init__.py" and module != "satsuma.__main__":
                    assert {x.name for x in node.names} <= listed_in(door), (module, node.module)


def private_members(*things):
    return {name for thing in things for name in dir(thing) if re.match("_[a-z]", name)}


def members_reached_by(module):
    """The private members of tables, domains and variables that a module reads."""
    table = Table("iris")
    private = private_members(table, table.domain, table.domain.class_var)
    private -= private_members(Printable)
    nodes = ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    return {node.attr for node in attributes if ast.unparse(node.value) != "self"} & private


@pytest.mark.slow
def test_learners_use_no_private_member_of_a_table_or_a_domain():
    for module in MODULES:
        if layer(module) in {"baselines", *FAMILIES, "bridge", "wrappers"}:
            assert not members_reached_by(module), module


@pytest.mark.slow
def test_other_packages_use_only_the_private_members_that_are_named_for_them():
    for module in MODULES:
        if layer(module) != "data":
            assert members_reached_by(module) <= FOR_THE_FRAMEWORK, module
