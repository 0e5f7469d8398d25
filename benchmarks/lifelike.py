"""A simulated class like a real one: saved outputs, experiments, and no two answers alike."""

import json
import random
from pathlib import Path

from autograder import files
from autograder.assignment import Assignment
from autograder.release import proof
from tools.simulate import simulate, with_own_names

# What a curious student adds, by the answer that it follows.
EXPERIMENTS = {
    "weakClassifier_predict": "x = np.array([[0.0, 1], [2, {n}]])\n"
    "print(weakClassifier_predict(1, 0, 1, x))",
    "compute_alpha": "for e in np.linspace(0.1, 0.9, {n}):\n    print(e, compute_alpha(e))",
    "adaboost": "points = data.toy()\n"
    "h, alpha = adaboost(points.x, points.label, data.grid('toy'), {n})\n"
    "plt.plot(alpha)\nplt.show()",
    "training_errors": "mine = data.toy({n}0, seed=3)\n"
    "model = adaboost(mine.x, mine.label, data.grid('toy'), 20)\n"
    "training_errors(*model, mine.x, mine.label)",
    "describe_classes": "train = data.audio('train')\n"
    "models = train_one_vs_one(train.x, train.label, data.grid('audio'), {n} // 5)",
}


def _saved_outputs(lab: Assignment) -> dict[str, list]:
    """What each cell shows after Restart and Run All, by its id."""
    solved = lab.notebooks[lab.name].content
    ran = proof.run_as_a_student(lab, lab.name, solved, files.contents(lab.release))
    return {cell.id: cell.outputs for cell in ran if cell.cell_type == "code"}


def write_class(lab: Assignment, folder: Path, count: int) -> list[Path]:
    simulate(lab, folder, count, seed=1)
    rng, paths, outputs = random.Random(1), sorted(folder.iterdir()), _saved_outputs(lab)
    for number, path in enumerate(paths):
        notebook, cells = json.loads(path.read_bytes()), []
        tried = rng.sample(list(EXPERIMENTS), 3) if number % 3 == 0 else []
        for cell in notebook["cells"]:
            cells.append(cell)
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if cell["id"] in outputs:
                cell["outputs"] = outputs[cell["id"]]
            if name in lab.functions:
                cell["source"] = with_own_names(cell["source"], f"_{number}")
            if name in tried:
                source = EXPERIMENTS[name].format(n=rng.randint(5, 30))
                cells.append(cell | {"id": f"my-{name}", "metadata": {}, "source": source})
        path.write_text(json.dumps(notebook | {"cells": cells}, indent=1), "utf-8")
    return paths
