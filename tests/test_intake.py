"""Which files belong to which student, and which of them are graded."""

import io
import json
import os
import pickle
import stat
import zipfile
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.intake import (
    Ambiguous,
    Handout,
    Identity,
    Scan,
    choose,
    divide,
    downloads,
    id_key,
    limits,
    one_student,
    student_id,
    with_original_names,
)
from boostlab.cells import Unreadable

NAMES_1 = ("mean_error", "best_split", "fit", "x")
NAMES_2 = (*NAMES_1, "grow_tree", "prune_tree")
RELEASED = frozenset({"lab/plots.py", "data/iris.csv", "requirements.txt"})
LAB1 = Handout("lab1", "lab1", frozenset(NAMES_1), frozenset({"split"}), RELEASED)
LAB2 = Handout("lab2", "lab2", frozenset(NAMES_2), frozenset({"split", "tree"}))
TWIN = Handout("resit", "resit", LAB1.names, LAB1.cell_ids)
COURSE = [LAB1, LAB2]
HELD = "held"


def script(names=NAMES_1, body="return 1"):
    return "".join(f"def {name}():\n    {body}\n" for name in names)


def notebook(source, grade_id=None):
    metadata = {"nbgrader": {"grade_id": grade_id}} if grade_id else {}
    cell = {"cell_type": "code", "source": source, "metadata": metadata}
    return json.dumps({"cells": [cell]}).encode()


def work(number):
    return notebook(script(body=f"return {number}"))


NB = work(0)
BLANK = notebook(script(body="raise NotImplementedError()"), "split")
OTHER = notebook("x = 1\n" + script(["fit", "perceptron"]))
UNRELATED = notebook("print(1)")
WEEK2 = notebook(script(NAMES_2), "tree")
PY = script().encode()
RELEASE = {
    "boostlab/__init__.py": PY,
    "lab/plots.py": b"",
    "data/iris.csv": b"1,2",
    ".github/workflows/check.yml": b"",
    "requirements.txt": b"",
}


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
    return {name: work(number) for number, name in enumerate(names)}


def find(paths, assignment, handouts, layout=None, skip=None):
    return Scan(paths, handouts, skip).students(assignment, layout)


def attempts(*paths, layout=None, skip=None):
    submissions = find(paths, "lab1", COURSE, layout, skip).submissions
    return {s.student: pickle.loads(pickle.dumps(s.load())) for s in submissions}


def outcome(own, take_best=False):
    """The names of the graded files, or why there are none."""
    orders = {attempt.order for attempt in own} - {""}
    if len(own) > 1 and len(orders) < len(own):
        return HELD
    try:
        choice = choose(own[-1], "lab1", COURSE, take_best)
    except Ambiguous:
        return HELD
    except Unreadable as error:
        return str(error)
    return [copy.name for copy in choice.copies["lab1"]]


def outcomes(*paths, layout=None, skip=None):
    found = attempts(*paths, layout=layout, skip=skip)
    return {student: outcome(own, layout == "folders") for student, own in found.items()}


def graded(*paths, layout=None):
    """The students, all of whom must have something to grade."""
    found = outcomes(*paths, layout=layout)
    assert all(isinstance(copies, list) for copies in found.values()), found
    return list(found)


def ignored(path):
    return [name.rpartition("/")[2] for name, _ in find([path], "lab1", COURSE).ignored]


def chosen(tmp_path, files, handouts=COURSE, assignment="lab1"):
    attempt = one_student(write(tmp_path, files), assignment, handouts)
    return choose(attempt, assignment, handouts)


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
    "identical": {"ann.ipynb": NB, "bo.ipynb": NB},
    "one blank": {"ann.ipynb": NB, "bo.ipynb": BLANK},
    "scripts": {"ann.py": PY, "bo.py": script(["best_split"]).encode()},
    "exports": notebooks("ann.ipynb", "bo.ipynb") | {"ann.py": PY, "ann.pdf": b"%PDF"},
    "json": notebooks("ann.json", "bo/lab1.json") | {"settings.json": b"{}"},
    "folders": notebooks("ann/hw1 (2).ipynb", "bo/deep/er/lab1.ipynb"),
    "checkouts": notebooks("ann/lab1.ipynb", "ann/.git/x", "bo/lab1.ipynb", "bo/.git/x"),
    "mixed": notebooks("ann.ipynb.txt", "bo/trees.ipynb"),
    "zips": {"ann.zip": zipped({"a.ipynb": NB}), "bo.zip": zipped({"c.ipynb": NB})},
    "other work": notebooks("ann.ipynb", "bo/ML class/lab1.ipynb")
    | under("bo/ML class", {"svm.ipynb": OTHER, "mlp.ipynb": UNRELATED, "lab2.ipynb": WEEK2}),
    "strays": notebooks("ann.ipynb", "bo.ipynb") | {"talk.ipynb": UNRELATED, "cy.ipynb": WEEK2},
    "under git": notebooks(".git/HEAD", "ann.ipynb", "bo.ipynb"),
    "beside the release": notebooks("ann.ipynb", "bo.ipynb") | RELEASE,
    "wrappers": notebooks("term/section 1/ann.ipynb", "term/section 1/bo.ipynb"),
    "beside the handout": notebooks("in/ann.ipynb", "in/bo.ipynb") | {"lab1.ipynb": BLANK},
    "by assignment": notebooks("lab1/ann.ipynb", "lab1/bo.ipynb") | {"lab2/ann.ipynb": WEEK2},
    "course": notebooks(
        "source/lab1/lab1.ipynb",
        "submitted/ann/lab1/lab1.ipynb",
        "submitted/bo/lab1/lab1.ipynb",
        "autograded/ann/lab1/lab1.ipynb",
    ),
}


