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
from tools import damage, essay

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
Style = tuple[dict[str, str], dict[str, str]]  # a whole solution's answers, and their helpers


def simulate(
    lab: Assignment,
    folder: Path,
    count: int,
    seed: int = 0,
    damaged: bool = False,
    copier: str = "",
) -> dict[str, list[Answer]]:
    """Write `count` submissions into `folder`. Returns the mistakes put into each student's.

    Two students in three make a mistake. With `damaged`, each kind of damage in tools/damage.py
    befalls one student, as far as the class goes. With a `copier`, no two are given the same
    unusual right answer, and the last student has that name and copies another's work.
    """
    rng, pool = random.Random(seed), _Answers(lab)
    blank = (lab.release / f"{lab.name}.ipynb").read_text("utf-8")
    students = _names(rng, count - bool(copier))
    unlucky = dict(zip(rng.sample(students, len(students)), damage.KINDS if damaged else []))
    folder.mkdir(parents=True, exist_ok=True)
    made = {}
    for number, student in enumerate(students):
        made[student] = pool.mistakes(rng) if number % 3 else []
        if copier:
            (style, helpers), others = pool.deal(rng, len(students) - number)
        else:
            style, helpers = rng.choice([({}, {}), ({}, {}), *pool.styles])
            others = pool.draw(rng)
        written = pool.written(style, others, made[student])
        notebook = json.loads(blank)
        for name, code in written.items():
            signed = _signed(code, name, f"{student}, attempt {rng.randint(1, 9)}")
            damage.cell(notebook, name)["source"] = helpers.get(name, "") + signed
        if any(question.name == essay.NAME for question in lab.questions):
            damage.cell(notebook, essay.NAME)["source"] = essay.answer(rng)
        path = folder / f"{student}.ipynb"
        damage.save(notebook, path)
        if student in unlucky:
            unlucky[student](notebook, path)
    if copier:
        whole = [student for student in students if student not in unlucky]
        original = max(whole, key=lambda student: len(made[student]))
        _copy(lab, folder / f"{original}.ipynb", folder / f"{copier}.ipynb")
        made[copier] = made[original]
    return made


def _copy(lab: Assignment, original: Path, path: Path) -> None:
    """Hand in another student's notebook, with other names for its variables and no comments."""
    notebook = json.loads(original.read_bytes())
    for name in lab.functions:
        answer = damage.cell(notebook, name)
        answer["source"] = with_own_names(answer["source"], "_new")
    damage.save(notebook, path)


class _Answers:
    """The assignment's own collection of answers, to draw from."""

    def __init__(self, lab: Assignment) -> None:
        self.reference = {name: lab.solution(name) for name in lab.functions}
        self.styles, self.variants = list[Style](), defaultdict[str, list](list)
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

    def draw(self, rng: random.Random) -> dict[str, str]:
        """A right answer to each exercise, which many others may get too."""
        return {
            name: rng.choice([reference, rng.choice(self.variants[name] or [reference])])
            for name, reference in self.reference.items()
        }

    def deal(self, rng: random.Random, waiting: int) -> tuple[Style, dict[str, str]]:
        """A whole style, or a fair share of the variants. The `waiting` students get the rest."""
        if self.styles:
            return self.styles.pop(), self.reference
        share = sum(map(len, self.variants.values())) // waiting
        most_left = sorted(self.variants, key=lambda name: -len(self.variants[name]) * rng.random())
        dealt = {
            name: self.variants[name].pop() for name in most_left[:share] if self.variants[name]
        }
        return ({}, {}), self.reference | dealt

    def written(
        self, style: dict[str, str], others: dict[str, str], mistakes: list[Answer]
    ) -> dict[str, str]:
        """One student's answers: in their style as far as it goes, and from `others` after that."""
        wrong, code = {answer.exercise: answer.code for answer in mistakes}, dict[str, str]()
        for name in self.reference:
            # A style may count on the form of its own earlier results, such as a matrix.
            foreign = [other for other in code if code[other] != style.get(other)]
            fits = name in style and not any(other in style[name] for other in foreign)
            code[name] = wrong.get(name) or (style[name] if fits else others[name])
        return code

    def mistakes(self, rng: random.Random) -> list[Answer]:
        sources = rng.choices(
            [self.favourites, self.known, self.other], [9, 7, 4], k=rng.choice([1, 1, 1, 2, 2, 3])
        )
        drawn = [rng.choice(source or self.known) for source in sources]
        return list({answer.exercise: answer for answer in drawn}.values())


def _split(code: str, names: list[str]) -> Style:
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


def with_own_names(code: str, ending: str) -> str:
    """The variables inside each function get this ending."""
    tree = ast.parse(code)
    for function in tree.body:
        if isinstance(function, ast.FunctionDef):
            nodes = list(ast.walk(function))
            names = [node for node in nodes if isinstance(node, ast.Name)]
            own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            own -= {node.arg for node in nodes if isinstance(node, ast.arg)}
            if not any(isinstance(node, ast.Global | ast.Nonlocal) for node in nodes):
                for name in names:
                    name.id += ending if name.id in own else ""
    return ast.unparse(tree)
