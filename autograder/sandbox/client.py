"""The judge's side of the sandbox: choose a launcher, prove it, and get children from it."""

import sys
import tempfile
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property
from pathlib import Path

from autograder import files, shared_data
from autograder.assignment import Assignment
from autograder.sandbox import paths, preloading, proof
from autograder.sandbox.launchers.fork import Fork
from autograder.sandbox.launchers.launcher import CannotConfine, Launcher
from autograder.sandbox.launchers.new_process import NewProcess, Seatbelt
from autograder.sandbox.process import Process
from autograder.sandbox.requests import Startup
from autograder.sandbox.turns import Turns
from autograder.sandbox.workspace import Files, Workspace

CONFINING: dict[str, type[Launcher]] = {"linux": Fork, "darwin": Seatbelt}
_KIT = Path(__file__).resolve().parents[1]


class Sandbox:
    """It starts loading at once. `secrets` are closed to children, wherever they lie."""

    def __init__(
        self, assignment: Assignment, secrets: Iterable[Path] = (), trust: bool = False
    ) -> None:
        if not (kind := NewProcess if trust else CONFINING.get(sys.platform)):
            raise CannotConfine("that needs Linux or macOS")
        secrets = [_KIT, *paths.installed_kits(), *secrets]
        shared_data.require_harmless(assignment, secrets)
        self.limits, self.turns = assignment.limits, Turns(assignment.root, assignment.source)
        self.folder = Path(tempfile.mkdtemp(prefix="boostlab-")).resolve()
        self.folder.chmod(0o711)
        self.workspace = Workspace(assignment, self.folder / "release", kind.confines)
        course = [assignment.root, *shared_data.course_folders(assignment)]
        closed = [path.resolve() for path in [*course, *secrets]]
        self.launcher = kind(self._startup(assignment), closed)

    def _startup(self, assignment: Assignment) -> Startup:
        # In a notebook that does not use the kit, a cell called "setup" is a cell like any.
        setups = {name: n.setup if n.uses_kit else "" for name, n in assignment.notebooks.items()}
        return Startup(
            folder=str(self.folder),
            release=str(self.workspace.release),
            shared=[str(path.resolve()) for path in self.workspace.shared],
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

    def child(self, own: Files | None = None) -> Process:
        """`own` are the student's files."""
        if self.launcher.confines:
            self.require_proof()
        return self._launch(own or {})

    def _launch(self, own: Files) -> Process:
        scratch = Path(tempfile.mkdtemp(dir=self.folder))
        folder = self.workspace.fill(scratch, own)
        return Process(self.launcher.launch(folder), scratch, folder, self.limits, self.turns)

    def written_by(self, child: Process, own: Files) -> dict[str, bytes]:
        """This ends the child first, so that it cannot change what is being read."""
        with closing(child):
            if child.is_closed or not child.end_within_limits():
                return {}
            return self.workspace.changes(child.scratch, child.folder, own)

    def close(self) -> None:
        self.launcher.close()
        files.remove(self.folder)
