"""A command that is killed leaves nothing that stops the next one."""

import subprocess
import sys

import pytest
from authoring import editing
from kit import cell, here

from autograder import files

# Ends the process at once, when its nth file in the course is written but not yet in place.
KILLED = """if True:
    import os, pathlib, sys
    from autograder import cli

    left, replace = int(sys.argv.pop(1)), pathlib.Path.replace

    def dying(draft, path):
        global left
        left -= path.is_relative_to(pathlib.Path.cwd())
        return replace(draft, path) if left else os._exit(9)

    pathlib.Path.replace = dying
    cli.main()
"""


def debris(root):
    return [path for path in root.rglob(".*") if path.suffix in (".part", ".new", ".old")]


def test_a_draft_is_no_file_of_the_course(tmp_path):
    files.write(tmp_path / ".notes.part", "The instructor's own.")
    files.write(tmp_path / ".adaboost.ipynb.999999999.part", "### BEGIN SOLUTION")
    assert list(files.under(tmp_path)) == [".notes.part"]
    files.remove_drafts(tmp_path.iterdir())
    assert [path.name for path in tmp_path.iterdir()] == [".notes.part"]


@pytest.mark.slow
@pytest.mark.parametrize("writes", [1, 2, 20])
def test_a_killed_release_is_finished_by_the_next(short, writes):
    with editing(short) as notebook:
        cell(notebook, "compute_alpha")["source"] = ""  # so that the source is written too
        cell(notebook, "about_compute_alpha")["source"] = "Our own words."
    command = [sys.executable, "-P", "-c", KILLED, str(writes), "release"]
    assert subprocess.run(command, cwd=short).returncode == 9
    assert debris(short)
    here(short, "release")
    assert debris(short) == []
    assert "Our own words." in (short / "release/adaboost/adaboost.ipynb").read_text("utf-8")
