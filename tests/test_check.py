"""`check` in the notebook agrees with the grader."""

import matplotlib
import pytest
from kit import LAB, namespace_after

from autograder.audit.answers import mistakes
from boostlab import check, needs
from boostlab.selfcheck import judge
from boostlab.shell import NotYet

matplotlib.use("agg")
pytestmark = pytest.mark.usefixtures("in_the_lab")


@pytest.mark.parametrize("name", LAB.exercises)
def test_the_solutions_pass_in_silence_on_stderr(name, capsys):
    assert check(namespace_after()[name]) is None
    out, err = capsys.readouterr()
    assert out.startswith(f"{name}: ")
    assert err == ""


def test_every_known_mistake_fails_under_its_own_name():
    first = {(answer.exercise, answer.id): answer for answer in mistakes(LAB)}
    solved = namespace_after()
    for (name, id), answer in first.items():
        if not name.startswith("plot"):  # the audit covers those, with figures built ahead
            exec(answer.code, namespace := dict(solved))
            assert (name, judge(name, namespace, namespace).mistake) == (name, id)


def test_a_failure_raises_without_a_traceback(capsys):
    namespace = namespace_after("def compute_alpha(error):\n    raise NotImplementedError()")
    with pytest.raises(NotYet) as raised:
        check(namespace["compute_alpha"])
    assert len(raised.value._render_traceback_()) == 1
    assert "not started" in capsys.readouterr().out
    with pytest.raises(NotYet):
        needs(namespace["compute_alpha"])


def test_the_earlier_exercise_is_pointed_at(capsys):
    namespace = namespace_after("def compute_alpha(error):\n    return error")
    with pytest.raises(NotYet):
        check(namespace["train_one_vs_one"])
    assert "`compute_alpha`" in capsys.readouterr().out
