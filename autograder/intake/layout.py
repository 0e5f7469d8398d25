"""Tell one student's folder from a folder of students.

Taking a class for one student loses marks, while the reverse only adds a result. So a path
given by the user is a class unless it shows otherwise. A folder inside a class is one student
unless it shows otherwise.
"""

from collections.abc import Callable

from autograder.intake import downloads, names
from autograder.intake.tree import Folder

# More differently named notebooks than one student hands in: as a rule, and ever.
SEVERAL, MANY = 4, 10


def is_one_student(given: Folder) -> bool:
    """For a folder on disk that the user named."""
    if is_class(given, given=True):
        return False
    if given.checkout or _is_stamped(given) or any(map(_is_stamped, given.folders)):
        return True
    if given.child(names.ASSIGNMENT) and given.path.endswith(f"/submitted/{given.name}"):
        return True
    # A browser numbers files of the same name, which may come from different people.
    numbered = any(names.stem(file.name).endswith(")") for file in given.files)
    return _has_handout(given) and not _owners(given, names.is_work) and not numbered


def is_class(folder: Folder, given: bool = False) -> bool:
    if _is_download(folder) or submitted_tree(folder):
        return True
    work = [file for file in unwrapped(folder).files if names.is_work(file.name)]
    if given and work and all(downloads.parse(file.name, False) for file in work):
        return True
    collective = names.is_collective(folder.name)
    personal = [sub for sub in folder.folders if names.owner(sub.name)]
    if sum(sub.checkout for sub in personal) >= 2:
        return True
    if sum(map(_has_handout, personal)) >= (2 if given or collective else 3):
        return True
    notebooks = len(_owners(folder, names.is_notebook))
    if notebooks >= (SEVERAL if given and not folder.checkout else MANY):
        return True
    if folder.checkout and _has_handout(folder):
        return False
    # Beside a checkout's notebook, scripts are helpers.
    owners = notebooks if folder.checkout and notebooks else len(_owners(folder, names.is_work))
    if collective and owners >= 2:
        return True
    if _has_own_notebook(folder):
        return False
    if given and (owners >= 2 or (collective and personal)):
        return True
    if sum(map(_has_notebook, personal)) >= 3:
        return True
    is_wrapper = not any(names.is_notebook(file.name) for file in folder.files)
    return is_wrapper and any(map(is_class, folder.folders))


def submitted_tree(course: Folder) -> Folder | None:
    """nbgrader's submitted/, if this is the course folder above it."""
    tree = course.child("submitted")
    return tree if tree and any(student.folders for student in tree.folders) else None


def unwrapped(folder: Folder) -> Folder:
    """Step through the folders that zipping puts around the content."""
    while len(folder.folders) == 1 and not (
        folder.checkout
        or folder.name == "submitted"
        or _is_download(folder)
        or (names.is_collective(folder.name) and _is_personal(folder.folders[0]))
        or any(names.is_work(file.name) or file.unsafe for file in folder.files)
    ):
        folder = folder.folders[0]
    return folder


def mentions_assignment(folder: Folder) -> bool:
    return any(names.ASSIGNMENT in file.name.lower() for file in folder.walk())


def _is_download(folder: Folder) -> bool:
    entries = [downloads.parse(file.name, False) for file in folder.files]
    entries += [downloads.parse(sub.name, True) for sub in folder.folders]
    keys = {entry.key for entry in entries if entry}
    if all(key[0] == "canvas" for key in keys):  # a student's own file can look like Canvas's
        return bool(keys) and (
            names.is_collective(folder.name) or (len(keys) > 1 and not _has_handout(folder))
        )
    return True


def _owners(folder: Folder, wanted: Callable[[str], bool]) -> set[str]:
    """The different people whom the names in this folder could stand for."""
    found = [names.stem(f.name) for f in folder.files if wanted(f.name) and not f.unsafe]
    found += [sub.name for sub in folder.folders if any(wanted(f.name) for f in sub.walk())]
    return set(map(names.owner, found)) - {""}


def _is_personal(folder: Folder) -> bool:
    return bool(names.owner(folder.name)) and _has_own_notebook(folder)


def _is_stamped(folder: Folder) -> bool:
    return folder.name == names.ASSIGNMENT and any(f.name == "timestamp.txt" for f in folder.files)


def _has_notebook(folder: Folder) -> bool:
    return any(names.is_notebook(file.name) for file in folder.walk())


def _has_handout(folder: Folder) -> bool:
    """Whether the notebook is here under the name that it was released with."""
    return any(file.name.lower() == f"{names.ASSIGNMENT}.ipynb" for file in folder.files) or any(
        _has_handout(sub) for sub in folder.folders if not names.owner(sub.name)
    )


def _has_own_notebook(folder: Folder) -> bool:
    """Whether a notebook here is named for the work rather than for a person."""
    return _has_handout(folder) or any(
        names.is_notebook(file.name) and not names.owner(names.stem(file.name))
        for file in folder.files
    )
