"""Reading notebooks and scripts, however they were saved."""

import json

import pytest

from boostlab import cells
from boostlab.cells import Unreadable, read_cells


def test_a_notebook_of_format_3():
    old = {"worksheets": [{"cells": [{"cell_type": "code", "input": ["a = 1\n", "b = 2"]}]}]}
    (cell,) = read_cells("a.ipynb", json.dumps(old).encode())
    assert cell.source == "a = 1\nb = 2"


def test_a_script_is_read_by_its_coding_line():
    (cell,) = read_cells("a.py", "# coding: cp1252\nprédiction = 1\r\n".encode("cp1252"))
    assert cell.source.endswith("prédiction = 1\n")


def test_a_stray_byte_in_a_comment():
    (cell,) = read_cells("a.py", b"# caf\xe9\na = 1")
    assert cell.source.endswith("a = 1")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.ipynb", b'{"cells": [\n<<<<<<< HEAD\n', "git conflict markers .* line 2"),
        ("a.ipynb", b"<<<<<<< HEAD\n{", "git conflict markers"),
        ("a.ipynb", b'{"cells": [' + b"[]," * cells.MAX_JSON_VALUES, "JSON values"),
        ("a.ipynb", b"[1]", "not a notebook"),
        ("a.py", b"# coding: rot13\n", "coding line"),
        ("a.py", "a = 1".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=range(6),
)
def test_a_refusal_names_its_cause(name, data, cause):
    with pytest.raises(Unreadable, match=cause):
        read_cells(name, data)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_saved_outputs_count_against_no_limit(newline):
    outputs = [{"text": ["1," * cells.MAX_JSON_VALUES]}]
    notebook = {"cells": [{"outputs": outputs, "source": "a"}, {"outputs": [], "source": "b"}]}
    data = json.dumps(notebook, indent=1).replace("\n", newline).encode()
    assert [cell.source for cell in read_cells("a.ipynb", data)] == ["a", "b"]
