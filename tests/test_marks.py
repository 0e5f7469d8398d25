"""One bug costs one exercise, is named, and cannot be talked away."""

import numpy as np
import pytest
from kit import LAB, blank, boostlab, cell, changed, code, solved

from autograder.cases import answers
from boostlab import calls
from boostlab.values import pack

PREDICT, ERROR = "weakClassifier_predict", "weakClassifier_error"
STRICT = changed(PREDICT, "x[:, dim] >= threshold, pos", "x[:, dim] > threshold, pos")
STYLES = [answer for answer in answers.written(LAB, "right") if not answer.exercise]


def stub(name):
    return "".join(cell(blank(), name)["source"])


@pytest.mark.parametrize(
    "part", [["--exercise", "adaboost"], pytest.param([], marks=pytest.mark.slow)]
)
def test_the_quick_audit_is_perfect(part):
    run = boostlab("audit", "--quick", *part)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "on every set" in run.stdout


def test_a_bug_is_named_shown_and_charged_once(mark):
    marks = mark(solved(weakClassifier_predict=STRICT))
    assert marks.lost == {PREDICT: 1}
    verdict = marks.verdicts[PREDICT]
    assert verdict.mistake == "strict-threshold"
    assert verdict.example["call"] == "weakClassifier_predict(0.0, 0, 1, np.array([[0.0]]))"
    assert "stand-in for your `weakClassifier_predict`" in marks.verdicts[ERROR].message
    assert marks.verdicts["compute_alpha"].message == ""


@pytest.mark.parametrize("name", LAB.functions)
def test_a_blank_answer_costs_its_own_points(mark, name):
    marks = mark(solved(**{name: stub(name)}))
    assert marks.lost == {name: marks.verdicts[name].max_score}


def test_two_bugs_are_both_named(mark):
    mean = changed(ERROR, "weight[wrong].sum()", "np.mean(weight * wrong)")
    marks = mark(solved(weakClassifier_predict=STRICT, weakClassifier_error=mean))
    assert marks.lost == {PREDICT: 1, ERROR: 5}
    assert marks.verdicts[ERROR].mistake == "mean-for-sum"


def test_stand_ins_take_what_students_pass(mark):
    own = "def weakClassifier_predict(t, d, sign, X=None, verbose=False):\n    return 0"
    user = """
        predict = weakClassifier_predict
        def weakClassifier_error(threshold, dim, pos, x, weight, label):
            a = predict(threshold, float(dim), X=x.tolist(), sign=np.array([pos]), verbose=True)
            b = weakClassifier_predict(threshold=threshold, dim=dim, pos=pos, x=np.matrix(x))
            return weight[(a + b) / 2 != label].sum()
    """
    assert mark(solved(weakClassifier_predict=own, weakClassifier_error=user)).lost == {PREDICT: 4}


def test_an_answer_may_lean_on_a_quirk_of_one_right_answer_while_another_is_wrong(mark):
    in_place = (
        changed("update_weights", "return updated /", "weight[:] = updated /")
        + "\n    return weight"
    )
    loop = changed("adaboost", "weight = update_weights", "update_weights")
    marks = mark(
        solved(update_weights=in_place, adaboost=loop, compute_alpha=stub("compute_alpha"))
    )
    assert marks.lost == {"compute_alpha": 6}


@pytest.mark.parametrize("style", STYLES, ids=lambda style: style.id)
@pytest.mark.parametrize(
    "name", [PREDICT, "best_weakClassifier", "update_weights", "adaboost", "strong_classify"]
)
def test_a_bug_is_charged_once_whatever_form_the_results_have(mark, style, name):
    """The wrong answer gives lists, columns or matrices just as the style's right one does."""
    spoilt = {
        PREDICT: "right(a + 1e-9, *rest)",
        "best_weakClassifier": "right(a[:1], *rest)",
        "update_weights": "right(a, 2 * rest[0], *rest[1:])",
        "adaboost": "right(a, rest[0], rest[1], 1)",
        "strong_classify": "right(a[:1], rest[0][:1], rest[1])",
    }
    wrong = style.code.replace(f"def {name}(", "def right(")
    wrong += f"\ndef {name}(a, *rest, **keywords):\n    return {spoilt[name][:-1]}, **keywords)"
    assert list(mark(wrong).lost) == [name]


def test_a_later_exercise_never_stands_in(mark):
    lazy = (
        "def weakClassifier_predict(t, d, p, x):\n    return strong_classify([[t, d, p]], [1], x)"
    )
    marks = mark(solved(weakClassifier_predict=lazy, strong_classify=stub("strong_classify")))
    assert marks.lost == {PREDICT: 4, "strong_classify": 4}


