"""Point a format 1 file of checks at the rules where they are today. Nothing else in it changes."""

import ast
import re
from pathlib import Path

from autograder import files
from boostlab import rules

# These rules judge as the general ones did, and bring the lab's tables and pictures.
_IN_PLACE_OF = {
    "strong_classify": {"Choices": "Vote"},
    "training_errors": {"Numbers": "ErrorCurve"},
    "one_vs_one_vote": {"Choices": "Tournament"},
    "one_vs_one_errors": {"Numbers": "TournamentCurve"},
}
_DEFAULT = {
    "weakClassifier_predict": "StumpSays",
    "weakClassifier_error": "StumpError",
    "update_weights": "Weights",
}
_SUBJECT = ("boosting", "multiclass", "plots", "stumps")


def rewritten(path: Path) -> str:
    lines = files.read_python(path).split("\n")
    for node in reversed(ast.parse("\n".join(lines)).body):
        if isinstance(node, ast.ImportFrom) and (new := _moved(node, path.stem)):
            lines[node.lineno - 1 : node.end_lineno] = new
    text = re.sub(r"(?m)^from autograder\.exercises\.?", "from .", "\n".join(lines))
    if rule := _DEFAULT.get(path.stem):
        text += f"\nfrom .lab.rules import {rule} as RULE  # for checks that name no rule\n"
    return text


def _moved(node: ast.ImportFrom, exercise: str) -> list[str]:
    if not (node.module or "").startswith("boostlab.rules"):
        return []
    lines = []
    for alias in node.names:
        name = _IN_PLACE_OF.get(exercise, {}).get(alias.name, alias.name)
        known_as = alias.asname or alias.name
        imported = name if name == known_as else f"{name} as {known_as}"
        lines.append(f"from {_home(node.module or '', name)} import {imported}")
    return lines


def _home(module: str, name: str) -> str:
    part = module.removeprefix("boostlab.rules").lstrip(".")
    if name in rules.__all__:
        return "boostlab.rules"
    if name in ("table", "stump_text"):
        return ".lab.rules.base"
    if name == "number_text":
        return "boostlab.tables"
    if part in _SUBJECT or not name.islower() and part != "base":
        return ".lab.rules"
    return module
