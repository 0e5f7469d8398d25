"""What befalls notebooks on their way to the grader. Each kind rewrites one saved submission."""

import copy
import json
from collections.abc import Callable
from pathlib import Path

Damage = Callable[[dict, Path], None]
KINDS: list[Damage] = []


def cell(notebook: dict, grade_id: str) -> dict:
    cells = notebook["cells"]
    return next(c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == grade_id)


def save(notebook: dict, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook, ensure_ascii=False), "utf-8")


def _code(source: str) -> dict:
    unrun: dict = {"metadata": {}, "outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, **unrun}


def _answers(notebook: dict) -> list[dict]:
    cells = [c for c in notebook["cells"] if c["cell_type"] == "code"]
    return [c for c in cells if c["metadata"].get("nbgrader", {}).get("solution")]


def _rewrite(answer: dict, body: str) -> None:
    """Other helpers in the cell stay, as later answers may use them."""
    name = answer["metadata"]["nbgrader"]["grade_id"]
    before, start, rest = "".join(answer["source"]).partition(f"def {name}(")
    head = rest[: rest.index(":  # ")] if start else ""
    answer["source"] = f"{before}{start}{head}:\n    {body}"


def of_file(damage: Damage) -> Damage:
    KINDS.append(damage)
    return damage


def of_cells(change: Callable[[dict], None]) -> Damage:
    def damage(notebook: dict, path: Path) -> None:
        change(notebook)
        save(notebook, path)

    return of_file(damage)


@of_cells
def endless_loop(notebook: dict) -> None:
    _rewrite(_answers(notebook)[8], "t = 0\n    while t < 10:\n        rounds = t + 1")


@of_file
def cut_short(notebook: dict, path: Path) -> None:
    path.write_bytes(path.read_bytes()[:20_000])


@of_cells
def unfinished(notebook: dict) -> None:
    for answer in _answers(notebook)[-5:]:
        _rewrite(answer, "raise NotImplementedError()")


@of_cells
def duplicated_cell(notebook: dict) -> None:
    answer = _answers(notebook)[6]
    notebook["cells"].insert(notebook["cells"].index(answer), copy.deepcopy(answer))


@of_file
def printed_to_pdf(notebook: dict, path: Path) -> None:
    path.write_bytes(b"%PDF-1.7\n%%EOF\n")


@of_cells
def barely_begun(notebook: dict) -> None:
    for answer in _answers(notebook)[8:]:
        _rewrite(answer, "raise NotImplementedError()")


@of_cells
def syntax_error(notebook: dict) -> None:
    _rewrite(_answers(notebook)[2], "for dim in range(x.shape[1])\n        pass")


@of_cells
def turned_into_markdown(notebook: dict) -> None:
    _answers(notebook)[1]["cell_type"] = "markdown"


@of_cells
def metadata_lost(notebook: dict) -> None:
    notebook.update(nbformat_minor=0, metadata={"kernelspec": {"name": "conda-env-stats-py"}})
    for each in notebook["cells"]:
        each["metadata"] = {}


@of_cells
def checks_deleted(notebook: dict) -> None:
    cells = notebook["cells"]
    cells[:] = [c for c in cells if not c["metadata"].get("nbgrader", {}).get("grade")]


@of_cells
def magics_and_experiments(notebook: dict) -> None:
    sources = [
        "%matplotlib inline\n%pip install seaborn\n!ls",
        "import seaborn\nfrom google.colab import drive\ndrive.mount('/content/drive')",
        "name = input('Your name: ')",
        "while True:\n    pass",
        "exit()",
    ]
    notebook["cells"][3:3] = map(_code, sources)


@of_cells
def markup_in_an_error(notebook: dict) -> None:
    _rewrite(_answers(notebook)[-1], "raise ValueError('<script>alert(1)</script>')")


@of_cells
def large_outputs(notebook: dict) -> None:
    output = {"output_type": "stream", "name": "stdout", "text": "round done\n" * 500_000}
    _answers(notebook)[8]["outputs"] = [output]


@of_file
def exported_on_windows(notebook: dict, path: Path) -> None:
    sources = ["".join(c["source"]) for c in notebook["cells"] if c["cell_type"] == "code"]
    script = "\n\n# %%\n".join(["# error ≤ 1/2\n%matplotlib inline", *sources])
    path.unlink()
    path.with_suffix(".py").write_text(script, "utf-8-sig", newline="\r\n")


@of_file
def folder_with_litter(notebook: dict, path: Path) -> None:
    path.unlink()
    for name in ("lab/hw1 (2).ipynb", "lab/.ipynb_checkpoints/hw1-checkpoint.ipynb"):
        save(notebook, path.with_suffix("") / name)
    save({}, path.with_suffix("") / "__MACOSX" / "._hw1 (2).ipynb")


@of_file
def two_copies(notebook: dict, path: Path) -> None:
    path.unlink()
    save(notebook, path.with_suffix("") / "adaboost (1).ipynb")
    unfinished(notebook, path.with_suffix("") / "adaboost.ipynb")


@of_file
def empty(notebook: dict, path: Path) -> None:
    path.write_bytes(b"")
