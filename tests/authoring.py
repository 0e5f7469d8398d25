"""Edit a course's source notebook, as an instructor does in nbgrader's cell toolbar."""

import json
import textwrap
from contextlib import contextmanager

from kit import cell, lab_in


@contextmanager
def editing(root, name="adaboost"):
    path = root / "source" / name / f"{name}.ipynb"
    notebook = json.loads(path.read_bytes())
    yield notebook
    path.write_text(json.dumps(notebook), "utf-8")


def new(grade_id, source, kind="code", **flags):
    about = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    about |= dict(grade_id=grade_id, **flags)
    made = {"cell_type": kind, "id": grade_id, "metadata": {"nbgrader": about}}
    made["source"] = textwrap.dedent(source).strip()
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def asserts(grade_id, points, source):
    return new(grade_id, source, grade=True, locked=True, points=points)


def essay():
    text = "=== BEGIN SOLUTION ===\nThe model answer.\n=== END SOLUTION ==="
    return new("essay", text, "markdown", grade=True, solution=True, points=5)


def task():
    text = "Draw it.\n=== BEGIN MARK SCHEME ===\nTwo for axes.\n=== END MARK SCHEME ==="
    return new("sketch", text, "markdown", task=True, locked=True, points=2)


def keep(notebook, *exercises):
    """Drop every other exercise, and the demonstrations, which makes a course quick to run."""
    names = ["setup", *(name for e in exercises for name in (f"about_{e}", e, f"check_{e}"))]
    notebook["cells"] = [cell(notebook, name) for name in names]


def handed_in(root, name="adaboost", /, **answers):
    """The course's release, with the source's code answers or else the given text."""
    lab = lab_in(root, name)
    notebook = json.loads((lab.release / f"{name}.ipynb").read_bytes())
    for source, about in lab.notebooks[name].cells:
        if about.get("solution") and source.kind == "code":
            cell(notebook, about["grade_id"])["source"] = source.source
    for grade_id, text in answers.items():
        cell(notebook, grade_id)["source"] = textwrap.dedent(text)
    return notebook
