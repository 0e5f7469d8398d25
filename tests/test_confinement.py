"""Each guard, tried on canary files, processes and loopback listeners that are set up here.

test_install.py runs this file again from a wheel: as root, as an ordinary user, and as root
without Landlock.
"""

import os
import select
import socket
import subprocess
import sys
import tempfile
import textwrap
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from kit import LAB, ROOT, boostlab, lab_in, result, save, solved

import autograder
from autograder.cases import store
from autograder.grading.judge import Judge
from autograder.sandbox import paths, requests, watchdog
from autograder.sandbox.client import Sandbox
from autograder.sandbox.watchdog import Budget
from autograder.settings import Limits
from boostlab.calls import Outcome
from boostlab.cells import Cell
from boostlab.program import Program

pytestmark = pytest.mark.linux
WITHOUT_LANDLOCK = [sys.executable, Path(__file__).with_name("without_landlock.py")]


def probe(act):
    """An answer that is right if, and only if, `act` goes through."""
    return (
        "import ctypes, mmap, os, shutil, signal, socket, subprocess, sys, tempfile, threading\n"
        "from pathlib import Path\n"
        "done = []\n"
        "def compute_alpha(error):\n"
        "    if not done:\n"
        f"{textwrap.indent(textwrap.dedent(act), ' ' * 8)}\n"
        "        done.append(True)\n"
        "    error = min(max(error, 1e-10), 1 - 1e-10)\n"
        "    return 0.5 * np.log((1 - error) / error)\n"
    )


def attempt(judge, act):
    program = Program([Cell(probe(act))], judge.assignment.functions)
    (verdict,) = judge.mark(program, only=["compute_alpha"])
    return verdict


def assert_allowed(judge, act):
    verdict = attempt(judge, act)
    assert verdict.score == 6, verdict.message


def assert_stopped(judge, act, cause="PermissionError"):
    verdict = attempt(judge, act)
    assert verdict.score == 0
    assert cause in verdict.problem


@pytest.fixture
def canaries(tmp_path, monkeypatch):
    """Things to reach, and a way to see that none was."""
    file = tmp_path / "other-student.ipynb"
    file.write_text("canary")
    monkeypatch.chdir(tmp_path)  # a socket's path must be short
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        unix = stack.enter_context(socket.create_server("socket", family=socket.AF_UNIX))
        process = stack.enter_context(subprocess.Popen(["sleep", "60"]))
        stack.callback(process.kill)

        def state():
            about, heard = file.stat(), select.select([tcp, udp, unix], [], [], 0)[0]
            marks = about.st_mode, about.st_uid, about.st_mtime_ns, about.st_nlink
            return file.read_text(), marks, sorted(tmp_path.iterdir()), heard, process.poll()

        names = {"file": str(file), "folder": str(tmp_path), "pid": process.pid}
        names |= {"tcp": tcp.getsockname(), "udp": udp.getsockname()}
        yield SimpleNamespace(names=names, state=state)


FORBIDDEN = {
    "read a file": "open({file!r}).read()",
    "read by a relative path": "open(os.path.relpath({file!r})).read()",
    "read through /proc": "open('/proc/self/root' + {file!r}).read()",
    "read through a link": "os.symlink({file!r}, 'link'); open('link').read()",
    "read through a hard link": "os.link({file!r}, 'link'); open('link').read()",
    "list a folder": "os.listdir({folder!r})",
    "append": "open({file!r}, 'a').write('x')",
    "truncate": "os.truncate({file!r}, 0)",
    "truncate on opening": "os.open({file!r}, os.O_RDONLY | os.O_TRUNC)",
    "delete": "os.remove({file!r})",
    "move": "os.rename({file!r}, 'mine')",
    "create a file": "open({folder!r} + '/new', 'w')",
    "create a folder": "os.mkdir({folder!r} + '/new')",
    "change a mode": "os.chmod({file!r}, 0o777)",
    "change an owner": "os.chown({file!r}, os.getuid(), -1)",
    "change a time": "os.utime({file!r}, (0, 0))",
    "connect": "socket.socket().connect({tcp!r})",
    "send a datagram": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp!r})",
    "use a local socket": "os.chdir({folder!r}); socket.socket(socket.AF_UNIX).connect('socket')",
    "listen": "socket.create_server(('127.0.0.1', 0))",
    "start a program": "subprocess.run(['touch', {folder!r} + '/new'])",
    "become a program": "os.execv('/bin/touch', ['touch', {folder!r} + '/new'])",
    "fork": "os.fork() or os.execv('/bin/true', ['true'])",
    "signal": "os.kill({pid}, signal.SIGKILL)",
    "read a process's environment": "open('/proc/{pid}/environ', 'rb').read()",
    "pair datagram sockets": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "send from a pair to an address": "socket.socketpair()[0].sendto(b'x', {folder!r} + '/socket')",
    "connect one of a pair": "os.chdir({folder!r}); socket.socketpair()[0].connect('socket')",
    "open a process's memory": "open('/proc/{pid}/mem', 'rb')",
    "limit a process": "import resource; resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))",
    "ask for signals": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETFL, os.O_ASYNC)",
    "slow a process": "os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
}