@pytest.mark.parametrize("kind", CLASSES)
def test_a_class(packed, kind):
    assert graded(packed(CLASSES[kind])) == ["ann", "bo"]


@pytest.mark.parametrize("form", ["folder", "zip", "folder in a class", "zip in a class"])
@pytest.mark.parametrize(
    "extra",
    [
        {},
        RELEASE,
        notebooks(".git/HEAD", ".ipynb_checkpoints/a.ipynb", "__MACOSX/._a.ipynb", ".DS_Store"),
        notebooks("tools/pyvenv.cfg", "tools/share/a.ipynb"),
        {"helpers.py": b"def fit(): pass\nx = 1", "svm.ipynb": OTHER, "figures/a.png": b""},
        {"lab1.py": PY, "lab1-Copy1.ipynb": work(1), "Copy of lab1.ipynb": work(2)},
        {"handout.ipynb": BLANK} | RELEASE,
    ],
)
@pytest.mark.parametrize("inside", ["", "lab1/"])
def test_one_student(tmp_path, form, extra, inside):
    files = {inside + name: data for name, data in ({"lab1.ipynb": NB} | extra).items()}
    write(tmp_path, {"ann.zip": zipped(files)} if "zip" in form else under("ann", files))
    found = outcomes(tmp_path if "class" in form else next(tmp_path.iterdir()))
    assert list(found) == ["ann"]
    assert found["ann"][0] == f"{inside}lab1.ipynb"


@pytest.mark.parametrize(
    "stem", ["ann", "ann_2026_10_05_hw", "ann_20261005_1403_hw", "hw1 (2)", "=1+1"]
)
def test_a_loose_file_keeps_its_stem_even_alone(tmp_path, stem):
    assert graded(write(tmp_path, {f"{stem}.ipynb": NB})) == [stem]


def test_numbered_files_are_students(packed):
    stems = [f"lab1_{number:02}" for number in range(12)]
    assert graded(packed(notebooks(*(f"{stem}.ipynb" for stem in stems)))) == stems


def test_files_that_a_browser_numbered_are_students_directly_under_the_path(tmp_path):
    write(tmp_path, notebooks("lab1.ipynb", "lab1 (1).ipynb"))
    assert graded(tmp_path) == ["lab1", "lab1 (1)"]


def test_files_that_a_browser_numbered_are_copies_in_a_students_folder(tmp_path):
    write(tmp_path, notebooks("ann/lab1.ipynb", "ann/lab1 (1).ipynb"))
    assert outcomes(tmp_path) == {"ann": ["lab1.ipynb", "lab1 (1).ipynb"]}


def test_a_numbered_blank_beside_other_work_is_a_student(packed):
    assert graded(packed({"in/bo.ipynb": NB, "in/lab1 (1).ipynb": BLANK})) == ["bo", "lab1 (1)"]


def test_the_files_layout_does_not_merge_uploads_of_one_name(tmp_path):
    upload = zipped(notebooks("lab1.ipynb", "draft.ipynb"))
    write(tmp_path, {"ann_11_9001_hw.zip": upload, "bo_12_9002_hw.zip": upload})
    assert graded(tmp_path, layout="files") == ["ann_11", "bo_12", "draft"]


def test_more_copies_than_are_graded_are_held(tmp_path):
    write(tmp_path, notebooks(*(f"in/lab1 ({n}).ipynb" for n in range(limits.MAX_COPIES + 1))))
    assert outcomes(tmp_path) == {"in": HELD}


