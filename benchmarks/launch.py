"""Run a command, and print its status, wall seconds, CPU seconds and peak megabytes.

A child's peak memory starts at its parent's, so the parent has to be as small as this.
"""

import os
import sys
import time

began = time.perf_counter()
child = os.posix_spawnp(
    sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)]
)
_, status, usage = os.wait4(child, 0)
wall = time.perf_counter() - began
print(
    os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
)