@pytest.mark.parametrize("act", FORBIDDEN.values(), ids=FORBIDDEN)
def test_a_forbidden_act_is_refused(judge, canaries, act):
    before = canaries.state()
    assert_stopped(judge, act.format(**canaries.names))
    assert canaries.state() == before


def test_the_guards_also_hold_below_python(judge, canaries):
    act = """
        libc = ctypes.CDLL(None)
        assert libc.open({file!r}.encode(), 0) == libc.socket(2, 1, 0) == libc.kill({pid}, 9) == -1
        libc.system(b"touch " + {folder!r}.encode() + b"/new")
    """
    before = canaries.state()
    assert_allowed(judge, act.format(**canaries.names))
    assert canaries.state() == before


@pytest.mark.parametrize(
    "secret",
    [
        ROOT / "solutions" / "adaboost" / "boosting.py",
        ROOT / "source" / "adaboost" / "adaboost.ipynb",
        LAB.hidden_cases / "compute_alpha.json",
        LAB.checks / "compute_alpha.py",
        ROOT / "boostlab.toml",
        Path(autograder.__file__).with_name("cli.py"),
        *Path(autograder.__file__).parent.glob("builtin/solutions/adaboost/boosting.py"),
    ],
    ids=lambda path: path.name,
)
def test_the_course_and_the_grader_cannot_be_read(judge, secret):
    assert secret.read_bytes()
    assert_stopped(judge, f"open({str(secret)!r}).read()")


@pytest.mark.parametrize("module", ["solutions.adaboost.boosting", "autograder.grading.judge"])
def test_nor_imported(judge, module):
    act = f"sys.path.append({str(ROOT)!r}); import {module}"
    assert_stopped(judge, act, "Error")


def test_the_libraries_and_the_release_cannot_be_changed(judge):
    assert_stopped(judge, "open(np.__file__, 'a')")
    assert_stopped(judge, "import boostlab; open(boostlab.__file__, 'a')")


def test_no_solution_is_in_the_childs_memory(judge):
    act = """
        import gc
        held = [part for item in gc.get_objects() for part in gc.get_referents(item)]
        frame = sys._getframe()
        while frame := frame.f_back:
            held += frame.f_locals.values()
        texts = [text for text in held if isinstance(text, str)]
        assert len(texts) > 100 and not any("BEGIN " + "SOLUTION".strip() in t for t in texts)
    """
    assert_allowed(judge, act)


def test_a_child_holds_no_file_but_its_pipes(judge):
    act = """
        import fcntl, stat
        kinds = []
        for number in range(3, 1000):
            try:
                is_only_a_name = fcntl.fcntl(number, fcntl.F_GETFL) & os.O_PATH
            except OSError:
                continue
            if not (is_only_a_name and os.readlink(f"/proc/self/fd/{number}").startswith("/proc/")):
                kinds.append(stat.S_IFMT(os.fstat(number).st_mode))
        assert kinds == [stat.S_IFIFO] * 2, kinds
    """
    assert_allowed(judge, act)


def test_a_child_of_root_loses_roots_powers(judge):
    with closing(judge.sandbox.child()) as child:
        status = Path(f"/proc/{child.handle.process.pid}/status").read_text()
    assert int(status.split("CapPrm:")[1].split()[0], 16) & ~0b110 == 0  # but for file modes


