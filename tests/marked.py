"""Mark an answer in this process, on the public and the hidden cases, without the sandbox."""

import textwrap
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
from kit import LAB

from autograder.cases import store
from boostlab import calls
from boostlab.clock import Clock
from boostlab.marking import Marking

HIDDEN, PUBLIC = LAB.hidden_cases, LAB.public_cases
SOLUTIONS = compile("\n".join(map(LAB.solution, LAB.functions)), "solutions", "exec")


@cache
def cases_in(folder):
    return store.read(LAB, folder)


def attempt(name, code, folder=HIDDEN, **names):
    """`code` follows the solutions, and `names` take the place of the setup cell's."""
    namespace = {"np": np, "plt": plt} | names
    for source in [SOLUTIONS, textwrap.dedent(code)]:
        exec(source, namespace)
    cases = cases_in(folder)[name]
    outcomes = calls.run(namespace[name], cases.inputs, namespace, Clock(20))
    return Marking(cases, calls.unpacked(outcomes))


def verdict(name, code, folder=HIDDEN, **names):
    """Its score is its share of the points."""
    return attempt(name, code, folder, **names).verdict(1, lambda file, line: "")


def body(name, text):
    params = ", ".join(cases_in(HIDDEN)[name].params)
    return f"def {name}({params}):\n" + textwrap.indent(textwrap.dedent(text), "    ")
