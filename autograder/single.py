"""Grade one student's work, for the tools that keep the result themselves."""

from contextlib import closing
from pathlib import Path

from autograder import store
from autograder.course import Course
from autograder.intake import Submission, names
from autograder.intake.downloads import Attempt
from autograder.intake.tree import Folder, scan
from autograder.intake.work import Listed
from autograder.job import Grader, Settings
from autograder.result import Identity, Result


def grade(course: Course, path: Path, trust: bool = False) -> Result:
    """Whatever the files under `path` are called, they are one student's. Draws no cases."""
    found = scan(path, None)
    files = [
        Listed(
            file.path.removeprefix(found.path).lstrip("/") or file.name, file, Attempt(Identity())
        )
        for file in (found.walk() if isinstance(found, Folder) else [found])
    ]
    work = Submission(names.printable(names.stem(found.name)), Identity(), files).load()
    settings = Settings(course.root, store.hidden_folder(course), (path.resolve(),), trust)
    with closing(Grader(settings)) as grader:
        return grader.grade(work).result


def plain(text: str) -> str:
    """Students' words, without what a terminal or a strict parser would act on."""
    return "\n".join(map(names.printable, text.split("\n")))
