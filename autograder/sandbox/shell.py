"""IPython, as a notebook's kernel has it, but with nothing shown, installed or started."""

import ast
import builtins
import importlib
import json
import re
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from contextlib import nullcontext, redirect_stdout
from numbers import Real
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import msgspec
import numpy as np
from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.sandbox import asserts, attempts
from autograder.sandbox.recording import Recording, png
from autograder.sandbox.requests import Report, Step
from boostlab import calls
from boostlab.values import pack

CHECKS = ("check", "needs", "summary")
_MISSING = "_import_failed_"  # the builtin that a student's failed import calls
_INSTALLS = re.compile(r"\binstall\b")  # a missing library is noticed where it is imported


class _Compiler(CachingCompiler):
    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<ipython-input-{number}>"


class _Unseen(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def compute_format_data(self, result: Any) -> tuple[dict, dict]:
        shell: Any = self.shell
        if shell.recording:
            shell.recording.show(shell.display_formatter.format(result)[0])
        return {}, {}


class _Publisher(DisplayPublisher):
    def publish(self, data: dict, *args: Any, **keywords: Any) -> None:
        if recording := Shell.instance().recording:
            recording.show(data)
        else:
            super().publish(data, *args, **keywords)

    def clear_output(self, wait: bool = False) -> None:
        if recording := Shell.instance().recording:
            recording.clear()


class _SpareImports(ast.NodeTransformer):
    """The student had the library, so in their notebook the rest of the cell ran."""

    is_on = False

    def visit_Module(self, node: ast.Module) -> ast.Module:
        if self.is_on:
            node.body = [part for statement in node.body for part in self._guarded(statement)]
        return node

    def _guarded(self, node: ast.stmt) -> list[ast.stmt]:
        if isinstance(node, ast.Import):
            imports: list[Any] = [ast.Import([alias]) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            imports = [node]
        else:
            return [node]
        guards = []
        for each in imports:
            names = [alias.asname or alias.name.partition(".")[0] for alias in each.names]
            text = f"try: {ast.unparse(each)}\nexcept ModuleNotFoundError: {_MISSING}({names})"
            guards += ast.parse(text).body
        for guard in guards:
            for part in ast.walk(guard):
                ast.copy_location(part, node)
        return guards


class Shell(InteractiveShell):
    def prepare(self) -> None:
        self.spare_imports = _SpareImports()
        self.rewriter = asserts.Rewriter()
        self.ast_transformers += [self.spare_imports, self.rewriter]
        self.recording: Recording | None = None  # of the cell that is running
        formatters = self.display_formatter.formatters  # type: ignore[union-attr]
        formatters["image/png"].for_type(Figure, lambda figure: self.recording and png(figure))
        self.starts: dict[str, tuple[str, int]] = {}  # each cell's place and first line
        self.error: BaseException | None = None
        self.run_step(Step("", 1, "%time 0"))  # what the first cell would load
        self.first_names = dict(self.user_ns)

    def open(self, causes: dict[str, calls.Outcome]) -> dict[str, Any]:
        """An empty namespace. `causes` gains the reason for each name that an import misses."""

        def missing(names: list[str]) -> None:
            causes.update(dict.fromkeys(names, self.failure(sys.exception())))

        def no_input(*prompt: object) -> str:
            raise StdinNotImplementedError("nobody can type an answer while a notebook is graded")

        vars(builtins).update({_MISSING: missing, "input": no_input})
        plt.show = lambda *args, **keywords: self.show_figures()
        warnings.resetwarnings()
        self.user_ns.clear()
        self.user_ns.update(self.first_names)
        return self.user_ns

    def run_step(self, step: Step) -> calls.Outcome:
        """Its value is the number that the cell ends on, if it does, or else may be a Report."""
        lines = step.source.split("\n")
        blank = next((n for n, line in enumerate(lines) if line.strip()), 0)  # IPython drops them
        name = f"<ipython-input-{self.execution_count}>"
        self.starts[name] = step.place, step.line + blank
        self.error, self.spare_imports.is_on = None, not step.is_ours
        self.rewriter.is_on = step.explains
        self.recording = Recording() if step.records else None
        with redirect_stdout(self.recording) if self.recording else nullcontext():
            result = self.run_cell(step.source, store_history=True)
        self.show_figures()
        importlib.invalidate_caches()  # the cell may have written a module
        error = result.error_before_exec or result.error_in_exec or self.error
        if error or step.records:
            outcome = self.failure(error) if error else calls.Outcome()
            if step.is_ours or step.records:
                outcome.value = pack(json.dumps(msgspec.to_builtins(self.report(name, error))))
            return outcome
        if isinstance(result.result, Real) and not isinstance(result.result, bool):
            is_numpy = isinstance(result.result, np.generic)
            number = {"number": float(result.result), "is_numpy": is_numpy}
            return calls.Outcome(pack(number))
        return calls.Outcome()

    def show_figures(self) -> None:
        """As under a cell, a figure that has been shown is closed."""
        if self.recording:
            for number in plt.get_fignums():
                try:
                    self.recording.draw(plt.figure(number))
                except Exception as error:  # as for a label with faulty mathematics
                    self.recording.write(f"A figure cannot be drawn: {error}\n")
        plt.close("all")

    def report(self, name: str, error: BaseException | None) -> Report:
        """On the cell that IPython knows by this name."""
        place, first = self.starts[name]
        frames = traceback.walk_tb(error.__traceback__ if error else None)
        lines = [first + line - 1 for frame, line in frames if frame.f_code.co_filename == name]
        text = asserts.text_of(error) if isinstance(error, AssertionError) else ""
        outputs = self.recording.outputs if self.recording else []
        return Report(place, lines[0] if lines else 0, text, outputs)

    def failure(self, error: Any) -> calls.Outcome:
        return self.placed(calls.failure(error, self.user_ns))

    def placed(self, outcome: calls.Outcome) -> calls.Outcome:
        """With the student's cell and line in place of IPython's."""
        if outcome.file in self.starts:
            outcome.file, first = self.starts[outcome.file]
            outcome.line += first - 1
        return outcome

    def showtraceback(self, *args: Any, **keywords: Any) -> None:
        """Some magics show an error and go on. In nbgrader that fails the cell too."""
        self.error = self.error or sys.exception()

    showsyntaxerror = showtraceback

    def _tee(self, channel: str) -> Any:
        """IPython would keep all that is printed, and a formatted copy of each traceback."""
        return nullcontext()

    def _format_exception_for_storage(self, *args: Any, **keywords: Any) -> dict:
        return {}

    def system(self, command: str) -> None:
        if not _INSTALLS.search(command):
            attempts.note()

    def getoutput(self, command: str, *args: Any, **keywords: Any) -> SList:  # type: ignore[override]
        self.system(command)
        return SList()

    def ask_exit(self) -> None:
        raise SystemExit

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"


def prepare() -> None:
    """A process that forks pays for the shell once."""
    config = Config({"HistoryManager": {"enabled": False}})
    Shell.instance(
        config=config,
        ipython_dir=tempfile.mkdtemp(),
        compiler_class=_Compiler,
        displayhook_class=_Unseen,
        display_pub_class=_Publisher,
    ).prepare()


def silence_checks() -> None:
    """The judge does the checking, so the release's `check` and its like do nothing in a child."""
    if not Path("boostlab", "__init__.py").is_file():
        return
    package, shell = importlib.import_module("boostlab"), Shell.instance()
    vars(package).update(dict.fromkeys(CHECKS, _nothing))
    for hooks in shell.events.callbacks.values():
        hooks[:] = [hook for hook in hooks if not hook.__module__.startswith("boostlab")]
    shell.set_custom_exc((), None)


def _nothing(*args: Any, **keywords: Any) -> Callable:
    """It serves as a decorator too."""
    return lambda function: None
