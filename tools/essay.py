"""A written question for the demo's copy of the lab, and simulated answers to it."""

import json
import random

from autograder.assignment import Assignment
from tools import damage

NAME, POINTS = "why_half", 5
AFTER = "check_update_weights"
QUESTION = """### In words: why a new stump?

After a round, the weights $w_i$ are updated and normalised. What is the weighted error
$\\varepsilon$ of the stump that was just chosen, under the new weights? Why does that matter?"""
MODEL = """=== BEGIN SOLUTION ===
It is exactly $\\frac{1}{2}$ (2 points): the points that it got wrong now hold half of the weight
(1 point). So it is no better than chance, and the next round must choose another (2 points).
=== END SOLUTION ==="""
OPENINGS = [
    r"The new error is exactly $\varepsilon' = \frac{1}{2}$.",
    r"Both groups end with the weight $\sqrt{\varepsilon(1 - \varepsilon)}$, so the error is 0.5.",
    "I tried it with `update_weights`, and always got **0.5**.",
    "The error goes up, because the wrong points get heavier.",
    "It gets smaller in every round.",
]
ENDINGS = [
    r"Then $\alpha = \frac{1}{2}\ln 1 = 0$, so choosing it again would add nothing.",
    "That is as bad as a coin, so the next round has to find a *different* stump.",
    "This matters because the model learns from its mistakes.",
    "",
]


def add_to(lab: Assignment) -> None:
    """To the release as well as the source, which saves the minute that releasing takes."""
    for folder, text in [(lab.source, MODEL), (lab.release, "YOUR ANSWER HERE")]:
        notebook = json.loads((path := folder / f"{lab.name}.ipynb").read_bytes())
        at = notebook["cells"].index(damage.cell(notebook, AFTER)) + 1
        notebook["cells"][at:at] = [
            _cell(f"about_{NAME}", QUESTION, locked=True),
            _cell(NAME, text, grade=True, solution=True, points=POINTS),
        ]
        damage.save(notebook, path)
    lab.forget()


def answer(rng: random.Random) -> str:
    return f"{rng.choice(OPENINGS)} {rng.choice(ENDINGS)}".strip()


def _cell(grade_id: str, text: str, **flags: int) -> dict:
    about = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    metadata = {"nbgrader": about | {"grade_id": grade_id, "schema_version": 3} | flags}
    return {"cell_type": "markdown", "id": grade_id, "metadata": metadata, "source": text}
