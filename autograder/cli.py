"""The `boostlab` command. Each command imports what it needs, so that --help is instant."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.errors import UserError

if TYPE_CHECKING:
    from autograder.course import Course

MISSED, MISUSED, FAULT = 1, 2, 3  # exit codes
FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(dir_okay=False, path_type=Path)
JOBS = click.option(
    "--jobs", "-j", type=click.IntRange(1), help="Workers. [default: one a core, up to 8]"
)
RESULTS = click.option("--results", required=True, type=FOLDER, help="The --out folder of `grade`.")
ASSIGNMENT = click.option("--assignment", metavar="NAME", help="Needed only where several fit.")
TRUST = click.option(
    "--trust", is_flag=True, help="Run students' code unconfined, with your own rights."
)
MARKER = click.option(
    "--marker", default="", metavar="NAME", help="[default: $BOOSTLAB_MARKER, or your login]"
)


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            click.echo("\nStopped. Run the same command again to go on from here.", err=True)
            context.exit(130)
        except UserError as error:
            message = str(error)
        except OSError as error:
            message = str(UserError.of_file(error))
        click.echo(f"Error: {message}", err=True)
        return context.exit(MISUSED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="boostlab")
def main() -> None:
    """Release and grade a course's notebook assignments.

    \b
    Examples:
      boostlab init my-course && cd my-course
      boostlab release
      boostlab grade submissions.zip --out results
      boostlab mark --results results
      boostlab export canvas --results results --sheet gradebook.csv --out upload.csv
    """
    os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
    # nbgrader imports this optional checker of web addresses, which takes a second to load.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    atexit.register(gc.freeze)  # or Python spends a tenth of a second collecting as it ends
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if os.environ.get("GITHUB_ACTIONS"):
        from autograder.exports import github

        click.get_current_context().with_resource(github.plain_log())


def _course(required: bool = False) -> "Course":
    from autograder.course import BUILT_IN, Course

    if not (course := Course.here()) and required:
        raise UserError("This is not a course folder. Go to one, or make one: boostlab init DIR")
    return course or Course(BUILT_IN)


def _say(lines: list[str]) -> None:
    click.echo("\n".join(lines))


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def init(folder: Path) -> None:
    """Make a course folder with a seed of its own, or take over an nbgrader course.

    \b
    Examples:
      boostlab init ml-autumn
      boostlab init .
    """
    from autograder.release import scaffold

    _say(scaffold.init(folder))


@main.command()
@click.argument("name")
@click.option("--from", "like", metavar="LAB", help="Copy this built-in lab instead.")
def new(name: str, like: str | None) -> None:
    """Add a small, complete assignment to edit.

    \b
    Example:
      boostlab new clustering
    """
    from autograder.release import scaffold

    scaffold.new(_course(required=True), name, like)
    made = f"source/{name}, solutions/{name} and checks/{name}" if like else f"source/{name}"
    click.echo(f"Made {made}.\nNext: make your edits, then run: boostlab release {name}")


@main.command()
def upgrade() -> None:
    """Bring a course folder to today's format, with a backup."""
    from autograder.course import root_here
    from autograder.upgrade.course1 import upgrade

    if not (root := root_here()):
        raise UserError("This is not a course folder. Go to the one that is to be upgraded.")
    _say(upgrade(root))


@main.command()
def doctor() -> None:
    """Say whether this machine can confine and grade, and what to do if not."""
    from autograder.commands import doctor

    sections = doctor.examine()
    _say(doctor.lines(sections))
    sys.exit(MISSED if doctor.faults(sections) else 0)


