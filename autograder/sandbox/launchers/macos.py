"""How a child gives up its rights, on macOS. See docs/systems.md."""

import ctypes
import json
import os
from pathlib import Path

# All else is refused: the network, programs, other processes and the system's services.
_BASE = """
(version 1)
(deny default)
(deny process-info* nvram*)
(allow process-info* (target self))
(allow signal (target self))
(allow file-read-metadata)
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))
(allow sysctl-read
  (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.hostname" "kern.version" "kern.usrstack64" "kern.maxfilesperproc"))
"""
_READ = "file-read-data file-read-xattr file-map-executable"


def profile(readable: list[Path], closed: list[Path]) -> str:
    """The last rule that fits a path counts, so those for inner folders come last.

    Python may lie inside the course, and the kit inside Python.
    """
    actions = dict.fromkeys(readable, "allow") | dict.fromkeys(closed, "deny")
    outermost_first = sorted(actions, key=lambda path: (len(path.parts), path))
    rules = [f"({actions[path]} {_READ} {_subpath(str(path))})" for path in outermost_first]
    return _BASE + "\n".join(rules)


def confine(profile: str, scratch: str) -> None:
    """Raises OSError with the cause."""
    # OpenMP does not start unless it can register itself in shared memory of this name.
    openmp = f'(ipc-posix-name-regex #"^/__KMP_REGISTERED_LIB_{os.getpid()}(_[0-9]+)?$")'
    own = [f"(allow file-read* file-write* {_subpath(scratch)})", f"(allow ipc-posix-shm {openmp})"]
    whole = "\n".join([profile, *own])
    system, problem = ctypes.CDLL(None), ctypes.c_char_p()
    if not hasattr(system, "sandbox_init"):
        raise OSError("this system has no Seatbelt")
    if system.sandbox_init(os.fsencode(whole), ctypes.c_uint64(0), ctypes.byref(problem)):
        raise OSError(f"Seatbelt refuses the profile: {os.fsdecode(problem.value or b'')}")


def _subpath(path: str) -> str:
    return f"(subpath {json.dumps(path, ensure_ascii=False)})"
