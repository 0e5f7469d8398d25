"""Another processor rounds exp, log and sums differently. No name or mark may follow from that."""

import numpy as np
import pytest
from kit import LAB
from marked import HIDDEN, PUBLIC, attempt

from autograder.cases.catalogue import Exercise


class OtherNumpy:
    """Each exp and log is up to 4 units in the last place off."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def __getattr__(self, name):
        return getattr(np, name)

    def moved(self, value):
        """Results such as exp(0), log(1) and a count are exact everywhere."""
        steps = self.rng.integers(-4, 5, np.shape(value))
        is_inexact = np.isfinite(value) & (value != np.round(value))
        return (value + np.where(is_inexact, steps * np.spacing(value), 0))[()]

    def exp(self, value):
        return self.moved(np.exp(value))

    def log(self, value):
        return self.moved(np.log(value))


# The solutions' sums are methods of arrays, so the functions that take them are written again.
SUMS = "\n".join(
    [
        LAB.solution("weakClassifier_error").replace(
            "weight[wrong].sum()", "np.moved(weight[wrong].sum())"
        ),
        LAB.solution("update_weights").replace("updated.sum()", "np.moved(updated.sum())"),
    ]
)


def test_both_sums_are_disturbed():
    assert SUMS.count("np.moved") == 2


@pytest.mark.slow
@pytest.mark.parametrize("folder", [HIDDEN, PUBLIC], ids=["grader", "check"])
@pytest.mark.parametrize("name", ["adaboost", "train_one_vs_one"])
def test_known_mistakes_keep_their_names_and_marks(name, folder):
    forms, changed = Exercise(LAB, name).forms, []
    for seed, form in enumerate(forms):
        usual = attempt(name, form.source, folder)
        other = attempt(name, f"{SUMS}\n{form.source}", folder, np=OtherNumpy(seed))
        named = other.diagnosis and other.diagnosis.name
        if (named, other.share) != (form.mistake.id, usual.share):
            changed.append((form.mistake.id, named, other.share))
    assert len(forms) > 10
    assert changed == []


@pytest.mark.parametrize("name", ["adaboost", "train_one_vs_one"])
def test_the_solution_still_passes(name):
    assert attempt(name, SUMS, np=OtherNumpy(0)).passed
