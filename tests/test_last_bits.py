"""Another processor rounds exp, log and sums differently. No name or mark may follow from that."""

import zlib

import numpy as np
import pytest
from kit import LAB, changed
from marked import HIDDEN, PUBLIC, attempt

from autograder.cases.catalogue import Exercise


class OtherNumpy:
    """Each exp, log and sum is up to 4 units in the last place off."""

    def __init__(self, seed):
        self.seed = seed

    def __getattr__(self, name):
        return getattr(np, name)

    def _moved(self, function, given):
        """A processor gives one result for one input, and whole numbers such as exp(0) exactly."""
        value = function(given)
        rng = np.random.default_rng([self.seed, zlib.crc32(np.asarray(given).tobytes())])
        steps = rng.integers(-4, 5, np.shape(value))
        is_inexact = np.isfinite(value) & (value != np.round(value))
        return (value + np.where(is_inexact, steps * np.spacing(value), 0))[()]

    def exp(self, given):
        return self._moved(np.exp, given)

    def log(self, given):
        return self._moved(np.log, given)

    def sum(self, given):
        return self._moved(np.sum, given)


# The solutions call the method of an array, which cannot be replaced.
SUMS = "\n".join(
    [
        changed("weakClassifier_error", "weight[wrong].sum()", "np.sum(weight[wrong])"),
        changed("update_weights", "updated.sum()", "np.sum(updated)"),
    ]
)


@pytest.mark.slow
@pytest.mark.parametrize("folder", [HIDDEN, PUBLIC], ids=["grader", "check"])
@pytest.mark.parametrize("name", ["adaboost", "train_one_vs_one"])
def test_known_mistakes_keep_their_names_and_marks(name, folder):
    forms, moved = Exercise(LAB, name).forms, []
    for seed, form in enumerate(forms):
        usual = attempt(name, form.source, folder)
        other = attempt(name, f"{SUMS}\n{form.source}", folder, np=OtherNumpy(seed))
        named = other.diagnosis and other.diagnosis.name
        if (named, other.share) != (form.mistake.id, usual.share):
            moved.append((form.mistake.id, named, other.share))
    assert len(forms) > 10
    assert moved == []


@pytest.mark.parametrize("name", ["adaboost", "train_one_vs_one"])
def test_the_solution_still_passes(name):
    assert attempt(name, SUMS, np=OtherNumpy(0)).passed
