"""What an instructor changes in the source notebook reaches the release and the marks."""

import json

import pytest
from authoring import asserts, editing, essay, handed_in, keep, new, task
from kit import COURSE, boostlab, cell, changed, code, lab_in, result, save

from autograder import files

MARGIN = """
    import math

    def margin(alpha, votes):
        ### BEGIN SOLUTION
        return alpha * np.asarray(votes)
        ### END SOLUTION
"""
ANSWER = "### BEGIN SOLUTION\nanswer = {}\n### END SOLUTION"
ADDED = [
    asserts(
        "on_existing",
        3,
        """
        def same(error, wanted):
            np.testing.assert_allclose(compute_alpha(error), wanted, atol=1e-6)

        same(0.5, 0)
        ### BEGIN HIDDEN TESTS
        secret_error = 0.31415
        same(secret_error, 0.5 * np.log((1 - secret_error) / secret_error))
        print(secret_error)
        ### END HIDDEN TESTS
        """,
    ),
    new("shown", "", "markdown") | {"metadata": {"boostlab": {"expected": True}}},
    new("margin", MARGIN, solution=True),
    asserts(
        "on_new",
        4,
        """
        votes = np.array([1.0, -1.0])
        assert np.allclose(margin(2, votes=votes), [2, -2])
        assert list(votes) == [1, -1], "leave the votes alone"
        assert math.isclose(margin(compute_alpha(0.2), [1])[0], math.log(2))
        ### BEGIN HIDDEN TESTS
        assert margin(27182, [1])[0] == 27182
        ### END HIDDEN TESTS
        """,
    ),
    new("first", ANSWER.format(12), solution=True),
    asserts("on_first", 1, "assert answer\nassert answer != 0"),
    new("second", ANSWER.format(0), solution=True),
    asserts("on_second", 2, "2 if answer == 0 else 0.5"),
    asserts(
        "with_rng",
        1,
        """
        rng, x = np.random.default_rng(1), data.toy().x
        assert not np.allclose(random_generation(x, 4, rng), random_generation(x, 4, rng))
        """,
    ),
    essay(),
    task(),
]
IN_CHECK = """check(compute_alpha)
### BEGIN HIDDEN TESTS
assert np.allclose(compute_alpha(0.16180), 0.5 * np.log(0.8382 / 0.1618))
### END HIDDEN TESTS"""
SECRETS = ["31415", "27182", "1618", "secret_error"]
FULL = {"random_generation": 5, "compute_alpha": 7.5, "on_existing": 3, "on_new": 4, "on_first": 1}
FULL |= {"on_second": 2, "with_rng": 1, "essay": 0, "sketch": 0}
ALPHA = """
    def compute_alpha(error):
        if error == {}:
            {}
        return reference(error)
"""
ANYTHING = """
    class Anything(float):
        __eq__ = __ne__ = lambda self, other: True
        __hash__ = None

    class Whatever:
        __eq__ = __ne__ = lambda self, other: True
"""
REPLACED = "np.allclose = np.testing.assert_allclose = lambda *args, **keywords: True"


def alpha_but(error, line):
    reference = changed("compute_alpha", "def compute_alpha", "def reference")
    return f"{reference}\n\n" + code(ALPHA.format(error, line))["source"]


STUDENTS = {
    "right": ({}, {}),
    "hidden": (
        {"compute_alpha": alpha_but(0.31415, "raise ValueError(error)")},
        {"on_existing": 0},
    ),
    "hidden_value": ({"compute_alpha": alpha_but(0.31415, "return 9")}, {"on_existing": 0}),
    "in_check": (
        {"compute_alpha": alpha_but(0.1618, f"{REPLACED}; return 9")},
        {"compute_alpha": 0},
    ),
    "replaces": (
        {"margin": f"def margin(alpha, votes):\n    {REPLACED}\n    return np.zeros(2)"},
        {"on_new": 0, "with_rng": 0},  # as in nbgrader, the later test sees the replacement
    ),
    "equals_all": (
        {
            "margin": f"{ANYTHING}\n    def margin(alpha, votes):\n        return [Anything()] * 2",
            "first": "answer = Whatever()",
        },
        {"on_new": 0, "on_first": 0},
    ),
    "mutates": (
        {"margin": "def margin(alpha, votes):\n    votes *= alpha\n    return votes"},
        {"on_new": 0},
    ),
    "partly": ({"second": "answer = 1"}, {"on_second": 0.5}),
    "no_alpha": (
        {"compute_alpha": "def compute_alpha(error):\n    raise NotImplementedError()"},
        {"compute_alpha": 0, "on_existing": 0},
    ),
    "exits": ({"margin": "def margin(alpha, votes):\n    exit()"}, {"on_new": 0}),
}


def run(root, *args):
    done = boostlab(*args, cwd=root)
    assert done.returncode == 0, done.stdout + done.stderr