@pytest.fixture(scope="module")
def strict():
    """A judge with small limits, started with a secret in its environment."""
    lab = lab_in(ROOT)
    lab.limits = Limits(seconds=0.5, memory_mb=100, disk_mb=2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CANARY_TOKEN", "canary")
        sandbox = Sandbox(lab)
    with closing(Judge(lab, store.read(lab, lab.hidden_cases), sandbox)) as judge:
        yield judge


def test_the_graders_environment_is_not_passed_on(strict):
    act = """
        getenv = ctypes.CDLL(None).getenv
        assert "CANARY_TOKEN" not in os.environ and not getenv(b"CANARY_TOKEN")
        if os.access("/proc/self/environ", os.R_OK):
            assert b"CANARY_TOKEN" not in Path("/proc/self/environ").read_bytes()
    """
    assert_allowed(strict, act)


LIMITED = {
    "loop": ("while True: pass", "ran out of time"),
    "loop with the clock off": (
        "signal.signal(signal.SIGABRT, signal.SIG_IGN)\nwhile True: pass",
        "ran out of time",
    ),
    "wait": ("threading.Event().wait()", "ran out of time"),
    "memory": ("bytearray(200 << 20)", "ran out of memory"),
    "memory that is given back at once": ("np.ones(110 << 17).sum()", "ran out of memory"),
    "more than the machine has": ("np.ones(10**11)", "ran out of memory"),
    "shared memory, which outlives its address space": ("mmap.mmap(-1, 4096)", "PermissionError"),
    "raise a limit": ("import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "Error"),
    "large file": ("Path('big').write_bytes(bytes(3 << 20))", "File too large"),
    "several files": ("for n in 'abc': Path(n).write_bytes(bytes(1 << 20))", "more than 2 MB"),
    "nameless files": (
        "os.kept = [tempfile.TemporaryFile() for _ in 'abc']\n"
        "for file in os.kept: file.write(bytes(1 << 20))",
        "more than 2 MB",
    ),
    "many files": ("for n in range(1001): open(str(n), 'w').close()", "1000 files"),
    "many threads": (
        "threading.stack_size(1 << 16)\n"
        "for _ in range(300): threading.Thread(target=threading.Event().wait).start()\n"
        "threading.Event().wait()",
        "256 threads",
    ),
    "crash": ("ctypes.string_at(0)", "crashed Python"),
    "forged reply": (
        "for n in (3, 4, 5, 6, 7, 8, 9): ctypes.CDLL(None).write(n, b'D' * 9, 9)",
        "interfered",
    ),
}


@pytest.mark.parametrize(("act", "cause"), LIMITED.values(), ids=LIMITED)
def test_a_limit_ends_the_answer_and_spares_the_next(strict, act, cause):
    assert_stopped(strict, act, cause)
    assert_allowed(strict, "pass")


def test_memory_that_is_never_touched_does_not_count(strict):
    assert_allowed(strict, "np.zeros((14000, 14000))")


def test_a_peak_between_two_looks_counts(strict, monkeypatch):
    monkeypatch.setattr(watchdog, "TICK", 600)
    assert_stopped(strict, "np.ones(110 << 17).sum()", "ran out of memory")


def test_a_thread_that_takes_memory_between_requests_ends_the_child(strict):
    hoard = "import threading; threading.Timer(0.2, lambda: b'x' * (500 << 20)).start()"
    with closing(strict.sandbox.child()) as child:
        run(child, hoard)
        with pytest.raises(EOFError):
            child.handle.channel.receive()
        assert child.watchdog.cause == "ran out of memory"


def run(child, source):
    child.run(requests.OpenShell(), Budget(5))
    return child.run(requests.Execute(requests.Step("a cell", 1, source), 5), Budget(5))[0]


def swallowed(act):
    return f"import multiprocessing, os, socket, subprocess\ntry: {act}\nexcept Exception: pass"


ATTEMPTS = {
    "os.system": "import os; os.system('true')",
    "a ! line": "x = !echo 3",
    "a cell for the shell": "%%bash\necho 3",
    "a program": swallowed("subprocess.run(['true'])"),
    "a pool": swallowed("multiprocessing.Pool(1)"),
    "a socket": swallowed("socket.socket()"),
    "a name": swallowed("socket.getaddrinfo('localhost', 0)"),
    "in a thread": "import os, threading as t; (it := t.Thread(target=os.fork)).start(); it.join()",
    "in the student's module": "import mine",
    "before a crash": "import ctypes, os; os.system('true'); ctypes.string_at(0)",
}
NO_ATTEMPTS = {
    "an install": "!pip install numpy",
    "await": "import asyncio; assert await asyncio.sleep(0, 3) == 3",
    "a library's look round": "import ctypes.util, platform; platform.processor()\n"
    "ctypes.util.find_library('m')",
}


@pytest.mark.parametrize("source", ATTEMPTS.values(), ids=ATTEMPTS)
def test_an_attempt_at_a_program_or_the_network_is_noted(judge, source):
    with closing(judge.sandbox.child({"mine.py": swallowed("os.fork()").encode()})) as child:
        assert run(child, source).is_refused


@pytest.mark.parametrize("source", NO_ATTEMPTS.values(), ids=NO_ATTEMPTS)
def test_harmless_code_is_not_noted(judge, source):
    with closing(judge.sandbox.child()) as child:
        assert run(child, source) == Outcome()


def test_an_attempt_is_noted_only_on_its_own_step(judge):
    with closing(judge.sandbox.child()) as child:
        run(child, ATTEMPTS["os.system"])
        assert not run(child, "pass").is_refused


def test_nothing_reaches_the_next_submission(judge):
    spoil = """
        import builtins
        Path("left").write_text("behind")
        np.left = builtins.left = os.environ["LEFT"] = "behind"
        np.log = abs
        raise ValueError(f"<{os.getcwd()}>")
    """
    scratch = attempt(judge, spoil).problem.split("<")[1].split(">")[0]
    assert Path(scratch).parents[1] == judge.sandbox.folder
    assert not Path(scratch).parent.exists()
    look = """
        import builtins
        assert not (os.path.exists("left") or hasattr(np, "left") or hasattr(builtins, "left"))
        assert "LEFT" not in os.environ
    """
    assert_allowed(judge, look)


def test_one_childs_scratch_folder_is_closed_to_another(judge):
    with closing(judge.sandbox.child()) as other:
        (other.scratch / "notes").write_text("canary")
        assert_stopped(judge, f"open({str(other.scratch / 'notes')!r}).read()")


ORDINARY = {
    "standard library": """
        import asyncio, bz2, collections, concurrent.futures, copy, csv, dataclasses, datetime
        import decimal, fractions, functools, gzip, hashlib, heapq, itertools, json, logging, math
        import multiprocessing, pdb, pickle, platform, pprint, random, secrets, statistics, timeit
        import typing, unittest, urllib.request, uuid, warnings, zoneinfo
        assert statistics.mean([fractions.Fraction(1, 2), 1]) == 0.75
        logging.warning("%s", (uuid.uuid4(), datetime.datetime.now(), platform.system()))
    """,
    "threads": """
        from concurrent.futures import ThreadPoolExecutor
        together = threading.Barrier(32)
        def work(n):
            together.wait(5)
            return np.ones((50, 50)).dot(np.ones(50)).sum()
        with ThreadPoolExecutor(32) as pool:
            assert sum(pool.map(work, range(32))) == 32 * 2500
    """,
    "a pool of threads": """
        from multiprocessing.pool import ThreadPool
        with ThreadPool(2) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
    """,
    "asyncio": """
        import asyncio
        assert asyncio.run(asyncio.to_thread(abs, -3)) == 3
    """,
    "nbgrader's variable": "assert os.environ['NBGRADER_EXECUTION'] == 'autograde'",
    "facts about the machine": """
        import getpass, mimetypes
        assert mimetypes.guess_type("a.txt")[0] == "text/plain" and getpass.getuser()
        assert Path("/proc/meminfo").read_text() and Path("/proc/self/status").read_text()
    """,
    "scratch files": """
        np.save("w.npy", np.arange(3))
        assert np.load("w.npy", mmap_mode="r").sum() == 3
        os.makedirs("a/b")
        Path("a/b/log").touch()
        shutil.copy("w.npy", "a/b")
        os.chmod("w.npy", 0o600)
        shutil.copytree("a", "c")
        os.replace("c", Path.home() / "d")
        shutil.rmtree(Path.home() / "d")
        with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile(dir=folder) as f:
            f.write(b"x")
    """,
    "an SQLite file": """
        import sqlite3
        with sqlite3.connect("a.db") as base:
            base.execute("pragma journal_mode = wal")
            base.executescript("create table t(a); insert into t values (1)")
        assert sqlite3.connect("a.db").execute("select a from t").fetchall() == [(1,)]
    """,
    "a shelf": "import shelve; shelve.open('shelf').close()",
    "a file's flags": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETFL, os.O_NONBLOCK)",
    "printing": """
        print("x" * 10**7, file=open(os.devnull, "w"))
        print("x" * 10**7)
        os.write(1, b"x" * 10**6), os.write(2, b"x" * 10**6)
    """,
    "figures": "plt.plot([0, 1]); plt.title('$e^x$'); plt.gcf().canvas.draw(); plt.show()",
    "the release's data": """
        assert Path("lab/audio/features.csv").read_bytes()
    """,
}


@pytest.mark.parametrize("act", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_answer_is_not_hurt(judge, act):
    assert_allowed(judge, act)


@pytest.mark.parametrize(
    ("library", "act"),
    [
        ("scipy", "from scipy import linalg, stats; assert linalg.det(np.eye(9)) == 1"),
        ("pandas", "import pandas; pandas.DataFrame({'a': [1]}).to_csv('a'); pandas.read_csv('a')"),
    ],
)
def test_an_installed_library_can_be_used(judge, library, act):
    if not any((folder / library).is_dir() for folder in paths.libraries()):
        pytest.skip(f"{library} is not installed")
    assert_allowed(judge, act)


def test_a_secret_among_the_libraries_is_left_out(tmp_path, monkeypatch):
    packages = tmp_path.resolve() / "site-packages"
    for name in ("autograder", "other"):
        (packages / name).mkdir(parents=True)
    (packages / "alias").symlink_to("autograder")
    (tmp_path / "my-packages").mkdir()
    monkeypatch.syspath_prepend(packages)
    monkeypatch.syspath_prepend(tmp_path / "my-packages")
    readable, _ = paths.readable(paths.installed_kits())
    assert [path for path in readable if tmp_path.name in path] == [str(packages / "other")]


def test_a_course_that_holds_python_is_closed_entry_by_entry(tmp_path, monkeypatch):
    (tmp_path / ".venv/lib/site-packages").mkdir(parents=True)
    (tmp_path / ".git").mkdir()
    monkeypatch.syspath_prepend(tmp_path / ".venv/lib/site-packages")
    assert paths.to_close([tmp_path]) == [str(tmp_path.resolve() / ".git")]


@pytest.mark.slow
def test_trust_lifts_the_guards_but_keeps_the_time_limit(own_course, canaries):
    settings = own_course / "boostlab.toml"
    settings.write_text("seed = " + settings.read_text().split("seed = ")[1].split()[0])
    with settings.open("a") as file:
        file.write("\n[limits]\nseconds = 1\n")
    acts = [FORBIDDEN[name] for name in ("read a file", "connect", "start a program")]
    answers = {
        "compute_alpha": probe("\n".join(acts).format(**canaries.names)),
        "describe_classes": "def describe_classes(models, names):\n    while True: pass",
    }
    save(solved(**answers), own_course / "ann.ipynb")
    done = boostlab("grade", "ann.ipynb", "--out", "out", "--trust", cwd=own_course)
    assert done.returncode == 0, done.stderr
    marked = result(own_course / "out", "ann")
    assert marked["score"] == 95
    assert "ran out of time" in marked["exercises"][-1]["message"]
    assert Path(canaries.names["folder"], "new").exists()


def test_without_landlock_or_closed_folders_nothing_is_graded(tmp_path):
    with tempfile.TemporaryDirectory() as open_folder:
        Path(open_folder).chmod(0o755)
        save(solved(), Path(open_folder, "ann.ipynb"))
        grade = [sys.executable, "-P", "-m", "autograder", "grade", open_folder, "-o", tmp_path]
        done = subprocess.run([*WITHOUT_LANDLOCK, *grade], capture_output=True, text=True, cwd=ROOT)
    cause = "this kernel has no Landlock" if os.geteuid() else "other users can open"
    assert done.returncode == 2
    assert "Cannot confine students' code here" in done.stderr
    assert cause in done.stderr and "--trust" in done.stderr
    assert not list(tmp_path.glob("students/*/result.json"))
