"""The guards that only Landlock gives, and what it takes to live with them."""

import ctypes
import os
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from kit import LAB
from test_confinement import assert_stopped, run

from autograder.sandbox import paths
from autograder.sandbox.client import Sandbox

pytestmark = pytest.mark.linux


@pytest.fixture
def landlock():
    import landlock

    try:
        ctypes.set_errno(0)
        landlock.landlock_abi_version()
    except landlock.LandlockError:
        pytest.skip("needs Landlock")
    return landlock


def test_another_process_s_command_line_cannot_be_read(judge, landlock):
    assert_stopped(judge, f"open('/proc/{os.getpid()}/cmdline', 'rb').read()")


def test_a_file_can_be_moved_to_another_folder_under_the_first_landlock(landlock):
    def as_on_linux_5_15():
        """A layer that knows nothing of moves forbids them, in this thread and what it starts."""
        landlock.Ruleset(landlock.FSAccess.MAKE_BLOCK).apply()
        with closing(Sandbox(LAB)) as sandbox, closing(sandbox.child()) as child:
            return run(child, textwrap.dedent(moves))

    moves = """
        import os, pathlib, posix
        os.makedirs("d/e")
        pathlib.Path("x").write_text("moved")
        try:
            posix.replace("x", "d/x")  # which must fail, or nothing is tested
        except OSError:
            os.replace("x", "d/e/x")
        pathlib.Path("d/e").rename("f")
        assert open("f/x").read() == "moved" and os.listdir("d") == [] and "x" not in os.listdir()
    """
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(as_on_linux_5_15).result().error == ""


def test_the_proof_finds_an_installed_kit_that_can_be_read(tmp_path, monkeypatch, landlock):
    kit = tmp_path.resolve() / "site-packages" / "autograder"
    kit.mkdir(parents=True)
    (kit / "boosting.py").write_text("canary")
    monkeypatch.syspath_prepend(kit.parent)
    readable = paths.readable
    monkeypatch.setattr(paths, "readable", lambda closed: readable(set(closed) - {kit}))
    with closing(Sandbox(LAB)) as sandbox:
        wrong = [finding.text for finding in sandbox.findings if not finding.is_right]
    assert wrong == [f"can read the kit in {kit}"]
