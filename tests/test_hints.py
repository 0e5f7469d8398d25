"""A hint fits what the results show, wherever the slip is made."""

import matplotlib
import numpy as np
import pytest
from kit import LAB, changed, edit, lab_in
from marked import HIDDEN, PUBLIC, body, cases_in, verdict

from autograder.cases import pasted, store
from autograder.cases.catalogue import Exercise
from autograder.errors import UserError
from autograder.reports import entry
from boostlab.values import unpack
from boostlab.verdict import Verdict

matplotlib.use("agg")
ALPHA = "compute_alpha(error)"
UPDATE = "update_weights(weight, alpha[-1], prediction, label)"
NEW = "(w := weight * np.exp({} * alpha[-1] * prediction * label)) / w.sum()"
ERROR = "weakClassifier_error(t, d, p, x, weight, label)"
BY_SIGN = "weight[p * np.sign(x[:, int(d)] - t) != label].sum()"
SAYS = "weakClassifier_predict(threshold, dim, pos, x)"


@pytest.mark.parametrize("folder", [HIDDEN, PUBLIC], ids=["grader", "check"])
@pytest.mark.parametrize(
    "name, old, new, mistake",
    [
        ("best_weakClassifier", ERROR, BY_SIGN, "zero-on-threshold"),
        ("adaboost", ALPHA, "np.log2((1 - error) / max(error, 1e-9)) / 2", "base-2"),
        ("adaboost", UPDATE, "weight * np.exp(-alpha[-1] * prediction * label)", "not-normalised"),
        ("strong_classify", SAYS, "np.where(x[:, 0] >= threshold, pos, -pos)", "dim-ignored"),
        ("one_vs_one_vote", "(h, alpha, x)", "(h, np.ones(len(h)), x)", "unweighted-vote"),
    ],
)
def test_a_slip_is_known_where_its_step_is_written_out(name, old, new, mistake, folder):
    assert verdict(name, changed(name, old, new), folder).mistake == mistake


def test_two_mistakes_that_fit_alike_are_both_given_with_what_they_share():
    found = verdict("adaboost", changed("adaboost", UPDATE, NEW.format(-2)))
    assert found.mistake == "half-dropped or alpha-doubled"
    assert "2 known mistakes give just these results" in found.hint
    assert found.score == 0.5


@pytest.mark.parametrize(
    "name, code, words",
    [
        ("compute_alpha", changed("compute_alpha", "np.log", "math.log"), "Is its `import`"),
        ("compute_alpha", changed("compute_alpha", "np.log", "log"), "`np.log`"),
        ("compute_alpha", "from numpy import max\n" + LAB.solution("compute_alpha"), "import *"),
        (
            "one_vs_one_problems",
            body("one_vs_one_problems", "return list(combinations(label, 2))"),
            "from itertools import combinations",
        ),
        (
            "adaboost",
            changed("adaboost", ALPHA, "np.log((1 - error).item() / error.item()) / 2"),
            "at an error of 0",
        ),
        (
            "describe_classes",
            changed("describe_classes", "name = f", "range(len(models) + 1).index(b); name = f"),
            "classes 0, 1, 2",
        ),
        ("plot_error", body("plot_error", "plt.clf(); plt.plot(errors)"), "`plt.clf()`"),
    ],
    ids=["import", "numpy's name", "star", "itertools", "perfect", "classes", "clf"],
)
def test_a_common_crash_gets_a_hint(name, code, words):
    assert words in verdict(name, code).hint


def test_one_factor_for_all_weights_is_named_by_what_it_shows():
    code = changed("update_weights", " * prediction * label)\n    return", ")\n    return")
    assert verdict("update_weights", code).mistake == "weights-unchanged"


def test_an_alpha_of_0_is_not_called_a_stop():
    found = verdict("adaboost", changed("adaboost", ALPHA, f"{ALPHA} * (len(h) < 3)"))
    assert found.problem.startswith("The alpha of round 3 is 0")


def test_an_alpha_from_the_last_candidate_is_named():
    last = "compute_alpha(weakClassifier_error(*candidates[-1], x, weight, label))"
    assert verdict("adaboost", changed("adaboost", ALPHA, last)).mistake == "last-candidate-alpha"


@pytest.mark.parametrize("shade", ["ax.contourf(np.eye(3))", "ax.axvspan(0, 1)"])
def test_shading_is_not_blamed_for_missing_marks(shade):
    found = verdict("plot_step", changed("plot_step", "ax.scatter(x[missed", f"{shade} #"))
    assert found.mistake == "no-marks"
    assert found.flag == ""


@pytest.mark.parametrize("folder", [HIDDEN, PUBLIC], ids=["grader", "check"])
def test_a_fine_mesh_over_a_plot_case_is_small(folder):
    spans = [np.ptp(unpack(case.args)[2], axis=0) for case in cases_in(folder)["plot_step"].cases]
    assert max(np.prod((span + 2) / 0.02) for span in spans) < 50_000


@pytest.mark.parametrize("folder", [HIDDEN, PUBLIC], ids=["grader", "check"])
@pytest.mark.parametrize(
    "after", ["T = len(h)", "T = 1 if alpha[0] > 5 else T", "candidates = np.r_[h, h * [1, 1, -1]]"]
)
def test_what_leaks_from_one_pair_to_the_next_is_caught(after, folder):
    loop = f"""
        models = {{}}
        for a, b, x_ab, label_ab in one_vs_one_problems(x, label):
            models[a, b] = h, alpha = adaboost(x_ab, label_ab, candidates, T)
            {after}
        return models
    """
    found = verdict("train_one_vs_one", body("train_one_vs_one", loop), folder)
    assert found.mistake in ("stop-leaks", "later-pair-wrong")


BENT = changed("compute_alpha", "return", "return np.cos(error) +")


def paste(root, code, behaviour):
    """Paste the entry for a group whose sample is `code`, and check it as a release does."""
    lab = lab_in(root)
    sample = Verdict("compute_alpha", 0, 6, "failed", code=code, behaviour=behaviour)
    sample.example = {"params": ["error"]}
    edit(lab.checks / "compute_alpha.py", "MISTAKES = [", "MISTAKES = [" + entry.mistake(sample))
    exercise = Exercise(lab, "compute_alpha")
    pasted.check(exercise, store.Stored.read(lab.hidden_cases, "compute_alpha"))
    return exercise


def test_a_pasted_entry_that_fails_as_its_group_is_accepted(own_course):
    behaviour = verdict("compute_alpha", BENT).behaviour
    assert paste(own_course, BENT, behaviour).mistakes[0].group == behaviour


@pytest.mark.parametrize(
    "code, reason",
    [
        (LAB.solution("compute_alpha"), "it passes"),
        (changed("compute_alpha", "0.5 * ", ""), "just as half-dropped does"),
        (BENT.replace("cos", "sin"), "does not fail as the group did"),
    ],
    ids=["passes", "known", "different"],
)
def test_a_pasted_entry_says_why_it_cannot_name_its_group(own_course, code, reason):
    with pytest.raises(UserError, match=reason):
        paste(own_course, code, verdict("compute_alpha", BENT).behaviour)


def test_the_report_can_say_why_it_offers_no_entry():
    flagged = Verdict("f", 0, 1, "failed", flag="ran out of time")
    assert "ran out of time" in entry.why_none(flagged)
