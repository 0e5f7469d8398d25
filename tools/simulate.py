"""Write a simulated class: the released notebook, filled in many right and wrong ways."""

import ast
import json
import random
from collections import defaultdict
from itertools import product
from pathlib import Path

from autograder.assignment import Assignment
from autograder.audit.answers import mistakes
from autograder.cases import answers
from autograder.cases.answers import Answer
from tools import damage

FIRST = "ada ben chloe dev elif farid grace hana ivo jun kofi lena mira noor omar priya sven zoë"
LAST = "abe berg costa diaz evans gupta haddad ito jensen kim lopez novak okafor park silva tran wu"
# What a real class trips over: about half of all the mistakes made.
FAVOURITES = {
    ("weakClassifier_predict", "strict-threshold"): 5,
    ("compute_alpha", "half-dropped"): 4,
    ("update_weights", "not-normalised"): 3,
    ("grid_search", "maximum-left-out"): 2,
    ("adaboost", "normalised-in-loop"): 2,
}


def simulate(
    lab: Assignment, folder: Path, count: int, seed: int = 0, damaged: bool = False
) -> dict[str, list[Answer]]:
    """Write `count` submissions into `folder`. Returns the mistakes put into each student's.

    Two students in three make a mistake. With `damaged`, each kind of damage in tools/damage.py
    befalls one student, as far as the class goes.
    """
    rng, pool = random.Random(seed), _Answers(lab)
    blank = (lab.release / f"{lab.name}.ipynb").read_text("utf-8")
    students = _names(rng, count)
    unlucky = dict(zip(rng.sample(students, count), damage.KINDS if damaged else []))
    folder.mkdir(parents=True, exist_ok=True)
    made = {}
    for number, student in enumerate(students):
        made[student] = pool.mistakes(rng) if number % 3 else []
        written, helpers = pool.written(rng, made[student])
        notebook = json.loads(blank)
        for name, code in written.items():
            signed = _signed(code, name, f"{student}, attempt {rng.randint(1, 9)}")
            damage.cell(notebook, name)["source"] = helpers.get(name, "") + signed
        path = folder / f"{student}.ipynb"
        damage.save(notebook, path)
        if student in unlucky:
            unlucky[student](notebook, path)
    return made


class _Answers:
    """The assignment's own collection of answers, to draw from."""

    def __init__(self, lab: Assignment) -> None:
        self.reference = {name: lab.solution(name) for name in lab.functions}
        self.styles, self.variants = list[tuple[dict, dict]](), defaultdict[str, list](list)
        for answer in answers.written(lab, "right"):
            if answer.exercise:
                self.variants[answer.exercise].append(answer.code)
            else:
                self.styles.append(_split(answer.code, lab.functions))
        self.known = list(mistakes(lab))
        self.other = [answer for answer in answers.written(lab, "wrong") if answer.exercise]
        self.other += self.other[::25] * 25  # a class also shares some mistakes that have no name
        self.favourites = [
            a for a in self.known for _ in range(FAVOURITES.get((a.exercise, a.id), 0))
        ]

    def written(self, rng: random.Random, mistakes: list[Answer]) -> tuple[dict, dict]:
        """One student's answers and helpers: in one whole style, or in a mixture of many."""
        style, helpers = rng.choice([({}, {}), ({}, {}), *self.styles])
        wrong, code = {answer.exercise: answer.code for answer in mistakes}, dict[str, str]()
        for name, reference in self.reference.items():
            # A style may count on the form of its own earlier results, such as a matrix.
            foreign = [other for other in code if code[other] != style.get(other)]
            fits = name in style and not any(other in style[name] for other in foreign)
            mixed = rng.choice([reference, rng.choice(self.variants[name] or [reference])])
            code[name] = wrong.get(name) or (style[name] if fits else mixed)
        return code, helpers

    def mistakes(self, rng: random.Random) -> list[Answer]:
        sources = rng.choices(
            [self.favourites, self.known, self.other], [9, 7, 4], k=rng.choice([1, 1, 1, 2, 2, 3])
        )
        drawn = [rng.choice(source or self.known) for source in sources]
        return list({answer.exercise: answer for answer in drawn}.values())


def _split(code: str, names: list[str]) -> tuple[dict[str, str], dict[str, str]]:
    """A whole solution's answers by exercise, and the helpers that stand before each."""
    lines, end = code.splitlines(keepends=True), 0
    functions, helpers = {}, {}
    for node in ast.parse(code).body:
        if isinstance(node, ast.FunctionDef) and node.name in names:
            start = min([node.lineno, *(mark.lineno for mark in node.decorator_list)]) - 1
            helpers[node.name], end = "".join(lines[end:start]).lstrip(), node.end_lineno or 0
            functions[node.name] = "".join(lines[start:end])
    return functions, helpers


def _signed(code: str, name: str, remark: str) -> str:
    """A comment inside the function makes it unlike anyone else's, so no cache can help."""
    head, start, rest = code.partition(f"def {name}(")
    return head + start + rest.replace(":\n", f":  # {remark}\n", 1)


def _names(rng: random.Random, count: int) -> list[str]:
    names = [f"{first}.{last}" for first, last in product(FIRST.split(), LAST.split())]
    rng.shuffle(names)
    return [f"{names[n % len(names)]}{n // len(names) or ''}" for n in range(count)]