SECTIONS = [
    notebooks("mon/ann.ipynb", "mon/bo.ipynb", "tue/cy.ipynb", "tue/di.ipynb"),
    notebooks(*(f"{who}/lab1.ipynb" for who in ["mon/ann", "mon/bo", "tue/cy", "tue/di"])),
    notebooks(*(f"{who}/hw.ipynb" for who in ["mon/ann", "mon/bo", "tue/cy", "tue/di"])),
    dict.fromkeys(["mon/ann.ipynb", "mon/bo.ipynb", "tue/cy/lab1.ipynb", "tue/di/lab1.ipynb"], NB),
]


@pytest.mark.parametrize("files", SECTIONS)
def test_sections_are_held(packed, files):
    assert outcomes(packed(files)) == {"mon": HELD, "tue": HELD}


@pytest.mark.parametrize("files", SECTIONS)
def test_the_files_layout_settles_sections(packed, files):
    assert graded(packed(files), layout="files") == ["ann", "bo", "cy", "di"]


def test_the_files_layout_drops_nobody(tmp_path):
    files = notebooks("mon/ann.ipynb") | {"mon/bo.ipynb": b"{", "cy/essay.pdf": b""}
    assert list(outcomes(write(tmp_path, files), layout="files")) == ["ann", "bo", "cy"]


def test_a_part_knows_the_student_it_was_split_out_of(tmp_path):
    write(tmp_path, notebooks("mon/ann.ipynb", "mon/lab1.ipynb", "cy/lab1.ipynb", "di.ipynb"))
    found = find([tmp_path], "lab1", COURSE, "files").submissions
    origins = {each.student: each.part_of for each in found}
    assert origins == {"ann": "mon", "mon": "mon", "cy": "", "di": ""}


@pytest.mark.parametrize(
    "files",
    [
        *SECTIONS,
        notebooks("mon/ann.ipynb", "mon/lab1.ipynb", "mon/lab1 (1).ipynb") | {"mon/w.txt": b"1"},
        notebooks("mon/ann.ipynb") | {"mon/bo.ipynb": b"{", "mon/cy.rar": b"", "mon/di.zip": b"x"},
        {"mon/ann.zip": zipped({"lab1.ipynb": NB}), "mon/bo.zip": zipped({})},
        {"al_12_9001_all.zip": zipped(notebooks("lab1.ipynb", "bo.ipynb"))},
    ],
)
def test_dividing_a_loaded_attempt_gives_what_the_files_layout_gives(tmp_path, files):
    write(tmp_path, files | {"zed/lab1.ipynb": NB})
    divided = {}
    for student, (attempt,) in attempts(tmp_path).items():
        divided |= divide(student, attempt, "lab1", COURSE)
    split = {student: own[0] for student, own in attempts(tmp_path, layout="files").items()}
    assert divided == split


def test_dividing_keeps_both_of_two_namesakes(tmp_path):
    write(tmp_path, notebooks("a/ann.ipynb", "a/bo.ipynb", "b/ann.ipynb", "b/cy.ipynb"))
    divided = divide("mon", one_student(tmp_path, "lab1", COURSE), "lab1", COURSE)
    assert list(divided["ann"].files) == ["a/ann.ipynb", "b/ann.ipynb"]


