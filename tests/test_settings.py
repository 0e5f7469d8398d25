"""Each of nbgrader's settings for autograding is honoured, or stops grading by name."""

import math
import zipfile
from contextlib import chdir

import pytest
from kit import finals, here, save
from nbgrader.apps import AutogradeApp
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import Execute
from test_takeover import hand_in, ps1

from autograder import files
from autograder.errors import UserError
from autograder.nbgrader import traits
from autograder.nbgrader.autograding import Autograding
from autograder.nbgrader.stock import config

STOCK = Autograde(CourseDirectory())
STEPS = [*STOCK.sanitize_preprocessors, *STOCK.autograde_preprocessors]
CLASSES = {
    kind.__name__: kind for kind in [CourseDirectory, Autograde, LateSubmissionPlugin, *STEPS]
}


def configured(root, *lines):
    files.write(root / "nbgrader_config.py", "\n".join(["c = get_config()", *lines, ""]))
    return Autograding.read(root)


@pytest.mark.parametrize("name", CLASSES)
def test_every_setting_of_the_installed_nbgrader_is_decided_once(name):
    decided = [*traits.HONOURED.get(name, "").split(), *traits.CHANGE_NO_MARK.get(name, "").split()]
    decided += traits.REFUSED.get(name, {})
    assert sorted(decided) == sorted(CLASSES[name].class_trait_names(config=True))


@pytest.mark.parametrize("name", sorted(CLASSES.keys() - {"CourseDirectory"}))
def test_every_section_that_reaches_a_class_is_read_in_traitlets_order(name):
    sections = CLASSES[name].section_names()
    assert [*traits.BASES[name], name] == [s for s in sections if not s.endswith("Configurable")]


def test_our_defaults_are_nbgrader_s():
    ours, theirs = Autograding(), CourseDirectory()
    assert list(ours.ignore) == theirs.ignore
    assert list(ours.include) == theirs.include
    assert ours.max_file_size == theirs.max_file_size
    assert ours.skip_tag == Execute().skip_cells_with_tag


@pytest.mark.parametrize(
    "lines",
    [
        ["c.Execute.timeout = 120"],
        ["c.ExecutePreprocessor.timeout = 120"],
        ["c.Execute.timeout = 120", "c.ExecutePreprocessor.timeout = 5"],
        ["c.Execute.timeout = 5", "c.Autograde.Execute.timeout = 120"],
    ],
)
def test_a_timeout_in_any_section_is_the_one_that_nbgrader_uses(tmp_path, lines):
    assert configured(tmp_path, *lines).timeout == 120
    directory, loaded = config.load(tmp_path)
    assert Execute(parent=Autograde(directory, config=loaded)).timeout == 120


@pytest.mark.parametrize("value", [None, -1])
def test_no_timeout(tmp_path, value):
    assert configured(tmp_path, f"c.Execute.timeout = {value}").timeout == math.inf


def test_a_list_may_be_added_to(tmp_path):
    found = configured(tmp_path, 'c.CourseDirectory.ignore.append("*.log")')
    assert found.is_ignored("runs/a.log")
    assert found.is_ignored("feedback/a.html")
    assert not found.is_ignored("data/a.csv")


@pytest.mark.parametrize(
    "line",
    [
        'c.Autograde.autograde_preprocessors = ["mine.Execute", "nbgrader.preprocessors.Execute"]',
        'c.Autograde.autograde_preprocessors.append("mine.Lint")',
        'c.Autograde.sanitize_preprocessors = ["nbgrader.preprocessors.ClearOutput"]',
        'c.Autograde.sanitize_preprocessors.append("nbgrader.preprocessors.ClearHiddenTests")',
        'c.CourseDirectory.notebook_id = "p1"',
        "c.Execute.timeout_func = lambda cell: 5",
        'c.ExecutePreprocessor.kernel_name = "sagemath"',
        "c.OverwriteCells.enabled = False",
    ],
)
def test_what_cannot_be_honoured_is_named(tmp_path, line):
    name = ".".join(line.split()[0].split(".")[1:3])
    with pytest.raises(UserError, match=f"may change marks: {name}. "):
        configured(tmp_path, line).require_honoured()


def test_what_changes_no_mark_is_accepted(tmp_path):
    found = configured(
        tmp_path,
        "from nbgrader.preprocessors import *",
        "c.Autograde.autograde_preprocessors = [Execute, SaveAutoGrades, AssignLatePenalties]",
        'c.Autograde.sanitize_preprocessors.append("nbgrader.preprocessors.LimitOutput")',
        'c.Execute.kernel_name = "python3"',
        "c.LimitOutput.max_lines = 5",
    )
    assert found.refused == ()


def test_a_value_of_the_wrong_kind_is_named(tmp_path):
    with pytest.raises(UserError, match="Execute.timeout is not valid"):
        configured(tmp_path, 'c.Execute.timeout = "long"')


def course(root, source, *lines):
    save(ps1(), root / source / "p.ipynb")
    files.write(root / source / "n.txt", "3")
    configured(root, *lines)
    hand_in(root, "ann", ps1())
    return root


def test_a_refused_setting_stops_init_and_grading(tmp_path):
    line = 'c.Autograde.autograde_preprocessors.append("mine.Lint")'
    root = course(tmp_path, "source/ps1", line)
    assert "Autograde.autograde_preprocessors" in here(root, "init", ".", code=2)
    files.write(root / "boostlab.toml", "seed = 1")
    assert "Autograde.autograde_preprocessors" in here(
        root, "grade", "submitted", "-o", "r", code=2
    )


@pytest.mark.parametrize("option", ["--notebook=p", "--no-execute", "--Execute.timeout=99"])
def test_a_setting_for_one_command_alone_is_refused(tmp_path, option):
    here(course(tmp_path, "source/ps1"), "init", ".")
    with chdir(tmp_path), pytest.raises(SystemExit):
        app = AutogradeApp()
        app.initialize(["ps1", option])
        app.start()
    assert not (tmp_path / "results").exists()


def test_folders_of_other_names(tmp_path):
    names = ['c.CourseDirectory.source_directory = "master"']
    names += ['c.CourseDirectory.release_directory = "out/students"']
    root = course(tmp_path, "master/ps1", *names, 'c.CourseDirectory.include = ["*.ipynb"]')
    assert "ps1 (2 points)" in here(root, "init", ".")
    here(root, "release")
    here(root, "grade", "submitted", "--out", "results")
    assert finals(root / "results") == {"ann": 2}
    assert (root / "out/students/ps1/n.txt").exists()
    assert zipfile.ZipFile(root / "out/students/ps1.zip").namelist() == ["ps1/p.ipynb"]
    assert not (root / "source").exists()
    assert not (root / "release").exists()
