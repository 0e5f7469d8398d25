"""Which files belong to which student, and which of them is graded."""

import io
import json
import os
import pickle
import stat
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.intake import choose, find, ids, limits
from autograder.result import Identity
from boostlab.cells import Unreadable


def notebook(answers=3):
    cells = [{"cell_type": "code", "source": f"def f{i}(): pass"} for i in range(answers)]
    return json.dumps({"cells": cells}).encode()


NB = notebook()
RELEASE = {
    "boostlab/__init__.py": b"def a(): pass\n" * 9,
    ".github/workflows/check.yml": b"",
    "requirements.txt": b"",
    "README.md": b"",
}


def answered(cells):
    return sum(cell.source.count("def ") for cell in cells)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write(root, files):
    for name, data in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            (root / name).mkdir()
        else:
            (root / name).write_bytes(data)
    return root


def under(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def notebooks(*names):
    return dict.fromkeys(names, NB)


def outcomes(*paths, skip=None):
    """Each student's chosen file, or the reason that there is none."""
    found = {}
    for submission in find(paths, skip).submissions:
        try:
            work = pickle.loads(pickle.dumps(submission.load()))
            found[submission.student] = choose(work, answered)
        except Unreadable as error:
            found[submission.student] = str(error)
    return found


@pytest.fixture(params=["folder", "zip", "wrapped zip", "zip in a folder", "zip in a zip"])
def packed(request, tmp_path):
    """Packs a class in each way that it may arrive."""

    def pack(files):
        files = {
            "folder": under("x", files),
            "zip": {"x.zip": zipped(files)},
            "wrapped zip": {"x.zip": zipped(under("autumn", files) | {"__MACOSX/._a": b""})},
            "zip in a folder": {"x/submissions.zip": zipped(files)},
            "zip in a zip": {"x.zip": zipped({"y.zip": zipped(files)})},
        }[request.param]
        return next(write(tmp_path, files).iterdir())

    return pack


CLASSES = {
    "loose": notebooks("ann.ipynb", "bo.IPYNB"),
    "scripts": {"ann.py": b"x = 1", "bo.py": b"x = 2"},
    "folders": notebooks("ann/hw1 (2).ipynb", "bo/deep/er/adaboost.ipynb"),
    "checkouts": notebooks("ann/adaboost.ipynb", "ann/.git/x", "bo/adaboost.ipynb", "bo/.git/x"),
    "mixed": notebooks("ann.ipynb.txt", "bo/trees.ipynb", "bo/stumps.ipynb"),
    "zips": {"ann.zip": zipped(notebooks("a.ipynb", "b.ipynb")), "bo.zip": zipped({"c.ipynb": NB})},
    "helpers": notebooks("ann.ipynb", "bo/x.ipynb", *(f"bo/lib/m{i}.py" for i in range(12))),
    "under git": notebooks(".git/HEAD", "ann.ipynb", "bo.ipynb"),
    "beside the package": notebooks("ann.ipynb", "bo.ipynb") | RELEASE,
    "sections": notebooks("section 1/ann.ipynb", "section 1/bo.ipynb"),
    "by assignment": notebooks("hw1/ann.ipynb", "hw1/bo.ipynb"),
    "course": notebooks(
        "source/adaboost/adaboost.ipynb",
        "submitted/ann/adaboost/adaboost.ipynb",
        "submitted/bo/adaboost/adaboost.ipynb",
        "autograded/ann/adaboost/adaboost.ipynb",
    ),
}


@pytest.mark.parametrize("kind", CLASSES)
def test_a_class(packed, kind):
    found = outcomes(packed(CLASSES[kind]))
    assert list(found) == ["ann", "bo"]
    assert all(chosen.cells for chosen in found.values())


@pytest.mark.parametrize("form", ["folder", "zip", "folder in a class", "zip in a class"])
@pytest.mark.parametrize(
    "extra",
    [
        {},
        RELEASE,
        notebooks(".git/HEAD", ".ipynb_checkpoints/a.ipynb", "__MACOSX/._a.ipynb", ".DS_Store"),
        notebooks("tools/pyvenv.cfg", "tools/share/a.ipynb"),
    ],
)
@pytest.mark.parametrize("inside", ["", "adaboost/"])
def test_one_clean_student(tmp_path, form, extra, inside):
    files = {inside + name: data for name, data in ({"adaboost.ipynb": NB} | extra).items()}
    write(tmp_path, {"ann.zip": zipped(files)} if "zip" in form else under("ann", files))
    found = outcomes(tmp_path if "class" in form else next(tmp_path.iterdir()))
    assert list(found) == ["ann"]
    assert (found["ann"].data, found["ann"].repairs) == (NB, [])


def test_the_file_that_answers_most_is_graded_and_the_rest_are_named(tmp_path):
    files = {"adaboost.ipynb": notebook(0), "try.ipynb": NB, "cut.ipynb": b"{", "essay.pdf": b""}
    files |= {"plot.py": b"x = 1", "old.zip": zipped({"a.ipynb": notebook(1)})}
    chosen = outcomes(write(tmp_path / "ann", files | RELEASE))["ann"]
    assert chosen.name == "try.ipynb"
    assert all(name in " ".join(chosen.repairs) for name in files)


def test_answers_are_not_counted_without_a_choice(tmp_path):
    (submission,) = find([write(tmp_path, notebooks("ann.ipynb", "ann.pdf"))]).submissions
    assert choose(submission.load(), None).name == "ann.ipynb"


def test_nbgrader_tree(tmp_path):
    files = notebooks("ann/adaboost/a.ipynb", "ann/ps1/a.ipynb", "bo/ps1/a.ipynb")
    files["ann/adaboost/timestamp.txt"] = b"2026-10-05 14:03:22.000000 UTC"
    tree = write(tmp_path / "submitted", files)
    assert [name for name, _ in find([tree]).ignored] == [
        "submitted/ann/ps1/a.ipynb",
        "submitted/bo/ps1/a.ipynb",
    ]
    assert "no notebook" in outcomes(tree)["bo"]
    for path in tmp_path, tree, tree / "ann", tree / "ann/adaboost":
        chosen = outcomes(path)["ann"]
        assert chosen.identity == Identity("", "nbgrader", "ann", time="2026-10-05T14:03:22+00:00")
        assert chosen.repairs == []


def test_canvas(packed):
    files = notebooks(
        "okaformira_LATE_4821_990317_2026_001_hw.ipynb",
        "okaformira_77_990318_hw.ipynb",
        "team_7_4823_990319_hw.ipynb",
        "LATE_anon_x7Kp2_990320_hw.ipynb",
        "bo_4825_text.html",
        "李明_4826_990001_hw.ipynb",
    )
    files["李明_4826_990555_hw-1.ipynb"] = notebook(1)
    files["cy_4827_990322_all.zip"] = zipped(notebooks("x_111_222_a.ipynb", "y_333_444_b.ipynb"))
    found = outcomes(packed(files))
    assert list(found) == [
        *("anon_x7Kp2", "bo_4825", "cy_4827", "okaformira_4821", "okaformira_77"),
        *("team_7_4823", "李明_4826"),
    ]
    assert found["okaformira_4821"].identity == Identity(
        "okaformira", "canvas", "4821", True, entry="okaformira_LATE_4821_990317"
    )
    assert found["anon_x7Kp2"].identity.late
    assert found["李明_4826"].data == notebook(1)
    assert found["bo_4825"] == "no notebook was handed in, only bo_4825_text.html"


def test_a_download_with_one_student(packed):
    assert list(outcomes(packed(notebooks("ann_4821_9001_hw.ipynb")))) == ["ann_4821"]


def test_a_class_zip_with_one_notebook(tmp_path):
    write(tmp_path, {"class.zip": zipped(notebooks("ann/hw1.ipynb", "bo/essay.pdf"))})
    assert list(outcomes(tmp_path / "class.zip")) == ["ann", "bo"]
    write(tmp_path, {"section.zip": zipped(notebooks("ann/hw1.ipynb"))})
    assert list(outcomes(tmp_path / "section.zip")) == ["ann"]


@pytest.mark.parametrize("stem", ["ann_2026_10_05_hw", "ann_20261005_1403_hw", "hw1 (2)", "=1+1"])
def test_a_loose_file_keeps_its_stem(tmp_path, stem):
    assert list(outcomes(write(tmp_path, {f"{stem}.ipynb": NB}))) == [stem]


def test_moodle(packed):
    files = notebooks(
        "Mira Okafor_1_assignsubmission_file/hw.ipynb",
        "Mira Okafor_1_assignsubmission_onlinetext/onlinetext.html",
        "Mira Okafor_2_assignsubmission_file_/sub/hw.ipynb",
        "Bo_3_assignsubmission_file_hw_1.ipynb",
        "Default group_assignsubmission_file/hw.ipynb",
        "Cy_4_assignsubmission_file/essay.pdf",
    )
    found = outcomes(packed(files))
    assert list(found) == ["Bo_3", "Cy_4", "Default group", "Mira Okafor_1", "Mira Okafor_2"]
    assert found["Mira Okafor_2"].identity == Identity(
        "Mira Okafor", "moodle", "2", entry="Mira Okafor_2_assignsubmission_file_"
    )
    assert "onlinetext.html" in found["Mira Okafor_1"].repairs[0]
    assert "essay.pdf" in found["Cy_4"]


def test_blackboard_and_brightspace_grade_the_latest_attempt(packed):
    files = {
        "HW_1_m_ok_attempt_2026-10-05-14-03-22_a.ipynb": NB,
        "HW_1_m_ok_attempt_2026-10-06-09-00-00_b.ipynb": notebook(1),
        "HW_1_m_ok_attempt_2026-10-06-09-00-00.txt": b"Name: Mira Ok (m_ok)\r\nAssignment: HW_1",
        "HW_1_bo_attempt_2026-10-06-09-00-00.txt": b"",
        "30417-9120 - Cy Li - Oct 5, 2026 1203 PM/a.ipynb": NB,
        "30417-9120 - Cy Li - Oct 5, 2026 203 PM - a - b.ipynb": notebook(1),
        "index.html": b"",
    }
    path = packed(files)
    found = outcomes(path)
    assert list(found) == ["Cy Li_30417", "bo", "m_ok"]
    assert found["m_ok"].data == found["Cy Li_30417"].data == notebook(1)
    assert found["m_ok"].identity.name == "Mira Ok"
    assert found["Cy Li_30417"].identity.time == "2026-10-05T14:03:00"
    assert "14-03-22_a.ipynb" in found["m_ok"].repairs[0]
    assert [name.rpartition("/")[2] for name, _ in find([path]).ignored] == ["index.html"]


def test_ids_stay_apart_and_only_collisions_change(tmp_path):
    write(tmp_path, notebooks("mon/ann.ipynb", "tue/Ann.ipynb", "tue/bo.ipynb", "tue/nul.ipynb"))
    paths = tmp_path / "mon", tmp_path / "tue", tmp_path / "tue/bo.ipynb"
    assert list(outcomes(*paths)) == ["Ann-tue", "_nul", "ann-mon", "bo"]
    write(tmp_path, notebooks("cy/hw1.ipynb", "di/hw1.ipynb"))
    assert list(outcomes(tmp_path / "cy", tmp_path / "di")) == ["cy", "di"]


def test_results_are_not_taken_for_work(tmp_path):
    write(tmp_path, notebooks("ann.ipynb", "out/students/ann/submission.ipynb"))
    assert list(outcomes(tmp_path, skip=tmp_path / "out")) == ["ann"]


def test_a_missing_path(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        find([tmp_path / "gone"])


def test_the_digest_follows_content_and_names_but_not_the_place(tmp_path):
    def digest(folder, files):
        return find([write(tmp_path / folder, under("ann", files))]).submissions[0].load().digest()

    first = digest("a", {"x.ipynb": NB})
    assert first == digest("b", {"x.ipynb": NB})
    assert first != digest("c", {"x.ipynb": notebook(2)})
    assert first != digest("d", {"x.ipynb": NB, "x.pdf": b""})


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.ipynb": NB})


BAD = {
    "is empty": {"bo.ipynb": b""},
    "a PDF": {"bo.ipynb": b"%PDF-1.4"},
    "cut short": {"bo/a.ipynb": NB[:20], "bo/helper.py": b"x = 1"},
    "no notebook": {"bo/": b""},
    "no notebook was": {"bo/.ipynb_checkpoints/a.ipynb": NB, **under("bo", RELEASE)},
    "holds no notebook": {"bo.zip": zipped({})},
    "not a zip": {"bo.zip": zipped({"a.ipynb": NB})[:40]},
    "not opened": {"bo.tar.gz": b""},
    "outside the zip": {"bo.zip": zipped({"a.ipynb": NB, "../../b.txt": b""})},
    "points outside": {"bo.zip": zipped({"a.ipynb": NB, "a\\..\\..\\b.ipynb": NB})},
    "/b.ipynb points": {"bo.zip": zipped({"/b.ipynb": NB})},
    "is a link": {"bo.zip": zipped({"a.ipynb": NB, link("b.ipynb"): b"a.ipynb"})},
    "zips within zips": {"bo.zip": nested(limits.MAX_NESTING + 1)},
    "folders within": {"bo.zip": zipped({"a/" * 2000 + "a.ipynb": NB})},
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_work_is_unreadable_and_the_batch_goes_on(tmp_path, cause):
    found = outcomes(write(tmp_path, {"ann.ipynb": NB} | BAD[cause]))
    assert cause in found["bo"]
    assert found["ann"].data == NB


def test_an_unsafe_entry_in_a_class_zip_costs_one_student(tmp_path):
    files = notebooks("ann/a.ipynb", "bo/a.ipynb", "bo/../../x", "../y.ipynb")
    path = write(tmp_path, {"x.zip": zipped(files)}) / "x.zip"
    found = outcomes(path)
    assert found["ann"].data == NB
    assert "refused" in found["bo"]
    assert find([path]).ignored == [("x.zip/../y.ipynb", "refused: it points outside the zip")]


@pytest.mark.parametrize("limit", ["MAX_FILE", "MAX_ARCHIVE", "MAX_ENTRIES", "MAX_INDEX"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    write(tmp_path, {"bo.zip": zipped(notebooks("a.ipynb", "b.txt"))})
    assert "limit" in outcomes(tmp_path)["bo"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_not_read(tmp_path):
    write(tmp_path, notebooks("secret/a.ipynb", "x/di/a.txt"))
    (tmp_path / "x/ann.ipynb").symlink_to(tmp_path / "secret/a.ipynb")
    (tmp_path / "x/bo").symlink_to(tmp_path / "secret")
    os.mkfifo(tmp_path / "x/cy.zip")
    os.mkfifo(tmp_path / "x/di/a.ipynb")
    found = outcomes(tmp_path / "x")
    assert "link" in found["ann"] and "link" in found["bo"]
    assert "pipe" in found["cy"] and "pipe" in found["di"]
    assert outcomes(tmp_path / "x/ann.ipynb")["ann"].data == NB  # the user named this link


PIECES = st.sampled_from(
    [
        *("/", "/", "\\", "..", ".", ".ipynb", ".py", ".zip", "ann", "Ann", "adaboost", "con"),
        *("submitted/", "timestamp.txt", "_123_456_", "_1_assignsubmission_file", "boostlab/"),
        *("a_b_attempt_2026-13-05-14-03-22", ".txt", "1-2 - a - Oct 0, 2026 9999 PM"),
    ]
)
NAMES = st.lists(PIECES | st.text(max_size=3), min_size=1, max_size=6).map("".join)
CONTENT = st.sampled_from([NB, nested(2)]) | st.binary(max_size=20)
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@quick
@given(
    st.dictionaries(NAMES.map(zipfile.ZipInfo), CONTENT, max_size=5),
    st.lists(st.tuples(st.integers(0), st.integers(0, 255)), max_size=3),
)
def test_no_names_or_bytes_crash_it(tmp_path_factory, files, damage):
    data = bytearray(zipped(files))
    for position, byte in damage:
        data[position % len(data)] = byte
    path = write(tmp_path_factory.mktemp("any"), {"x.zip": data}) / "x.zip"
    assert outcomes(path) or find([path]).ignored


@quick
@given(st.lists(st.tuples(NAMES, NAMES), max_size=5))
def test_ids_are_safe_and_distinct(wanted):
    students = ids.assign(wanted * 2)
    assert len({student.casefold() for student in students}) == len(students)
    for student in students:
        assert student == student.strip(". ") and 0 < len(student.encode()) < 255
        assert not set(student) & set('<>:"/\\|?*\0\n')
