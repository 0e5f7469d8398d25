"""The released notebook works alone, as on Colab, and the package on every Python it names."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from kit import LAB, blank, save, solved
from student import kernel_in, own_environment, unzipped

from autograder import files
from autograder.release import standalone
from boostlab.cells import read_cells

COLAB = ["ipython==7.34.0", "ipykernel==6.17.1", "numpy==2.1.3", "matplotlib==3.10.0"]


def code_of(notebook):
    return ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]


def unpack(notebook, folder):
    folder.mkdir(exist_ok=True)
    subprocess.run([sys.executable], input=code_of(notebook)[0], text=True, cwd=folder, check=True)


def small_release(folder, version):
    files.write(folder / "boostlab/__init__.py", version)
    files.write(folder / f"lab/{version}.txt", "")
    path = save({"nbformat_minor": 5, "cells": [{"cell_type": "code"}]}, folder / "a.ipynb")
    standalone.pack_into_notebooks(folder)
    notebook = json.loads(path.read_bytes())
    return {"cells": notebook["cells"][:1]}


def python(version):
    found = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
    return found[-1] if found else shutil.which(f"python{version}") or pytest.skip(version)


def test_the_notebook_unpacks_exactly_the_released_files(tmp_path):
    unpack(blank(), tmp_path)
    released, unpacked = files.contents(LAB.release), files.contents(tmp_path)
    del released["adaboost.ipynb"], released[".github/workflows/check.yml"]
    del unpacked["boostlab/unpacked.txt"]
    assert unpacked == released


def test_the_lab_starts_in_an_empty_folder(tmp_path):
    (folder := tmp_path / "content").mkdir()
    with kernel_in(folder) as kernel:
        assert [kernel.run(source).error for source in code_of(blank())[:3]] == ["", "", ""]
        assert str(folder) in kernel.run("print(data.__file__, check.__code__.co_filename)").text
        kernel.solve("compute_alpha")
        assert kernel.check("compute_alpha").head == "compute_alpha: 6 / 6"
        assert kernel.given("listen").html.count("<audio") == 16


def test_a_newer_notebook_replaces_a_stale_copy_and_destroys_nothing(tmp_path):
    unpack(small_release(tmp_path / "old", "old"), work := tmp_path / "work")
    newer = small_release(tmp_path / "new", "new")
    unpack(newer, work)
    unpack(newer, work)
    assert (work / "boostlab/__init__.py").read_text() == "new"
    assert not (work / "lab/old.txt").exists()
    assert len(list(work.glob("replaced-*/lab/*"))) == 1


def test_an_older_notebook_leaves_an_unzipped_release_alone(tmp_path):
    small_release(tmp_path / "new", "new")
    before = files.contents(tmp_path / "new")
    unpack(small_release(tmp_path / "old", "old"), tmp_path / "new")
    assert files.contents(tmp_path / "new") == before


def test_too_much_data_is_not_packed(tmp_path, monkeypatch):
    monkeypatch.setattr(standalone, "MAX_PACKED", 10)
    assert small_release(tmp_path, "large") == {"cells": [{"cell_type": "code"}]}


@pytest.mark.parametrize("name", ["a.ipynb", "a.py"])
def test_the_packed_files_do_not_count_as_a_student_s_code(name):
    notebook = blank()
    notebook["cells"] *= 3
    text = "\n".join(code_of(notebook)) if name == "a.py" else json.dumps(notebook)
    assert max(len(c.source) for c in read_cells(name, text.encode()) if c.kind == "code") < 80_000


@pytest.mark.parametrize("version", ["2.7", "3.6", "3.9"])
def test_an_older_python_gets_one_sentence(version, tmp_path):
    command = [python(version), "-m", "boostlab"]
    done = subprocess.run(command, cwd=unzipped(tmp_path), capture_output=True, text=True)
    [sentence] = done.stderr.splitlines()
    assert sentence.startswith(f"This lab needs Python 3.10 or later, but this is Python {version}")


def environment(folder, version, packages):
    subprocess.run([python(version), "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "-q", "--no-compile", *packages], check=True)
    return folder / "bin/python"


@pytest.mark.slow
def test_the_oldest_python_and_libraries_pass_the_solutions(tmp_path):
    oldest = environment(tmp_path / "venv", "3.10", ["numpy==2.0.*", "matplotlib==3.8.4"])
    folder = save(solved(), unzipped(tmp_path) / "adaboost.ipynb").parent
    assert subprocess.call([oldest, "-m", "boostlab"], cwd=folder, env=own_environment()) == 0


@pytest.mark.slow
def test_the_whole_notebook_runs_alone_with_colab_s_libraries(tmp_path):
    colab = environment(tmp_path / "venv", "3.13", COLAB)
    (folder := tmp_path / "content").mkdir()
    with kernel_in(folder, colab) as kernel:
        shown = [kernel.run(source) for source in code_of(solved())]
        assert kernel.run("del adaboost; adaboost").error.startswith("adaboost is not defined yet")
    assert [each.error for each in shown if each.error] == []
    assert "100 / 100" in shown[-1].text