@main.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--check", is_flag=True, help="Change nothing, and fail if a release is stale.")
def release(names: tuple[str, ...], check: bool) -> None:
    """Build release/NAME/ and its zip for students, or all of them.

    \b
    Examples:
      boostlab release
      boostlab release --check week2
    """
    from autograder.release import build

    course, problems, stale = _course(required=True), [], []
    for assignment in [course.assignment(name) for name in names or course.assignments or [None]]:
        try:
            built = build.release(assignment, check)
        except UserError as error:  # the other assignments are still built
            problems.append(f"{assignment.name} is not released. {error}")
            continue
        if check and built.changed:
            stale += built.changed
        else:
            _say(built.lines(assignment))
    if stale:
        _say([*(f"stale: {os.path.relpath(path)}" for path in stale), "Run: boostlab release"])
    if problems:
        raise UserError("\n\n".join(problems))
    sys.exit(MISSED if stale else 0)


@main.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--out", "-o", required=True, type=FOLDER, help="The folder for the results.")
@ASSIGNMENT
@click.option(
    "--layout",
    type=click.Choice(["files", "folders"]),
    help="Where it is unclear: each answering file is a student, or each entry in PATH.",
)
@click.option("--roster", type=FILE, help="The class list: a CSV file, or the LMS's own sheet.")
@click.option(
    "--against",
    type=click.Path(exists=True, path_type=Path),
    help="Earlier work or results, in which to look for similar code too.",
)
@JOBS
@click.option("--seed", type=int, help="Draw other hidden cases, and keep them with the results.")
@click.option(
    "--fail-under", type=float, metavar="POINTS", help="Exit 1 if anyone has less, or no mark."
)
@TRUST
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
def grade(paths: tuple[Path, ...], fail_under: float | None, **given: Any) -> None:
    """Grade notebooks, scripts, folders, zips or an LMS download.

    Run it again to go on after an interruption, or to regrade after a change.
    Without a PATH, it regrades the attempts that --out holds.

    \b
    Examples:
      boostlab grade mokafor.ipynb --out results --fail-under 100
      boostlab grade submissions.zip late/ --out results --roster class.csv
      boostlab grade submitted/ --out results --cluster tcp://scheduler:8786
    """
    from autograder.commands import grade
    from autograder.course import Course
    from autograder.exports import github
    from autograder.grading.batch import Options
    from autograder.reports import terminal

    options = Options(given.pop("jobs"), given.pop("trust"), given.pop("cluster"))
    summary = grade.grade(Course.here(), grade.GradeRequest(list(paths), options=options, **given))
    _say(terminal.lines(summary))
    github.write_summary(standings := summary.standings)
    if any(each.result.status == "error" for each in standings):
        sys.exit(FAULT)
    under = [each for each in standings if each.so_far is None or each.so_far < (fail_under or 0)]
    if fail_under is not None and under:
        click.echo(f"{len(under)} of {len(standings)} did not reach {fail_under:g}.")
        sys.exit(MISSED)


@main.command()
@RESULTS
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8765, or else a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--sheet", type=FILE, help="Instead, write the answers to a CSV file to fill in.")
@click.option("--question", metavar="NAME", help="With --sheet: this question alone.")
@ASSIGNMENT
@TRUST
def mark(
    results: Path,
    port: int | None,
    no_browser: bool,
    sheet: Path | None,
    question: str | None,
    assignment: str | None,
    trust: bool,
) -> None:
    """Open a page on which to mark answers by question, and to settle holds.

    \b
    Examples:
      boostlab mark --results results
      boostlab mark --results results --sheet essays.csv --question essay
    """
    from autograder.commands import mark

    if sheet:
        _say(mark.sheet(results, assignment, sheet, question))
    elif question:
        raise click.UsageError("--question goes with --sheet. On the page, choose the question.")
    else:
        mark.serve(results, assignment, port, not no_browser, trust, _say)