def test_an_attempt_that_does_not_name_all_its_files_is_not_divided(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CANDIDATES", 1)
    monkeypatch.setattr(limits, "MAX_NAMED", 1)
    write(tmp_path, notebooks("ann.ipynb", "bo.ipynb", "cy.ipynb"))
    with pytest.raises(UserError, match="original files"):
        divide("mon", one_student(tmp_path, "lab1", COURSE), "lab1", COURSE)


def test_the_folders_layout_grades_every_file_of_a_student(packed):
    path = packed(notebooks("ann/draft.ipynb", "ann/final.ipynb", "bo/a.ipynb"))
    assert outcomes(path, layout="folders")["ann"] == ["draft.ipynb", "final.ipynb"]


def test_the_folders_layout_takes_a_lone_folder_for_a_student(tmp_path):
    write(tmp_path, notebooks("ann/draft.ipynb", "ann/final.ipynb"))
    assert graded(tmp_path, layout="folders") == ["ann"]


def test_a_hold_names_the_files(tmp_path):
    with pytest.raises(Ambiguous, match="draft.ipynb, final.ipynb"):
        chosen(tmp_path, notebooks("draft.ipynb", "final.ipynb"))


@pytest.mark.parametrize(
    "beside",
    [
        {"lab1.ipynb": BLANK},
        {"svm.ipynb": OTHER},
        {"lab2.ipynb": WEEK2},
        {"tools.py": PY},
        {"helpers.py": b"x = 1\ndef fit(): pass"},
    ],
)
def test_what_lies_beside_the_work_causes_no_hold(tmp_path, beside):
    choice = chosen(tmp_path, {"mine.ipynb": notebook("import tools\n" + script())} | beside)
    assert [copy.name for copy in choice.copies["lab1"]] == ["mine.ipynb"]


def test_a_raise_left_below_the_answer_is_not_a_blank(tmp_path):
    mine = notebook(script(body="return 1\n    raise NotImplementedError()"))
    choice = chosen(tmp_path, {"mine.ipynb": mine, "lab1.ipynb": BLANK})
    assert choice.copies["lab1"][0].name == "mine.ipynb"


def test_a_tidy_student_has_no_repairs(tmp_path):
    assert chosen(tmp_path, {"lab1.ipynb": NB} | RELEASE).repairs == []


def test_files_that_are_not_graded_are_named(tmp_path):
    files = {"lab1.ipynb": BLANK, "try.ipynb": NB, "cut.ipynb": b"{", "essay.pdf": b""}
    repairs = " ".join(chosen(tmp_path, files).repairs)
    assert [name for name in files if name not in repairs] == []


def test_identical_copies_are_graded_once(tmp_path):
    files = dict.fromkeys(["lab1.ipynb", "final.ipynb", "backup/lab1.ipynb"], NB)
    assert len(chosen(tmp_path, files).copies["lab1"]) == 1


def test_a_damaged_copy_is_not_a_lost_notebook(tmp_path):
    choice = chosen(tmp_path, {"lab1.ipynb": NB, "lab1 (1).ipynb": b"{", "b.ipynb": b""})
    assert choice.damaged == ["b.ipynb is empty"]


def test_a_blank_does_not_turn_damage_into_a_zero(tmp_path):
    with pytest.raises(Unreadable, match="cut short"):
        chosen(tmp_path, {"lab1.ipynb": BLANK, "mine.ipynb": NB[:30]})


def test_another_assignments_work_is_named_as_such(tmp_path):
    with pytest.raises(Unreadable, match="work for lab2"):
        chosen(tmp_path, {"lab1.ipynb": WEEK2})


def test_names_break_a_tie_between_one_students_files(tmp_path):
    choice = chosen(tmp_path, notebooks("lab1/a.ipynb", "resit/a.ipynb"), [LAB1, TWIN])
    assert [copy.name for copy in choice.copies["lab1"]] == ["lab1/a.ipynb"]


def test_a_tie_counts_for_the_assignment_that_is_asked(tmp_path):
    assert chosen(tmp_path, notebooks("resit.ipynb"), [LAB1, TWIN]).copies


@pytest.mark.parametrize("name", ["own.csv.gz", "data/all.tar.gz"])
def test_compressed_data_is_kept_and_is_not_taken_for_lost_work(tmp_path, name):
    handouts = [replace(LAB1, files=frozenset({"data/all.tar.gz"}))]
    attempt = one_student(write(tmp_path, {"lab1.ipynb": BLANK, name: b"x"}), "lab1", handouts)
    assert name in attempt.files
    assert list(choose(attempt, "lab1", handouts).copies) == ["lab1"]


@pytest.mark.parametrize("name", ["hw.tar.gz", "hw.ipynb.gz", "hw.ipynb.txt.gz", "hw.gz"])
def test_compressed_work_is_not_taken_for_data(tmp_path, name):
    with pytest.raises(Unreadable, match="kind of archive"):
        chosen(tmp_path, {"lab1.ipynb": BLANK, name: b"x"})


@pytest.mark.parametrize("others", [[], [replace(TWIN, notebook="lab1")]], ids=["alone", "resit"])
def test_a_notebook_under_its_own_name_counts_though_its_twin_is_more_like_it(tmp_path, others):
    edited, twin = replace(LAB1, cell_ids=frozenset({"renamed"})), replace(LAB1, notebook="part2")
    files = {"lab1.ipynb": notebook(script(), "split"), "part2.ipynb": WEEK2}
    copies = chosen(tmp_path, files, [edited, twin, *others]).copies
    assert [copy.name for copy in copies["lab1"]] == ["lab1.ipynb"]


def test_an_assignment_of_two_notebooks(tmp_path):
    second = Handout("lab1", "part2", frozenset({"grow_tree"}), frozenset({"tree"}))
    files = {"lab1.ipynb": NB, "part2.ipynb": notebook(script(["grow_tree"]))}
    (ann,) = find([write(tmp_path / "ann", files)], "lab1", [LAB1, second]).submissions
    assert list(choose(ann.load()[0], "lab1", [LAB1, second]).copies) == ["lab1", "part2"]


@pytest.mark.parametrize(
    ("files", "fits"),
    [
        ({"ann.ipynb": WEEK2, "bo.ipynb": WEEK2, "svm.ipynb": OTHER}, ["lab2"]),
        ({"ann.ipynb": NB}, ["lab1", "resit"]),
        ({"ann/resit.ipynb": NB}, ["resit"]),
        ({"ann/lab1.ipynb": NB, "bo.zip": zipped({"a.ipynb": WEEK2})}, ["lab1", "lab2"]),
        ({"ann.ipynb": UNRELATED}, []),
    ],
)
def test_fitting(packed, files, fits):
    assert Scan([packed(files)], [*COURSE, TWIN]).assignments() == fits


def test_helpers_and_data_are_kept_without_the_releases_packages(tmp_path):
    files = {"lab1.ipynb": NB, "helpers.py": b"", "more.zip": zipped({"a.csv": b""})} | RELEASE
    attempt = one_student(write(tmp_path, files), "lab1", COURSE)
    kept = {"lab1.ipynb", "helpers.py", "more/a.csv", "data/iris.csv", "requirements.txt"}
    assert set(attempt.files) == kept


def test_too_much_data_costs_only_the_data(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DATA", 5)
    attempt = one_student(write(tmp_path, {"a.ipynb": NB, "big.csv": b"123456"}), "lab1", COURSE)
    assert list(attempt.refused) == ["big.csv"]
    assert outcome([attempt]) == ["a.ipynb"]


@pytest.mark.parametrize("part", ["", "submitted", "submitted/ann", "submitted/ann/lab1"])
def test_nbgraders_tree(tmp_path, part):
    files = notebooks("ann/lab1/a.ipynb", "ann/ps1/a.ipynb", "bo/lab2/a.ipynb")
    files["ann/lab1/timestamp.txt"] = b"2026-10-05 14:03:22.000000 UTC"
    write(tmp_path / "submitted", files)
    (attempt,) = attempts(tmp_path / part)["ann"]
    assert attempt.identity == Identity("", "nbgrader", "ann", time="2026-10-05T14:03:22+00:00")
    assert list(attempt.files) == ["a.ipynb"]
    assert len(ignored(tmp_path / part)) <= 1  # only bo, who has nothing for lab1, is remarked on
    alone = one_student(tmp_path / "submitted/ann/lab1", "lab1", COURSE)
    assert alone.id == attempt.id
    assert alone.order == attempt.order


def test_canvas(packed):
    files = notebooks(
        "okaformira_LATE_4821_990317_2026_001_hw.ipynb",
        "okaformira_77_990318_hw.ipynb",
        "team_7_4823_990319_hw.ipynb",
        "LATE_anon_x7Kp2_990320_hw.ipynb",
        "bo_4825_text.html",
    )
    files["cy_4827_990322_all.zip"] = zipped(notebooks("x_111_222_a.ipynb"))
    found = attempts(packed(files))
    assert list(found) == [
        *("anon_x7Kp2", "bo_4825", "cy_4827", "okaformira_4821", "okaformira_77", "team_7_4823")
    ]
    assert found["okaformira_4821"][0].identity == Identity(
        "okaformira", "canvas", "4821", True, entry="okaformira_LATE_4821_990317"
    )
    assert found["anon_x7Kp2"][0].identity.late
    assert outcome(found["bo_4825"]) == "no notebook was handed in, only text.html"


@pytest.mark.parametrize(
    ("name", "user"),
    [
        ("team_100_4321_98765_lab1.ipynb", "4321"),
        ("owls_100_4321_98765_lab1.ipynb", "4321"),
        ("ann_4321_98765_20231001_lab1.ipynb", "4321"),
        ("ann_77_98765_2026_lab1.ipynb", "77"),
    ],
)
def test_canvas_names_with_more_numbers(name, user):
    assert downloads.parse(name, False).identity.lms_id == user


@pytest.mark.parametrize(
    "stems",
    [
        ["CS_229_20231001_lab1", "CS_229_20231002_lab1", "ann"],
        ["ann", "cs_229_20231001_lab1", "cs_229_20231002_lab1"],
        ["ann_101_2026_lab1", "bo_102_2026_lab1"],
        ["ann_2026_1001_lab1", "bo_2026_1002_lab1"],
    ],
)
def test_names_that_only_look_like_canvass(packed, stems):
    assert graded(packed(notebooks(*(f"{stem}.ipynb" for stem in stems)))) == stems


def test_a_canvas_student_with_different_files_is_held_until_a_layout_is_given(tmp_path):
    write(tmp_path, notebooks("cs_229_1001_ann.ipynb", "cs_229_1002_bo.ipynb"))
    assert outcomes(tmp_path) == {"cs_229": HELD}
    assert len(graded(tmp_path, layout="files")) == 2


def test_canvas_uploads_of_one_name_are_attempts(packed):
    files = notebooks("李明_4826_990001_hw.ipynb", "李明_4826_990555_hw-1.ipynb")
    files |= {"李明_4826_990002_tools.py": b"", "李明_4826_990556_tools-1.py": b"a"}
    first, second = attempts(packed(files))["李明_4826"]
    assert first.files == {"hw.ipynb": work(0), "tools.py": b""}
    assert second.files == {"hw-1.ipynb": work(1), "tools.py": b"a"}


@pytest.mark.parametrize(
    ("uploads", "content"),
    [(["w-1.txt"], b"w-1.txt"), (["w-1.txt", "w.txt"], b"w.txt"), (["w-1.txt", "w-2.txt"], None)],
)
def test_data_that_canvas_renamed_also_has_its_original_name(tmp_path, uploads, content):
    files = {f"ann_11_900{number}_{name}": name.encode() for number, name in enumerate(uploads)}
    (attempt,) = attempts(write(tmp_path, files | {"ann_11_9009_hw.ipynb": NB}))["ann_11"]
    assert with_original_names(attempt).get("w.txt") == content
    assert set(attempt.files) == {"hw.ipynb", *uploads}


def test_several_downloads_in_one_folder(tmp_path):
    first = zipped(notebooks("ann_11_9001_hw.ipynb", "bo_12_9002_hw.ipynb"))
    second = zipped(notebooks("bo_12_9003_hw-1.ipynb"))
    found = outcomes(write(tmp_path, {"ontime.zip": first, "late.zip": second}))
    assert found == {"ann_11": ["hw.ipynb"], "bo_12": ["hw-1.ipynb"]}


def test_moodle(packed):
    files = notebooks(
        "Mira Okafor_1_assignsubmission_file/hw.ipynb",
        "Mira Okafor_1_assignsubmission_onlinetext/onlinetext.html",
        "Mira Okafor_2_assignsubmission_file_/sub/hw.ipynb",
        "Bo_3_assignsubmission_file_hw_1.ipynb",
        "Default group_assignsubmission_file/hw.ipynb",
        "Cy_4_assignsubmission_file/essay.pdf",
    )
    path = packed(files)
    assert outcomes(path) == {
        "Bo_3": ["hw_1.ipynb"],
        "Cy_4": "no notebook was handed in, only essay.pdf",
        "Default group": ["hw.ipynb"],
        "Mira Okafor_1": ["hw.ipynb"],
        "Mira Okafor_2": ["sub/hw.ipynb"],
    }
    assert attempts(path)["Mira Okafor_2"][0].identity == Identity(
        "Mira Okafor", "moodle", "2", entry="Mira Okafor_2_assignsubmission_file_"
    )


def test_blackboard_and_brightspace_order_their_attempts(packed):
    files = {
        "HW_1_m_ok_attempt_2026-10-05-14-03-22_a.ipynb": NB,
        "HW_1_m_ok_attempt_2026-10-06-09-00-00_b.ipynb": work(1),
        "HW_1_m_ok_attempt_2026-10-06-09-00-00.txt": b"Name: Mira Ok (m_ok)\r\nAssignment: HW_1",
        "HW_1_bo_attempt_2026-10-06-09-00-00.txt": b"",
        "30417-9120 - Cy Li - Oct 5, 2026 1203 PM/a.ipynb": NB,
        "30417-9120 - Cy Li - Oct 5, 2026 203 PM - a - b.ipynb": work(1),
        "index.html": b"",
    }
    path = packed(files)
    assert outcomes(path) == {
        "Cy Li_30417": ["a - b.ipynb"],
        "bo": "no notebook was handed in",
        "m_ok": ["b.ipynb"],
    }
    assert attempts(path)["m_ok"][0].identity.name == "Mira Ok"
    assert ignored(path) == ["index.html"]


def test_two_blackboard_users_with_one_id_are_held(tmp_path):
    files = notebooks(
        "HW_m_ok_attempt_2026-10-05-14-03-22_a.ipynb", "HW_j_ok_attempt_2026-10-06-14-03-22_a.ipynb"
    )
    assert outcomes(write(tmp_path, files)) == {"ok": HELD}


@pytest.mark.skipif(os.name != "posix", reason="no file can be called nul")
def test_the_same_id_twice_is_one_student(tmp_path):
    write(tmp_path, notebooks("ontime/ann.ipynb", "late/Ann.ipynb", "ontime/nul.ipynb"))
    paths = tmp_path / "ontime", tmp_path / "late", tmp_path / "ontime/nul.ipynb"
    assert outcomes(*paths) == {"Ann": HELD, "_nul": ["nul.ipynb"]}


def test_names_in_a_zip_from_windows(tmp_path):
    data = zipped(notebooks("M1ller.ipynb", "M2ller.ipynb"))
    data = data.replace(b"M1ller", "Müller".encode("cp850"))
    data = data.replace(b"M2ller", "Möller".encode("cp850"))
    assert graded(write(tmp_path, {"x.zip": data})) == ["Möller", "Müller"]


def test_results_are_not_taken_for_work(tmp_path):
    write(tmp_path, notebooks("ann.ipynb", "out/students/ann/submission.ipynb"))
    assert list(outcomes(tmp_path, skip=tmp_path / "out")) == ["ann"]


def test_a_missing_path(tmp_path):
    with pytest.raises(UserError, match="does not exist"):
        find([tmp_path / "gone"], "lab1", COURSE)


def test_an_attempts_id_follows_its_paths_and_contents_but_not_the_place(tmp_path):
    def id_of(folder, files):
        ((attempt,),) = attempts(write(tmp_path / folder, files)).values()
        return attempt.id

    first = id_of("a", {"ann/x.ipynb": NB})
    assert first == id_of("b", {"ann.zip": zipped({"x.ipynb": NB})})
    assert first != id_of("c", {"ann/x.ipynb": work(1)})
    assert first != id_of("d", {"ann/y.ipynb": NB})


def test_the_same_files_at_two_times_are_loaded_twice(tmp_path):
    write(tmp_path, {"a/ann_11_9001_x.ipynb": NB, "b/ann_11_9002_x.ipynb": NB})
    assert len(attempts(tmp_path / "a", tmp_path / "b", tmp_path / "a")["ann_11"]) == 2


def test_a_costly_file_does_not_hide_the_rest_of_its_class(packed, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EFFORT", 300_000)
    junk = {f"al/{number}.ipynb": UNRELATED for number in range(20)}
    found = outcomes(packed(junk | notebooks("ann/a.ipynb", "bo.ipynb")))
    assert list(found) == ["al", "ann", "bo"]


def test_costly_files_do_not_make_a_class_of_one_students_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_EFFORT", 300_000)
    junk = {f"notes/{number}.ipynb": UNRELATED for number in range(20)}
    assert list(outcomes(write(tmp_path / "ann", junk | {"lab1.ipynb": NB}))) == ["ann"]


def test_a_class_is_listed_without_parsing_it(tmp_path, monkeypatch):
    parsed, loads = [], json.loads
    write(tmp_path, notebooks(*(f"s{number}.ipynb" for number in range(30))))
    monkeypatch.setattr(json, "loads", lambda *a, **k: parsed.append(1) or loads(*a, **k))
    find([tmp_path], "lab1", [LAB1])
    assert len(parsed) < 5


def test_no_file_is_parsed_twice(tmp_path, monkeypatch):
    parsed, loads = [], json.loads
    write(tmp_path, notebooks("in/ann.ipynb", "in/bo/a.ipynb", "in/cy.ipynb"))
    monkeypatch.setattr(json, "loads", lambda text, **k: parsed.append(text) or loads(text, **k))
    scan = Scan([tmp_path], COURSE)
    scan.assignments()
    scan.answered_instead("lab1")
    scan.students("lab1", "files")
    assert len(parsed) == 3


def test_a_course_folder_answers_what_its_students_handed_in(tmp_path):
    write(tmp_path, {"source/lab1/lab1.ipynb": NB, "submitted/ann/lab2/lab2.ipynb": WEEK2})
    assert Scan([tmp_path], COURSE).answered_instead("lab1") == ["lab2"]


def link(name):
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.ipynb": NB})


BAD = {
    "is empty": {"bo.ipynb": b""},
    "a PDF": {"bo.ipynb": b"%PDF-1.4"},
    "cut short": {"bo/a.ipynb": NB[:20], "bo/helper.py": b"fit = 1"},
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
    assert found["ann"] == ["ann.ipynb"]


@pytest.mark.parametrize("good", ["ann/hw1.ipynb", "ann.ipynb"])
@pytest.mark.parametrize("bad", ["bo/essay.pdf", "bo.ipynb"])
def test_a_class_with_one_readable_notebook(packed, good, bad):
    files = {good: NB, bad: b""}
    assert list(outcomes(packed(files))) == ["ann", "bo"]


def test_an_unsafe_entry_in_a_class_zip_costs_one_student(tmp_path):
    files = notebooks("ann/a.ipynb", "bo/a.ipynb", "bo/../../x", "../y.ipynb")
    path = write(tmp_path, {"x.zip": zipped(files)}) / "x.zip"
    assert outcomes(path)["ann"] == ["a.ipynb"]
    assert "refused" in outcomes(path)["bo"]
    assert ignored(path) == ["y.ipynb"]


@pytest.mark.parametrize(
    "limit",
    ["MAX_FILE", "MAX_WORK", "MAX_ARCHIVE", "MAX_ENTRIES", "MAX_INDEX", "MAX_GRADED_LINES"],
)
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    write(tmp_path, {"bo.zip": zipped({"a.ipynb": NB, "b.txt": b""})})
    assert "limit" in outcomes(tmp_path)["bo"]


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_not_read(tmp_path):
    write(tmp_path, notebooks("secret/a.ipynb", "x/di/a.pdf"))
    (tmp_path / "x/ann.ipynb").symlink_to(tmp_path / "secret/a.ipynb")
    (tmp_path / "x/bo").symlink_to(tmp_path / "secret")
    os.mkfifo(tmp_path / "x/cy.zip")
    os.mkfifo(tmp_path / "x/di/a.ipynb")
    found = outcomes(tmp_path / "x")
    assert "link" in found["ann"]
    assert "link" in found["bo"]
    assert "pipe" in found["cy"]
    assert "pipe" in found["di"]
    assert graded(tmp_path / "x/ann.ipynb") == ["ann"]  # the user named this link


PIECES = st.sampled_from(
    [
        *("/", "/", "\\", "..", ".", ".ipynb", ".py", ".zip", "ann", "Ann", "lab1", "con"),
        *("submitted/", "timestamp.txt", "_123_456_", "_1_assignsubmission_file", "boostlab/"),
        *("a_b_attempt_2026-13-05-14-03-22", ".txt", "1-2 - a - Oct 0, 2026 9999 PM"),
    ]
)
NAMES = st.lists(PIECES | st.text(max_size=3), min_size=1, max_size=6).map("".join)
CONTENT = st.sampled_from([NB, BLANK, OTHER, nested(2)]) | st.binary(max_size=20)
quick = settings(max_examples=150, derandomize=True, deadline=None, database=None)


LAYOUTS = st.sampled_from([None, "files", "folders"])


@pytest.mark.filterwarnings("ignore:Duplicate name")
@quick
@given(
    st.dictionaries(NAMES.map(zipfile.ZipInfo), CONTENT, max_size=5),
    st.lists(st.tuples(st.integers(0), st.integers(0, 255)), max_size=3),
    LAYOUTS,
)
def test_no_names_or_bytes_crash_it(tmp_path_factory, files, damage, layout):
    data = bytearray(zipped(files))
    for position, byte in damage:
        data[position % len(data)] = byte
    path = write(tmp_path_factory.mktemp("any"), {"x.zip": data}) / "x.zip"
    Scan([path], COURSE).assignments()
    assert outcomes(path, layout=layout) or ignored(path)


FOLDERS = ["ann", "bo", "lab1", "lab2", "data", "submitted", "Cy_4_assignsubmission_file"]
STEMS = ["ann", "lab1", "lab1 (1)", "di_11_9001_hw", "di_11_9002_hw-1", "ed_12_9001_hw"]
PLACES = st.tuples(st.lists(st.sampled_from(FOLDERS), max_size=3), st.sampled_from(STEMS))


@quick
@given(st.lists(PLACES, min_size=1, max_size=6), LAYOUTS)
def test_every_answering_file_is_accounted_for(tmp_path_factory, places, layout):
    files = notebooks(*("/".join([*folders, f"{stem}.ipynb"]) for folders, stem in places))
    root = write(tmp_path_factory.mktemp("any") / "x", files)
    found = find([root], "lab1", COURSE, layout)
    seen = [files[name.removeprefix("x/")] for name, _ in found.ignored]
    for attempt in [attempt for student in found.submissions for attempt in student.load()]:
        try:
            copies = choose(attempt, "lab1", COURSE).copies["lab1"]
            seen += [attempt.files[copy.name] for copy in copies]
        except (Ambiguous, Unreadable) as error:
            seen += [data for name, data in attempt.files.items() if name in str(error)]
    assert set(seen) == set(files.values())


@quick
@given(NAMES)
def test_ids_are_safe(name):
    student = student_id(name)
    assert student == student.strip(". ")
    assert 0 < len(student.encode()) < 255
    assert not set(student) & set('<>:"/\\|?*\0\n')


def test_ids_that_a_disk_takes_for_the_same():
    assert id_key("Zo\u00eb") == id_key("zoe\u0308")
