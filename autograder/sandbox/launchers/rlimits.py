"""The limits that a system keeps by itself. The watchdog keeps the others."""

import sys

import psutil

MAX_OPEN_FILES = 48


def apply(memory_mb: float, disk_mb: float) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_FSIZE: int(disk_mb * 2**20),
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # macOS takes no notice of this one
        limits[resource.RLIMIT_AS] = psutil.Process().memory_info().vms + int(memory_mb * 2**20)
    for limit, value in limits.items():
        hard = resource.getrlimit(limit)[1]
        most = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(limit, (most, most))
