"""A child's scratch folder. Its working folder, inside, looks like the one under nbgrader."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath

from autograder import files, shared_data
from autograder.assignment import Assignment
from autograder.errors import is_disk_full
from boostlab.lab import OWN_MODULES

PACKAGES = ("boostlab", OWN_MODULES)  # released code, which nobody writes to
LARGE = 1_000_000  # bytes
Files = Mapping[str, bytes]  # by their paths from the notebook. A folder's ends in "/"


class Workspace:
    """Copying for each child takes time, so packages and large files may be links.

    That is only for confined children, who cannot write through them.
    """

    def __init__(self, assignment: Assignment, top: Path, may_link: bool) -> None:
        self.may_link = may_link
        self.under_nbgrader = assignment.root.absolute() / _autograded(assignment)
        self.shared = list(shared_data.folders(assignment).values())
        self.release = self._working_folder(top, [])  # the setup cells run here
        files.copy_folder(assignment.given, self.release)
        _keep_former_paths(self.release)
        for path in [top, *top.rglob("*")]:
            if not path.is_symlink():
                path.chmod(0o755)

    def fill(self, scratch: Path, own: Files) -> Path:
        """Returns the working folder. `own` files take the place of the release's."""
        folder = self._working_folder(scratch, own)
        for entry in self.release.iterdir():
            self._place(entry, folder / entry.name)
        for name, data in own.items():
            is_bulky_notebook = name.endswith(".ipynb") and len(data) > LARGE
            if not is_bulky_notebook:
                with _passing_over_bad_names():
                    _add(scratch, folder, name, data)
        return folder

    def changes(self, scratch: Path, folder: Path, own: Files) -> dict[str, bytes]:
        """What a child has written, once it has ended. It was filled with `own`."""
        found = {}
        for entry in entries(scratch):
            name = PurePath(os.path.relpath(entry.path, folder)).as_posix()
            if entry.is_dir(follow_symlinks=False):
                is_known = folder.is_relative_to(entry.path) or (self.release / name).is_dir()
                if not is_known and not any(other.startswith(f"{name}/") for other in own):
                    found[f"{name}/"] = b""
            elif entry.is_file(follow_symlinks=False):
                data = Path(entry.path).read_bytes()
                if data != own.get(name, self._released(name)):
                    found[name] = data
        return found

    def _released(self, name: str) -> bytes | None:
        path = self.release / name
        return path.read_bytes() if not name.startswith("..") and path.is_file() else None

    def _working_folder(self, top: Path, names: Iterable[str]) -> Path:
        """As deep as it must be for all that lies above the notebook. `top` is the child's ~."""
        links = {_path_between(self.under_nbgrader, each): each for each in self.shared}
        depth = max([1, *(PurePath(name).parts.count("..") for name in [*links, *names])])
        folder = top.joinpath(*[*["course"] * depth, *self.under_nbgrader.parts[1:]][-depth:])
        folder.mkdir(parents=True)
        for name, target in links.items():
            _link(top, folder / name, target)
        for target in self.shared:
            if target.is_relative_to(Path.home()):
                _link(top, top / target.relative_to(Path.home()), target)
        return folder

    def _place(self, source: Path, target: Path) -> None:
        if source.name == "__pycache__":  # a child that is starting may be writing to it
            return
        is_tooling = source.name.startswith(".") and source.is_dir()  # such as .github
        if self.may_link and (is_package(source) or is_tooling or source.stat().st_size > LARGE):
            target.symlink_to(source)
        elif source.is_dir():
            target.mkdir()
            for entry in source.iterdir():
                self._place(entry, target / entry.name)
        else:
            shutil.copyfile(source, target)


def is_package(path: Path) -> bool:
    return path.name in PACKAGES and (path / "__init__.py").is_file()


def entries(folder: Path) -> Iterator[os.DirEntry]:
    """All that lies in a folder, each folder before its content. No link is followed."""
    pending = [str(folder)]
    while pending:
        try:
            listing = os.scandir(pending.pop())
        except FileNotFoundError:  # the child is at work
            continue
        with listing:
            for entry in listing:
                yield entry
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)


def _autograded(assignment: Assignment) -> str:
    return assignment.autograding.directory_structure.format(
        nbgrader_step="autograded", student_id="student", assignment_id=assignment.name
    )


def _path_between(start: Path, end: Path) -> str:
    """Windows has none between two drives."""
    return os.path.relpath(end, start) if start.drive == end.drive else "."


def _link(top: Path, place: Path, target: Path) -> None:
    place = Path(os.path.normpath(place))
    if place.resolve().is_relative_to(top) and not place.exists():  # it may lie in another link
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(target.resolve(), target_is_directory=True)


def _keep_former_paths(release: Path) -> None:
    """A notebook that was begun on a release of format 1 finds the lab's data in boostlab/."""
    kit, own = (release / name for name in PACKAGES)
    if is_package(kit) and is_package(own):
        for entry in own.iterdir():
            if entry.is_dir() and not (kit / entry.name).exists():
                files.copy_folder(entry, kit / entry.name)


def _add(scratch: Path, folder: Path, name: str, data: bytes) -> None:
    """Nothing is written through a link, into a released package, or back down from above."""
    target = Path(os.path.normpath(folder / name))
    if not target.parent.resolve().is_relative_to(scratch):
        return
    if target.is_relative_to(folder) and ".." in PurePath(name).parts:
        return
    if is_package(folder / name.partition("/")[0]):
        return
    if name.endswith("/"):
        target.mkdir(parents=True, exist_ok=True)
    elif not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)
        target.write_bytes(data)


@contextmanager
def _passing_over_bad_names() -> Iterator[None]:
    try:
        yield
    except ValueError:
        pass  # no file can have this name
    except OSError as error:  # nor one that is too long, or a file's name as its folder
        if is_disk_full(error):
            raise
