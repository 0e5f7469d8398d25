"""What was found about one exercise. The notebook and the grader show the same record."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Verdict:
    name: str
    score: float
    max_score: float
    # "passed", "failed", "not started", or "by hand" for a question that a person marks.
    # Only in the notebook: "not run", "waiting" for an earlier exercise, or "at risk" for an
    # answer that passes in this kernel, but might not pass the grader.
    status: str
    message: str = ""  # the whole explanation as plain text
    mistake: str | None = None
    problem: str = ""  # the first thing wrong, in a sentence
    hint: str = ""
    notes: list[str] = field(default_factory=list)
    checks: dict[str, bool] = field(default_factory=dict)  # statement: whether it is true
    example: dict[str, Any] | None = None  # the smallest failing input, ready to show
    code: str = ""
    flag: str = ""  # why a person should look
    behaviour: str = ""  # equal for answers that fail in exactly the same way
    # Where and on what values a plain test failed, hidden or not. Nothing for students shows it.
    for_staff: str = field(default="", repr=False)
    # For a person to mark: what its cells printed and drew in the grader's run, by their places.
    outputs: dict[str, list[dict]] = field(default_factory=dict, repr=False)
    # Any of these holds the student until it is settled.
    lacks: str = ""  # what the grader would need to run the answer: "seaborn", "Python 3.12"
    disputed: str = ""  # why two ways of running a test disagree
    doubt: str = ""  # why the failure may be the grader's doing, and not the student's
    waits_for: str = ""  # what a waiting answer needs first, as in "exercise 7"