@main.command()
@click.argument("mark", metavar="[STUDENT QUESTION POINTS]", nargs=-1)
@RESULTS
@click.option("--comment", help="For the student to read.")
@click.option("--everyone", is_flag=True, help="In place of STUDENT: the whole class.")
@click.option("--from", "sheet", type=FILE, help="A CSV file: student, question, points, comment.")
@MARKER
@ASSIGNMENT
def adjust(
    mark: tuple[str, ...],
    results: Path,
    comment: str | None,
    everyone: bool,
    sheet: Path | None,
    marker: str,
    assignment: str | None,
) -> None:
    """Give a hand mark, or override an automatic one.

    QUESTION `all` gives one total, and POINTS `auto` takes a mark back.

    \b
    Examples:
      boostlab adjust mokafor essay 4 --comment "Say why." --results results
      boostlab adjust mokafor all 0 --results results
      boostlab adjust --everyone compute_alpha 6 --results results
      boostlab adjust --from marks.csv --results results
    """
    from autograder.commands import settle
    from autograder.marks import adjustments

    words = ("", *mark) if everyone else mark
    if sheet and not words and comment is None:
        given = adjustments.read(sheet)
    elif len(words) == 3 and not sheet:
        given = [adjustments.Given(words[0], words[1], words[2], comment)]
    else:
        raise click.UsageError(
            "Give either STUDENT QUESTION POINTS, or --everyone QUESTION POINTS, or --from FILE."
        )
    _say(settle.adjust(results, given, assignment, marker, everyone))


@main.command()
@click.argument("questions", metavar="QUESTION...", nargs=-1, required=True)
@RESULTS
@MARKER
@ASSIGNMENT
def accept(questions: tuple[str, ...], results: Path, marker: str, assignment: str | None) -> None:
    """Let a test's automatic marks count, though the solutions fail it too.

    \b
    Example:
      boostlab accept test_kmeans --results results
    """
    from autograder.commands import settle

    _say(settle.accept(results, questions, assignment, marker))


@main.command()
@click.argument("student", required=False)
@RESULTS
@ASSIGNMENT
def history(student: str | None, results: Path, assignment: str | None) -> None:
    """List what people have decided, with each step's marker and time.

    \b
    Example:
      boostlab history mokafor --results results
    """
    from autograder.commands import settle

    _say(settle.history(results, student, assignment))


@main.command()
@click.argument("step")
@RESULTS
@MARKER
@ASSIGNMENT
def undo(step: str, results: Path, marker: str, assignment: str | None) -> None:
    """Take back a step that `history` lists, and put back what it replaced.

    \b
    Example:
      boostlab undo 3f2a9c1b --results results
    """
    from autograder.commands import settle

    _say(settle.undo(results, step, assignment, marker))


@main.command()
@click.argument("student")
@click.option(
    "--until", required=True, metavar="TIME", help="Without a zone: the course's, or UTC."
)
@ASSIGNMENT
@click.option("--results", type=FOLDER, help="Results outside the course, to bring up to date.")
def extend(student: str, until: str, assignment: str | None, results: Path | None) -> None:
    """Give a student a later deadline.

    \b
    Example:
      boostlab extend mokafor --until "2027-03-05 17:00 +01:00"
    """
    from autograder.commands import settle

    _say(settle.extend(_course(required=True), student, until, assignment, results))


@main.command()
@RESULTS
@ASSIGNMENT
@click.option("--restore", is_flag=True, help="Enter again what a lost gradebook held.")
@click.option("--accept-gradebook", is_flag=True, help="Go on with another gradebook, as it is.")
def report(results: Path, assignment: str | None, restore: bool, accept_gradebook: bool) -> None:
    """Write the table and the pages again, after marking in formgrader.

    \b
    Example:
      boostlab report --results results
    """
    from autograder.commands import settle
    from autograder.publishing import OtherGradebook

    if restore and accept_gradebook:
        raise click.UsageError("Give either --restore or --accept-gradebook.")
    other = OtherGradebook.STOP
    if restore:
        other = OtherGradebook.RESTORE
    elif accept_gradebook:
        other = OtherGradebook.ACCEPT
    _say(settle.report(results, assignment, other))


