"""How a child gives up its rights, on Linux. See docs/security.md."""

import ctypes
import errno
import fcntl
import mmap
import os
import pwd
import signal
import socket
import sys
import tempfile
import termios
from contextlib import suppress
from pathlib import Path

import landlock
from landlock import FSAccess

from autograder.sandbox.launchers import rlimits
from autograder.sandbox.requests import Startup

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_CLONE_THREAD = 0x10000
_M_ARENA_MAX = -8
_CAPABILITY_VERSION = 0x20080522
_FILE_CAPABILITIES = 0b110  # to pass file modes, within what Landlock grants
_FIRST_UID = 50_000

# Facts about the machine. Never all of /proc, which has other processes' command lines.
_IN_PROC = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat")

# Anything else is refused: new sockets, programs, signals, modes, owners, times, shared memory.
ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir fsync fdatasync ftruncate
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    brk munmap mremap mprotect madvise msync mbind get_mempolicy
    futex set_robust_list set_tid_address rseq membarrier sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall setitimer getitimer alarm
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 getrandom uname sysinfo getrlimit
    epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2
    recvfrom getsockname shutdown
    getpid getppid gettid getuid geteuid getgid getegid getgroups exit exit_group
"""


class Unavailable(Exception):
    """Why this machine cannot confine."""


class Confinement:
    """Built once in the server, and applied in each child."""

    def __init__(self, given: Startup) -> None:
        self.given = given
        self.readable = {path: _to_read(Path(path)) for path in given.readable}
        self.libc = ctypes.CDLL(None, use_errno=True)
        self.filter = _system_call_filter()
        with suppress(AttributeError):  # glibc would set aside 64 MB for each thread
            self.libc.mallopt(_M_ARENA_MAX, 1)
        try:
            ctypes.set_errno(0)
            self.landlock = landlock.landlock_abi_version() > 0
        except (landlock.LandlockError, ValueError):
            self.landlock = False
        if not self.landlock and os.geteuid() != 0:
            raise Unavailable("this kernel has no Landlock (Linux 5.13 or later, enabled)")

    def apply(self, scratch: str) -> None:
        rlimits.apply(self.given.memory_mb, self.given.disk_mb)
        with suppress(OSError):  # if the machine runs out of memory, a child is what is killed
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        os.umask(0o077)
        parent = os.getppid()
        if self.landlock:
            self._restrict_files(scratch)
            self._drop_capabilities()
        else:
            self._become_another_user(scratch)
        self._prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0)
        if os.getppid() != parent:
            raise Unavailable("the server has gone")
        self._prctl(_PR_SET_NO_NEW_PRIVS, 1, 0)
        program = _Filter(len(self.filter) // 8, self.filter)
        self._prctl(_PR_SET_SECCOMP, 2, ctypes.addressof(program))

    def _restrict_files(self, scratch: str) -> None:
        ctypes.set_errno(0)  # the package reads errno after calls that succeed too
        rules = landlock.Ruleset()
        for path, rights in self.readable.items():
            try:
                rules.allow(path, rules=rights)
            except (FileNotFoundError, PermissionError):
                continue
        for path in filter(os.path.exists, _IN_PROC):
            os.open(path, os.O_PATH)  # unless it is open, the kernel may forget it, and its rule
            rules.allow(path, rules=_to_read(Path(path)))
        rules.allow(*self.given.listable, rules=FSAccess.READ_DIR)
        rules.allow(os.devnull, rules=FSAccess.READ_FILE | FSAccess.WRITE_FILE)
        rules.allow(scratch)
        rules.apply()
        os.close(rules._fd)

    def _become_another_user(self, scratch: str) -> None:
        """File modes then take Landlock's place, if they are as they need to be."""
        user = _unused_user()
        for path in [Path(scratch), *Path(scratch).rglob("*")]:
            os.chown(path, user, user, follow_symlinks=False)
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        others = "there is no Landlock, and other users"
        if not os.access(scratch, os.X_OK):
            raise Unavailable(f"{others} cannot reach {scratch} (set TMPDIR)")
        exposed = [p for p in self.given.closed if os.access(p, os.R_OK) or os.access(p, os.X_OK)]
        if exposed:
            raise Unavailable(f"{others} can open {', '.join(exposed[:8])} (chmod go= closes them)")
        for folder in self.given.shared:
            if not os.access(folder, os.R_OK | os.X_OK):
                raise Unavailable(f"{others} cannot read {folder}, which shared_data names")
        if not all(os.access(str(module.__file__), os.R_OK) for module in (os, landlock)):
            raise Unavailable(f"{others} cannot read Python in {sys.base_prefix}")

    def _drop_capabilities(self) -> None:
        """Root gets more than others do even from the calls that are allowed."""
        header, sets = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
        self.libc.capget(header, sets)
        kept = sets[0] & _FILE_CAPABILITIES
        if any(sets) and self.libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
            raise Unavailable(f"root cannot give up its rights: {os.strerror(ctypes.get_errno())}")

    def _prctl(self, *args: int) -> None:
        if self.libc.prctl(*map(ctypes.c_ulong, (*args, 0, 0))):
            raise Unavailable(f"seccomp is not available: {os.strerror(ctypes.get_errno())}")


class _Filter(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("code", ctypes.c_char_p)]


def _to_read(path: Path) -> FSAccess:
    return FSAccess.READ_FILE | FSAccess.READ_DIR if path.is_dir() else FSAccess.READ_FILE


def _unused_user() -> int:
    """An id that no account has. It is under 65,536, as many containers have no more."""
    user = _FIRST_UID + os.getpid() % 10_000
    with suppress(KeyError):
        while pwd.getpwuid(user):
            user += 1
    return user


def _system_call_filter() -> bytes:
    try:
        import pyseccomp as seccomp
    except (RuntimeError, OSError):
        raise Unavailable("libseccomp is not installed (the package libseccomp2)") from None
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *conditions: object) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(seccomp.ALLOW, name, *conditions)

    for name in ALLOWED.split():
        allow(name)
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that the C library tries clone
    for flag in (mmap.MAP_SHARED, mmap.MAP_ANONYMOUS):
        # With both flags, memory stays taken after it is unmapped, and so escapes the limit.
        allow("mmap", seccomp.Arg(3, seccomp.MASKED_EQ, flag, 0))
    allow("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # to read limits, not to set them
    for name, flags in [("open", 1), ("openat", 2)]:
        # Older kernels let a file that may only be read be emptied by O_TRUNC.
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    allow("fcntl", seccomp.Arg(1, seccomp.EQ, fcntl.F_GETLK))
    sends_no_signal = seccomp.Arg(2, seccomp.MASKED_EQ, os.O_ASYNC, 0)
    allow("fcntl", seccomp.Arg(1, seccomp.EQ, fcntl.F_SETFL), sends_no_signal)
    # Databases insist on locking their files. A child is one process, so it is told that it has.
    rules.add_rule(seccomp.ERRNO(0), "flock")
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        rules.add_rule(seccomp.ERRNO(0), "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # asyncio wakes itself through a pair of sockets. A pair of streams reaches nothing else.
    is_local = seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX)
    allow("socketpair", is_local, seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    allow("sendto", seccomp.Arg(4, seccomp.EQ, 0))  # without an address
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
