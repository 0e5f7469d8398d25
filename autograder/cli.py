"""The `boostlab` command. Each command imports what it needs, so that --help is instant."""

import errno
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

TRUST = click.option(
    "--trust", is_flag=True, help="Run students' code unconfined, with your own rights."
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
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            message = f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."
            if is_full:
                message = "The disk is full. Free some space, then run the same command again."
        click.echo(f"Error: {message}", err=True)
        return context.exit(MISUSED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="boostlab")
def main() -> None:
    """An autograded AdaBoost assignment.

    \b
    Examples:
      boostlab init my-course && cd my-course
      boostlab release
      boostlab grade submissions.zip --out results
      boostlab export canvas --results results --sheet gradebook.csv --out upload.csv
    """
    os.environ.update(OPENBLAS_NUM_THREADS="1", MPLBACKEND="agg")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if os.environ.get("GITHUB_ACTIONS"):
        from autograder.exports import github

        click.get_current_context().with_resource(github.plain_log())


def _course(required: bool = False) -> "Course":
    from autograder.course import BUILT_IN, Course

    if required and not Course.here():
        raise UserError("This is not a course folder. Go to one, or make one: boostlab init DIR")
    return Course.here() or Course(BUILT_IN)


def _say(lines: list[str]) -> None:
    click.echo("\n".join(lines))


@main.command()
@click.argument("folder", metavar="DIR", type=FOLDER)
def init(folder: Path) -> None:
    """Make a course folder, with a seed of its own.

    \b
    Example:
      boostlab init ml-autumn
    """
    from autograder.release.init import init

    init(folder)
    click.echo(f"Made {folder}. Keep it from students.\nNext: cd {folder} && boostlab release")


@main.command()
@click.option("--check", is_flag=True, help="Change nothing, and fail if the release is stale.")
def release(check: bool) -> None:
    """Build release/adaboost/ and its zip, for students.

    \b
    Examples:
      boostlab release
      boostlab release --check
    """
    from autograder.release.build import release

    course = _course(required=True)
    changed = release(course, check)
    if check and changed:
        _say([*(f"stale: {os.path.relpath(path)}" for path in changed), "Run: boostlab release"])
        sys.exit(MISSED)
    click.echo(
        f"The release is {'built' if changed else 'up to date'}: the solutions get full marks, "
        "the stubs get 0, and no solution code is in it.\n"
        f"Next: give students {os.path.relpath(course.release)}.zip"
    )


@main.command()
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option("--out", "-o", required=True, type=FOLDER, help="The folder for the results.")
@JOBS
@click.option("--seed", type=int, help="Draw other hidden cases, and keep them with the results.")
@click.option(
    "--fail-under", type=float, metavar="POINTS", help="Exit 1 if anyone has less, or no mark."
)
@TRUST
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
def grade(paths: tuple[Path, ...], out: Path, fail_under: float | None, **options: Any) -> None:
    """Grade notebooks, scripts, folders, zips or an LMS download.

    Run it again to go on after an interruption, or to regrade after a change.

    \b
    Examples:
      boostlab grade adaboost.ipynb --out results --fail-under 100
      boostlab grade submissions.zip late/ --out results
      boostlab grade submitted/ --out results --cluster tcp://scheduler:8786
    """
    from autograder import batch
    from autograder.exports import github
    from autograder.reports import terminal

    summary = batch.grade(_course(), paths, out, **options)
    _say(terminal.lines(summary, out))
    github.write_summary(summary.results)
    if any(result.status == "error" for result in summary.results):
        sys.exit(FAULT)
    under = [r for r in summary.results if r.score is None or r.score < (fail_under or 0)]
    if fail_under is not None and under:
        click.echo(f"{len(under)} of {len(summary.results)} did not reach {fail_under:g}.")
        sys.exit(MISSED)


@main.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@TRUST
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.argument("options", metavar="[PYTEST OPTIONS]...", nargs=-1, type=click.UNPROCESSED)
def pytest(path: Path, options: tuple[str, ...], trust: bool) -> None:
    """Run one student's hidden checks as pytest tests.

    \b
    Examples:
      boostlab pytest mokafor.ipynb -k compute_alpha
      boostlab pytest mokafor/ --junitxml report.xml
    """
    from autograder.exports.pytest_run import run

    rest = [option for option in options if option != "--trust"]
    result, code = run(_course(), path, rest, trust or "--trust" in options)
    sys.exit(FAULT if result.status == "error" else code)


@main.command()
@click.option(
    "--seeds", default=3, show_default=True, type=click.IntRange(1), help="Sets of hidden cases."
)
@click.option("--quick", is_flag=True, help="The course's own seed alone, and no mutants.")
@JOBS
def audit(seeds: int, quick: bool, jobs: int | None) -> None:
    """Measure the grader against right answers, mistakes and mutants.

    \b
    Examples:
      boostlab audit --quick
      boostlab audit --seeds 20
    """
    from autograder.audit import run, table

    course = _course()
    findings = run.audit(course, 1 if quick else seeds, not quick, jobs)
    lines, is_exact = table.report(findings, course.exercises)
    _say(lines)
    sys.exit(0 if is_exact else MISSED)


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
    def command(results: Path, sheet: Path, out: Path, column: str | None) -> None:
        from autograder.exports.lms import export
        from autograder.nbgrader import gradebook_of

        _say(export(lms, results, sheet, out, column, gradebook_of(_course().root)))


_sheet_command("canvas", "Canvas's gradebook")
_sheet_command("moodle", "Moodle's grading worksheet")


@export.command()
@RESULTS
def nbgrader(results: Path) -> None:
    """Write the gradebook and autograded/, for formgrader.

    \b
    Example:
      boostlab export nbgrader --results results
    """
    from autograder.exports.gradebook import export

    _say(export(_course(required=True), results))


@export.command()
@click.option("--out", "-o", required=True, type=FILE, help="The zip to upload.")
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
def gradescope(out: Path, visibility: str, memory: int) -> None:
    """Build the autograder zip for Gradescope.

    \b
    Example:
      boostlab export gradescope --out autograder.zip
    """
    from autograder.exports.gradescope import export

    _say(export(_course(), out, visibility, memory))
