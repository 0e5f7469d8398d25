"""The limits that a system keeps by itself. The watchdog keeps the others."""

import sys

import psutil

MAX_OPEN_FILES = 256
# The watchdog counts the memory that is used. Libraries reserve far more, and never touch it.
# These only refuse at once what is out of all proportion.
SPARE_WRITABLE_MB = 6 * 1024
SPARE_ADDRESSES_MB = 64 * 1024


def apply(memory_mb: float, disk_mb: float) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {
        resource.RLIMIT_FSIZE: int(disk_mb * 2**20),
        resource.RLIMIT_NOFILE: MAX_OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # macOS takes no notice of these
        now = psutil.Process().memory_info()
        limits[resource.RLIMIT_DATA] = now.data + int((memory_mb + SPARE_WRITABLE_MB) * 2**20)
        limits[resource.RLIMIT_AS] = now.vms + int((memory_mb + SPARE_ADDRESSES_MB) * 2**20)
    for limit, value in limits.items():
        hard = resource.getrlimit(limit)[1]
        most = value if hard == resource.RLIM_INFINITY else min(value, hard)
        resource.setrlimit(limit, (most, most))
