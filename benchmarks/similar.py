"""How well similar work is found: `python -m benchmarks.similar`. The classes are simulated."""

import ast
import builtins
import random
import time
from collections import defaultdict

from autograder.assignment import Assignment
from autograder.cases import answers
from autograder.course import BUILT_IN, Course
from autograder.similarity import pairs, works
from autograder.similarity.pairs import Work

CLASSES = 20  # of each size


def renamed(code: str, lab: Assignment) -> str:
    """With other variable names and layout, and no comments."""
    tree, kept = ast.parse(code), {*lab.functions, *dir(builtins), "np", "plt"}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id not in kept:
            node.id = f"my_{node.id[::-1]}"
        elif isinstance(node, ast.arg):
            node.arg = f"my_{node.arg[::-1]}"
    return ast.unparse(tree)


def written_answers(lab: Assignment) -> dict[str, list[str]]:
    found = defaultdict(list)
    for answer in [*answers.written(lab, "right"), *answers.written(lab, "wrong")]:
        found[answer.exercise].append(answer.code)
    return {name: found[name] for name in lab.exercises}


def independent(pool: dict[str, list[str]], count: int, rng: random.Random) -> list[Work]:
    """No answer is given twice, as long as the collection lasts."""
    dealt = [rng.sample(codes, len(codes)) for codes in pool.values()]
    return [Work(f"s{n}", [codes[n] for codes in dealt if n < len(codes)]) for n in range(count)]


def main() -> None:
    lab = Course(BUILT_IN).assignment()
    pool, given, reference = written_answers(lab), works.handout(lab), works.reference(lab)
    print("students  copied exercises  copies found  other pairs listed")
    for count in (5, 20):
        for copied in (18, 9, 5):
            found = false = 0
            for rng in map(random.Random, range(CLASSES)):
                *everyone, copier = independent(pool, count + 1, rng)
                at = rng.sample(range(len(copier.cells)), min(copied, len(copier.cells)))
                for index in at:
                    copier.cells[index] = renamed(everyone[0].cells[index], lab)
                listed = pairs.find([*everyone, copier], given, reference)
                planted = [p for p in listed if (p.first, p.second) == ("s0", copier.name)]
                found, false = found + len(planted), false + len(listed) - len(planted)
            others = CLASSES * (count * (count + 1) // 2 - 1)
            print(f"{count + 1:8}  {copied:16}  {found:6} of {CLASSES}  {false:9} of {others:,}")
    rng = random.Random(0)
    large = [
        Work(f"s{n}", [f"{rng.choice(codes)}\nlast = {n}" for codes in pool.values()])
        for n in range(2_000)
    ]
    start = time.process_time()
    listed = pairs.find(large, given, reference)
    print(f"2,000 students: {time.process_time() - start:.1f} s, {len(listed)} pairs listed")


if __name__ == "__main__":
    main()
