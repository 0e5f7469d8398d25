"""Fill the source notebook: answer cells from solutions/, and expected outputs by running it."""

import base64
import io
import json
import os
import re
import subprocess
from html import escape
from pathlib import Path

from autograder import files
from autograder.course import Course
from autograder.errors import UserError

NOTE = "boostlab"  # the key of our cell metadata


def text(cell: dict) -> str:
    return "".join(cell["source"])


def to_json(notebook: dict) -> str:
    """As Jupyter writes it."""
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def fill_answers(course: Course, notebook: dict) -> None:
    """Each cell keeps a hash of what was put in it, which tells whether it was edited since."""
    edited = []
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        if name in course.functions and cell["metadata"]["nbgrader"].get("solution"):
            now, wanted = text(cell).replace("\r\n", "\n").strip(), course.solution(name)
            filled = cell["metadata"].get(NOTE, {}).get("filled")
            if now not in ("", wanted) and files.digest(now) != filled:
                edited.append(name)
            cell["source"] = wanted.splitlines(keepends=True)
            cell["metadata"][NOTE] = {"filled": files.digest(wanted)}
    if edited:
        raise UserError(
            f"The answer cell of {', '.join(edited)} was edited in {course.notebook}, and is not "
            "overwritten. Make the same edit in solutions/, or empty the cell to have it filled."
        )


def fill_expected(notebook: dict, folder: Path) -> None:
    """Run the notebook in `folder` if any code has changed. It must run from top to bottom."""
    code = [text(cell) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    helpers = [path for path in sorted(folder.rglob("*")) if path.name in ("data.py", "draw.py") or path.suffix == ".csv"]
    stamp = files.digest(code, [path.read_bytes().replace(b"\r", b"") for path in helpers])
    blocks = [cell for cell in notebook["cells"] if "expected" in cell["metadata"].get(NOTE, {})]
    if notebook["metadata"].get(NOTE) == stamp and all(map(text, blocks)):
        return
    outputs: list = []
    for cell, ran in zip(notebook["cells"], _run(notebook, folder)):
        if not cell["metadata"].get("nbgrader", {}).get("grade"):  # hidden tests may print
            outputs = ran.get("outputs", outputs)
        if "expected" in cell["metadata"].get(NOTE, {}):
            cell["source"] = _block(outputs).splitlines(keepends=True)
    notebook["metadata"][NOTE] = stamp


def _run(notebook: dict, folder: Path) -> list:
    import nbformat
    from jupyter_client.kernelspec import KernelSpecManager
    from jupyter_client.manager import AsyncKernelManager
    from nbclient import NotebookClient

    copy = nbformat.reads(to_json(notebook), 4)
    # This Python's own kernel, whatever else is installed under that name.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    environment = {k: v for k, v in os.environ.items() if k != "MPLBACKEND"}
    client = NotebookClient(copy, kernel, timeout=120, allow_errors=True)
    try:
        client.execute(cwd=str(folder), env=environment, cleanup_kc=True, stderr=subprocess.DEVNULL)
    except TimeoutError as error:
        raise UserError(f"With the solutions, the notebook does not finish. {error}") from None
    for number, cell in enumerate(copy.cells, 1):
        for raised in [out for out in cell.get("outputs", []) if out.output_type == "error"]:
            name = cell.metadata.get("nbgrader", {}).get("grade_id", "unnamed")
            raise UserError(
                f"With the solutions, cell {number} ({name}) of the notebook fails: "
                f"{raised.ename}: {raised.evalue}\nPut it right, or delete it if its exercise is gone."
            )
    return copy.cells


def _block(outputs: list) -> str:
    parts = []
    for output in outputs:
        if output.get("name") == "stdout":
            # A blank line would end the HTML block, and $ would start mathematics.
            printed = escape(output["text"].strip("\n")).replace("$", "&#36;")
            parts.append("<pre>" + re.sub(r"\n(?=\s*\n)", "&#10;", printed) + "</pre>")
        elif picture := output.get("data", {}).get("image/png"):
            source = f"data:image/png;base64,{_smaller(picture)}"
            parts.append(f'<img alt="The figure that the solutions give" src="{source}">')
    return "\n".join(["<details><summary>Expected output</summary>", *parts, "</details>"])


def _smaller(png: str) -> str:
    from PIL import Image

    image, out = Image.open(io.BytesIO(base64.b64decode(png))), io.BytesIO()
    image.convert("RGB").quantize(96, Image.Quantize.FASTOCTREE).save(out, "png", optimize=True)
    return base64.b64encode(out.getvalue()).decode()
