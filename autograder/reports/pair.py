"""A page for each similar pair, which can be handed to a panel: it tells of nobody else."""

from autograder import files
from autograder.marks.folder import ResultsFolder
from autograder.marks.standings import Class
from autograder.reports import pages
from autograder.similarity import evidence, works
from autograder.similarity.evidence import Similar


def write_all(folder: ResultsFolder, students: Class, similar: Similar) -> None:
    standings = {each.student: each for each in students.standings}
    for pair in similar.listed:
        page = pages.render(
            "pair.html",
            assignment=students.assignment,
            pair=pair,
            compared=similar.compared,
            sides=[(name, standings.get(name)) for name in (pair.first, pair.second)],
            is_reference=pair.second == works.REFERENCE,
        )
        files.write(folder.path / pair.page, page)
    listed = {folder.path / pair.page for pair in similar.listed}
    for path in set(folder.path.glob(f"{evidence.FOLDER}/*.html")) - listed:
        path.unlink()
    evidence.keep(folder, similar)
