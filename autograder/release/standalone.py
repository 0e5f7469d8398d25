"""Pack a release's files into its notebooks, so that each works alone, as Colab needs."""

import base64
import bz2
import json
from pathlib import Path

from autograder import files
from autograder.release import notebook

MAX_PACKED = 2_000_000  # characters; with more data than that, students need the zip

# `boostlab.cells` knows the line that sets PACKED_FILES, and reads past it.
CELL = """\
# @title Run this first: it unpacks the lab's files if they are missing
def _unpack():
    PACKED_FILES = "{packed}"

    import base64, bz2, importlib, io, tempfile, zipfile
    from pathlib import Path

    version, stamp = "{version}", Path("boostlab", "unpacked.txt")
    if Path("boostlab", "__init__.py").exists():
        # A folder without a stamp came from the zip, which may be newer than this notebook.
        if not stamp.exists() or stamp.read_text() == version:
            return
    archive = zipfile.ZipFile(io.BytesIO(bz2.decompress(base64.b64decode(PACKED_FILES))))
    names = sorted({{name.partition("/")[0] for name in archive.namelist()}})
    in_the_way = [name for name in names if Path(name).exists()]
    if in_the_way:
        aside = Path(tempfile.mkdtemp(prefix="replaced-", dir="."))
        for name in in_the_way:
            Path(name).rename(aside / name)
        print("Moved to", aside.name, "to make room:", ", ".join(in_the_way))
    stamp.parent.mkdir()
    stamp.write_text("unfinished")
    archive.extractall()
    stamp.write_text(version)
    importlib.invalidate_caches()


_unpack()"""


def pack_into_notebooks(release: Path) -> None:
    packed = _packed(release)
    if len(packed) > MAX_PACKED:
        return
    cell = {
        "cell_type": "code",
        "execution_count": None,
        "id": "boostlab-files",
        # The first folds the cell in Colab, and the last in JupyterLab.
        "metadata": {"cellView": "form", "editable": False, "jupyter": {"source_hidden": True}},
        "outputs": [],
        "source": CELL.format(packed=packed, version=files.digest(packed)).splitlines(True),
    }
    for path in release.glob("*.ipynb"):
        content = json.loads(path.read_bytes())
        kinds = [each["cell_type"] for each in content["cells"]]
        if "code" in kinds:
            has_ids = content["nbformat_minor"] >= 5
            fitting = {key: value for key, value in cell.items() if key != "id" or has_ids}
            content["cells"].insert(kinds.index("code"), fitting)
            files.write(path, notebook.to_json(content))


def _packed(release: Path) -> str:
    """By bzip2, as the libraries behind zip's own method differ between systems."""
    beside = {
        name: data
        for name, data in files.contents(release).items()
        if not name.startswith(".") and not name.endswith(".ipynb")
    }
    return base64.b64encode(bz2.compress(files.zipped(beside, compress=False))).decode()
