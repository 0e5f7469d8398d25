"""The judge's side of the sandbox: choose a launcher, prove it, and get children from it."""

import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import cached_property
from pathlib import Path

from autograder import files
from autograder.assignment import PARTS, Assignment
from autograder.sandbox import paths, preloading, proof
from autograder.sandbox.launchers.fork import Fork
from autograder.sandbox.launchers.launcher import CannotConfine, Launcher
from autograder.sandbox.launchers.new_process import NewProcess, Seatbelt
from autograder.sandbox.process import Process
from autograder.sandbox.requests import Startup
from autograder.sandbox.turns import Turns
from autograder.sandbox.workspace import Workspace

CONFINING: dict[str, type[Launcher]] = {"linux": Fork, "darwin": Seatbelt}
_KIT = Path(__file__).resolve().parents[1]


class Sandbox:
    """It starts loading at once. `secrets` are closed to children, wherever they lie."""

    def __init__(
        self, assignment: Assignment, secrets: Iterable[Path] = (), trust: bool = False
    ) -> None:
        if not (kind := NewProcess if trust else CONFINING.get(sys.platform)):
            raise CannotConfine("that needs Linux or macOS")
        self.limits, self.turns = assignment.limits, Turns(assignment.root, assignment.source)
        self.folder = Path(tempfile.mkdtemp(prefix="boostlab-")).resolve()
        self.folder.chmod(0o711)
        self.workspace = Workspace(assignment.given, self.folder / "release", kind.confines)
        course = [assignment.root, *(assignment.root / name for name in PARTS)]
        closed = [path.resolve() for path in [_KIT, *paths.installed_kits(), *course, *secrets]]
        self.launcher = kind(self._startup(assignment), closed)

    def _startup(self, assignment: Assignment) -> Startup:
        # In a notebook that does not use the kit, a cell called "setup" is a cell like any.
        setups = {name: n.setup if n.uses_kit else "" for name, n in assignment.notebooks.items()}
        return Startup(
            folder=str(self.folder),
            release=str(self.workspace.release),
            libraries=[str(path) for path in paths.libraries()],
            preload=preloading.imported_by(assignment),
            setups=setups,
            draws=not assignment.is_plain,
            memory_mb=self.limits.memory_mb,
            disk_mb=self.limits.disk_mb,
        )

    @classmethod
    def for_own_code(cls, assignment: Assignment) -> "Sandbox":
        """For the course's own answers, which may run unconfined where nothing can confine."""
        sandbox = None
        try:
            (sandbox := cls(assignment)).require_proof()
        except CannotConfine:
            if sandbox:
                sandbox.close()
            return cls(assignment, trust=True)
        return sandbox

    @cached_property
    def findings(self) -> list[proof.Finding]:
        with closing(self._launch({})) as child:
            return proof.findings(child)

    def require_proof(self) -> None:
        if wrong := [finding.text for finding in self.findings if not finding.is_right]:
            raise CannotConfine(f"as {self.launcher.description}, a child {', '.join(wrong)}")

    def child(self, handed_in: Mapping[str, bytes] | None = None) -> Process:
        """`handed_in` are the student's files, by their paths from the notebook."""
        if self.launcher.confines:
            self.require_proof()
        return self._launch(handed_in or {})

    def _launch(self, handed_in: Mapping[str, bytes]) -> Process:
        scratch = Path(tempfile.mkdtemp(dir=self.folder))
        self.workspace.fill(scratch, handed_in)
        return Process(self.launcher.launch(scratch), scratch, self.limits, self.turns)

    def close(self) -> None:
        self.launcher.close()
        files.remove(self.folder)
