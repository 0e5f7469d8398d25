"""`python without_landlock.py COMMAND...` runs a command as on a kernel that has no Landlock."""

import errno
import os
import sys

import pyseccomp

if __name__ == "__main__":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])