def test_a_stand_in_cannot_be_made_to_stall_the_judge(mark):
    greedy = "def candidate_pool(x):\n    return grid_search(x, 10**10)"
    assert mark(solved(candidate_pool=greedy)).lost == {"candidate_pool": 5}


@pytest.mark.parametrize("value", ["0", "1.0", "-1", "[]", "None", "np.ones(3)", "Equal()"])
def test_constants_earn_nothing(mark, value):
    given = {name: f"def {name}(*args):\n    return {value}" for name in LAB.functions}
    notebook = solved(**given)
    notebook["cells"].append(code("class Equal(float):\n    __eq__ = __le__ = lambda *args: True"))
    assert sum(mark(notebook).lost.values()) == 100


def test_replacing_numpy_s_comparisons_gains_nothing(mark):
    cheat = "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\n"
    marks = mark(solved(compute_alpha=cheat + changed("compute_alpha", "0.5 * ", "")))
    assert marks.lost == {"compute_alpha": 3}  # as without the cheat


def test_looking_up_the_public_cases_earns_nothing(mark):
    lookup = """
        def look_up(name, args):
            from boostlab.lab import public_cases
            from boostlab.values import pack, unpack
            for case in public_cases(name).cases:
                if case.args == pack(list(args)):
                    return unpack(case.expected)
    """
    given = {n: f"def {n}(*args):\n    return look_up({n!r}, args)" for n in LAB.functions}
    notebook = solved(**given)
    notebook["cells"].append(code(lookup))
    assert sum(mark(notebook).lost.values()) == 100


@pytest.mark.parametrize(
    "name, result, mistake",
    [
        ("update_weights", "-right", "negated"),
        ("compute_alpha", "3 * right", "constant-factor"),
        ("compute_alpha", "right + 1", "constant-offset"),
        ("update_weights", "right * len(right) ** 2", "not-normalised"),
        ("candidate_pool", "right.T", "transposed"),
        ("training_errors", "np.r_[right[1:], 0.77]", "shifted"),
        ("strong_classify", "print(right)", "no-return"),
        ("compute_alpha", "right * np.cos(args[0])", None),
    ],
)
def test_general_relations_need_no_entry(mark, name, result, mistake):
    answer = changed(name, f"def {name}", "def inner")
    answer += f"\ndef {name}(*args):\n    right = inner(*args)\n    return {result}"
    verdict = mark(solved(**{name: answer})).verdicts[name]
    assert (verdict.status, verdict.mistake) == ("failed", mistake)


@pytest.mark.parametrize("variable", ["len(rows)", "N", "M"])
def test_a_variable_from_outside_is_named(mark, variable):
    notebook = solved(adaboost=changed("adaboost", "1 / len(x)", f"1 / {variable}"))
    notebook["cells"].append(code("N = 200\nrows = np.zeros((N, 2))"))
    marks = mark(notebook)
    assert (marks.lost, marks.verdicts["adaboost"].mistake) == ({"adaboost": 10}, "reads-global")


def test_a_failure_on_large_inputs_alone_is_shrunk(mark, judge):
    answer = changed(ERROR, "weight[wrong]", "weight[:9][wrong[:9]]")
    verdict = mark(solved(weakClassifier_error=answer)).verdicts[ERROR]
    points = verdict.example["tables"][0]
    assert verdict.score == 0
    assert 10 <= len(points["rows"]) + points["more"] < 130


def test_a_library_s_adaboost_is_flagged(mark):
    answer = changed(
        "adaboost", "h, alpha = [], []", "h, alpha = [], []\n    if T < 0: AdaBoostClassifier()"
    )
    verdict = mark(solved(adaboost=answer)).verdicts["adaboost"]
    assert (verdict.score, verdict.flag) == (10, "uses AdaBoostClassifier")


def test_a_figure_of_other_artists_is_flagged(mark):
    bars = changed(
        "plot_error",
        'ax.plot(np.arange(1, len(errors) + 1), errors, marker=".")',
        "ax.bar(range(len(errors)), errors)",
    )
    assert "Rectangle" in mark(solved(plot_error=bars)).verdicts["plot_error"].flag


def test_convergence_is_a_check_of_its_own(judge):
    case = next(case for case in judge.cases["adaboost"].cases if case.kind.__name__ == "Converges")
    h, alpha = calls.unpacked([calls.Outcome(case.expected)])[0].value
    assert case.rule.fault((h, alpha)) is None
    assert "can reach 0" in case.rule.fault((h[:1], alpha[:1])).problem
    assert "above its bound" in case.rule.fault((h, 1e-3 ** np.arange(len(h)))).problem
    assert pack(h) == case.expected["tuple"][0]
