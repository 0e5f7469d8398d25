"""The kit as an instructor installs it, and the release as a student does: outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from kit import COURSE, LAB, ROOT, changed, result, save, solved
from test_confinement import WITHOUT_LANDLOCK

pytestmark = [pytest.mark.slow, pytest.mark.linux]
IS_ROOT = os.name == "posix" and os.geteuid() == 0
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
EDIT = '">="))', '"above"))'  # in describe_classes, which no other exercise uses


def run(*command, cwd=None, **variables):
    env = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHONPATH", "PYTEST"))}
    env |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def works(*command):
    return subprocess.run(command, capture_output=True).returncode == 0


def venv(python, folder, *requirements):
    run(python, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--quiet", *requirements, cwd=folder)
    return folder / "bin"


@pytest.fixture(scope="module")
def shared():
    """A folder that every user can reach, unlike pytest's own."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def wheel(shared):
    run(sys.executable, "-m", "build", "--outdir", shared / "dist", ROOT)  # by way of the sdist
    return next(shared.glob("dist/*.whl"))


@pytest.fixture(scope="module")
def open_python():
    """The system's Python, if it is new enough: other users may be unable to read this one."""
    needs = "import ensurepip, tomllib"
    system = "/usr/bin/python3"
    return system if IS_ROOT and shutil.which(system) and works(system, "-c", needs) else None


@pytest.fixture(scope="module")
def from_wheel(shared, wheel, open_python):
    return venv(open_python or sys.executable, shared / "wheel", wheel, "scipy", "pandas")


@pytest.fixture(scope="module")
def from_git(shared):
    return venv(sys.executable, shared / "git", f"git+{ROOT.as_uri()}")


@pytest.fixture(scope="module")
def on_3_13(shared, wheel):
    found = [shutil.which("python3.13"), *Path.home().glob(".pyenv/versions/3.13*/bin/python")]
    python = next((python for python in found if python and works(python, "-V")), None)
    return venv(python or pytest.skip("there is no Python 3.13"), shared / "3.13", wheel)


@pytest.mark.parametrize("installed", ["from_wheel", "from_git"])
def test_a_course_uses_its_own_solutions(installed, request, tmp_path):
    boostlab, course = request.getfixturevalue(installed) / "boostlab", tmp_path / "course"
    run(boostlab, "init", course, cwd=tmp_path)
    assert (course / ".github/workflows/grade.yml").is_file()
    solutions = course / "solutions/adaboost/multiclass.py"
    solutions.write_text(solutions.read_text().replace(*EDIT))
    shutil.rmtree(course / "checks/adaboost/answers")  # those are right by the old statement
    run(boostlab, "new", "clusters", cwd=course)
    run(boostlab, "release", cwd=course)
    assert (course / "release/adaboost/.github/workflows/check.yml").is_file()
    save(solved(), tmp_path / "class/old.ipynb")
    edited = solved(describe_classes=changed("describe_classes", *EDIT))
    save(edited, tmp_path / "class/edited.ipynb")
    run(boostlab, "grade", tmp_path / "class", "--out", tmp_path / "out", cwd=course)
    assert [result(tmp_path / "out", name)["score"] for name in ("edited", "old")] == [100, 95]

    run(
        boostlab,
        "export",
        "gradescope",
        "--assignment=adaboost",
        "-o",
        tmp_path / "a.zip",
        cwd=course,
    )
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path / "gradescope/source")
    save(edited, tmp_path / "gradescope/submission/a.ipynb")
    (tmp_path / "gradescope/runtime").mkdir()
    (tmp_path / "gradescope/runtime/venv").symlink_to(boostlab.parents[1])
    run("bash", "source/run_autograder", cwd=tmp_path / "gradescope", AUTOGRADER_ROOT=".")
    assert json.loads((tmp_path / "gradescope/results/results.json").read_bytes())["score"] == 100


@pytest.mark.parametrize("installed", ["from_wheel", "on_3_13"])
def test_the_built_in_assignment_grades_without_writing(installed, request, tmp_path):
    scripts = request.getfixturevalue(installed)

    def stamps():
        return {path: path.lstat().st_mtime_ns for path in (scripts.parent / "lib").rglob("*")}

    before = stamps()
    save(solved(), tmp_path / "ann.ipynb")
    run(scripts / "boostlab", "grade", "ann.ipynb", "--out", "out", cwd=tmp_path)
    assert result(tmp_path / "out", "ann")["score"] == 100
    assert " passed" in run(scripts / "boostlab", "pytest", "ann.ipynb", cwd=tmp_path)
    assert stamps() == before  # drawn cases would have been stored there


@pytest.mark.parametrize("way", ["as this user", "as an ordinary user", "without Landlock"])
def test_the_guards_hold_in_an_installed_kit(way, from_wheel, open_python, shared):
    if way != "as this user" and not open_python:
        pytest.skip("needs root, and a Python that all can read")
    home = Path(tempfile.mkdtemp(dir=shared))
    COURSE.copy_to(course := home / "course")
    shutil.copytree(ROOT / "tests", course / "tests")
    (kit,) = from_wheel.parent.glob("lib/*/site-packages/autograder")
    kit.chmod(0o700 if way == "without Landlock" else 0o755)
    prefix = {"as an ordinary user": NOBODY, "without Landlock": WITHOUT_LANDLOCK}.get(way, [])
    if prefix is NOBODY:
        run("chown", "-R", "65534:65534", home)
    tests = ["tests/test_confinement.py", "-q", "--basetemp", home / "tmp"]
    report = run(*prefix, from_wheel / "pytest", *tests, cwd=course, HOME=home)
    assert "skipped" not in report


def test_the_release_needs_only_numpy_matplotlib_and_jupyter(shared, tmp_path):
    with zipfile.ZipFile(LAB.release.with_suffix(".zip")) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "adaboost"
    scripts = venv(sys.executable, shared / "student", "-r", folder / "requirements.txt")
    assert not works(scripts / "python", "-I", "-c", "import autograder")
    save(solved(), folder / "adaboost.ipynb")
    assert "100 / 100" in run(scripts / "python", "-m", "boostlab", "adaboost.ipynb", cwd=folder)
    execute = ["--execute", "--to", "notebook", "--stdout", "adaboost.ipynb"]
    path = f"{scripts}{os.pathsep}{os.environ['PATH']}"
    ran = run(scripts / "jupyter-nbconvert", *execute, cwd=folder, PATH=path, MPLBACKEND="")
    assert "compute_alpha: 6 / 6" in ran and "100 / 100" in ran