@main.command(context_settings={"ignore_unknown_options": True})
@TRUST
@ASSIGNMENT
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("options", metavar="[PYTEST OPTIONS]...", nargs=-1, type=click.UNPROCESSED)
def pytest(path: Path, options: tuple[str, ...], trust: bool, assignment: str | None) -> None:
    """Run one student's hidden checks as pytest tests.

    \b
    Examples:
      boostlab pytest mokafor.ipynb -k compute_alpha
      boostlab pytest mokafor/ --junitxml report.xml
    """
    from autograder.exports.pytest_run import run
    from autograder.intake import Scan

    course = _course()
    chosen = course.answered_by(Scan([path], course.handouts), assignment)
    result, code = run(course, chosen, path, options, trust)
    sys.exit(FAULT if result.status == "error" else code)


@main.command()
@click.option("--assignment", metavar="NAME", help="By default, all of them.")
@click.option(
    "--seeds", default=3, show_default=True, type=click.IntRange(1), help="Sets of hidden cases."
)
@click.option("--quick", is_flag=True, help="One seed, and few changes to the solutions or none.")
@click.option("--exercise", metavar="NAME", help="Only this function, class or answer cell.")
@click.option(
    "--changes",
    default=200,
    show_default=True,
    type=click.IntRange(1),
    help="The most changes to try in an assignment's solution regions.",
)
@JOBS
def audit(**given: Any) -> None:
    """Find wrong answers that still get full marks, and right ones that do not.

    \b
    Examples:
      boostlab audit --quick
      boostlab audit --assignment week2 --exercise gradient
      boostlab audit --assignment week2 --seeds 20
    """
    from autograder.audit.command import Request, audit

    sys.exit(0 if audit(_course(), Request(**given), _say) else MISSED)


@main.group()
def export() -> None:
    """Hand marks to Canvas, Moodle or nbgrader, or build for Gradescope."""


def _sheet_command(lms: str, sheet_name: str) -> None:
    @export.command(
        lms,
        help=f"""Fill in {sheet_name}, and zip the feedback.

        \b
        Example:
          boostlab export {lms} --results results --sheet download.csv --out upload.csv
        """,
    )
    @RESULTS
    @click.option("--sheet", required=True, type=FILE, help="The sheet that you downloaded.")
    @click.option("--out", "-o", required=True, type=FILE, help="The sheet to upload.")
    @click.option("--column", help="The heading of the column to fill, if it is not found.")
    @click.option("--zero-missing", is_flag=True, help="Give 0 to those who handed nothing in.")
    @ASSIGNMENT
    def command(**given: Any) -> None:
        from autograder.exports.lms import ExportRequest, export

        _say(export(ExportRequest(lms, **given)))


_sheet_command("canvas", "Canvas's gradebook")
_sheet_command("moodle", "Moodle's grading worksheet")


@export.command()
@RESULTS
@ASSIGNMENT
def nbgrader(results: Path, assignment: str | None) -> None:
    """Write the gradebook and autograded/, for formgrader.

    \b
    Example:
      boostlab export nbgrader --results results
    """
    from autograder.exports.gradebook import export

    _say(export(results, assignment))


@export.command()
@click.option("--out", "-o", required=True, type=FILE, help="The zip to upload.")
@ASSIGNMENT
@click.option(
    "--visibility",
    type=click.Choice(["visible", "after_due_date", "after_published"]),
    default="visible",
    show_default=True,
    help="When students see their marks and feedback.",
)
@click.option(
    "--memory",
    type=click.IntRange(384),
    default=768,
    show_default=True,
    metavar="MB",
    help="The container's memory, as set on Gradescope.",
)
def gradescope(out: Path, assignment: str | None, visibility: str, memory: int) -> None:
    """Build the autograder zip for Gradescope.

    \b
    Example:
      boostlab export gradescope --out autograder.zip
    """
    from autograder.exports.gradescope import export

    _say(export(_course().assignment(assignment), out, visibility, memory))