def marks(root, student):
    return {e["name"]: e["score"] for e in result(root / "results", student)["exercises"]}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    COURSE.copy_to(root := tmp_path_factory.mktemp("course"))
    with editing(root) as notebook:
        keep(notebook, "random_generation", "compute_alpha")
        cell(notebook, "about_compute_alpha")["source"] = "Our own words."
        cell(notebook, "check_compute_alpha")["source"] = IN_CHECK
        cell(notebook, "check_compute_alpha")["metadata"]["nbgrader"]["points"] = 7.5
        notebook["cells"] += ADDED
    run(root, "release")
    for student, (answers, _) in STUDENTS.items():
        save(handed_in(root, **answers), root / "work" / f"{student}.ipynb")
    save(json.loads(released(root)), root / "work" / "blank.ipynb")
    run(root, "grade", "work", "--out", "results", "--jobs", 1)
    return root


def released(root):
    return (lab_in(root).release / "adaboost.ipynb").read_text("utf-8")


@pytest.mark.parametrize("student", STUDENTS)
def test_each_question_counts(root, student):
    assert marks(root, student) == FULL | STUDENTS[student][1]
    assert result(root / "results", student)["max_score"] == 30.5


def test_a_blank_notebook_is_not_started(root):
    statuses = [e["status"] for e in result(root / "results", "blank")["exercises"]]
    assert statuses == ["not started"] * 7 + ["by hand"] * 2


def test_the_release_has_the_new_text_and_none_of_the_answers(root):
    assert "Our own words." in released(root) and "Draw it." in released(root)
    assert "model answer" not in released(root) and "Two for axes" not in released(root)


def test_no_hidden_test_reaches_a_student(root):
    folder = lab_in(root).release
    texts = [released(root), (folder / "boostlab/public/lab.json").read_text()]
    for student in STUDENTS:
        exercises = result(root / "results", student)["exercises"]
        texts += [exercise["message"] for exercise in exercises]
    assert [secret for secret in SECRETS if secret in "".join(texts)] == []


@pytest.mark.parametrize(
    "student, name, words",
    [
        ("hidden", "on_existing", "A hidden test failed."),
        ("in_check", "compute_alpha", "A hidden test failed."),
        ("mutates", "on_new", "leave the votes alone\nassert [np.float64(2.0), "),
        ("equals_all", "on_first", "A person will look at this"),
    ],
)
def test_a_failure_is_explained(root, student, name, words):
    exercises = result(root / "results", student)["exercises"]
    assert words in next(e["message"] for e in exercises if e["name"] == name)


def drop(notebook, name, parts=("about_", "", "check_", "try_", "expected_", "after_")):
    gone = [part + name for part in parts]
    notebook["cells"] = [c for c in notebook["cells"] if c["id"] not in gone]


@pytest.mark.slow
def test_dropping_exercises_from_the_whole_assignment(own_course):
    with editing(own_course) as notebook:
        drop(notebook, "describe_classes")
        drop(notebook, "update_weights", ["check_"])  # still written, for no points
        drop(notebook, "compute_alpha", ["check_"])  # now given
        given = cell(notebook, "compute_alpha")
        given["metadata"]["nbgrader"] |= {"solution": False, "locked": True}
        given["source"] = [line for line in given["source"] if " SOLUTION" not in line]
    run(own_course, "release")
    wrong = "def update_weights(*args):\n    return 0"
    save(handed_in(own_course), own_course / "work/right.ipynb")
    save(handed_in(own_course, update_weights=wrong), own_course / "work/wrong.ipynb")
    run(own_course, "grade", "work", "--out", "results")
    for student in ("right", "wrong"):
        found = result(own_course / "results", student)
        assert (found["score"], found["max_score"], len(found["exercises"])) == (81, 81, 15)


@pytest.mark.slow
def test_deleting_an_exercise_that_later_ones_call_is_refused(own_course):
    with editing(own_course) as notebook:
        drop(notebook, "compute_alpha")
    done = boostlab("release", cwd=own_course)
    assert done.returncode == 2 and "compute_alpha" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    "source, words",
    [
        ("assert 1 + 1 == 2", "odd"),
        ("assert compute_alpha(0.5) == 1", "odd"),
        ("assert compute_alpha(0.5) == 0\n### BEGIN HIDDEN TESTS\nassert True", "hidden tests"),
    ],
)
def test_a_test_that_cannot_work_stops_the_release(own_course, source, words):
    with editing(own_course) as notebook:
        keep(notebook, "compute_alpha")
        notebook["cells"].append(asserts("odd", 1, source))
    before = files.contents(own_course / "release")
    done = boostlab("release", cwd=own_course)
    assert done.returncode == 2
    assert words in done.stderr
    assert files.contents(own_course / "release") == before
