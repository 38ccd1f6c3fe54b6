#!/usr/bin/env python3
"""Peak memory and CPU time of `triage` on large logs of several shapes. Linux only.

    triage_memory.py [--megabytes 200] [SHAPE...]

Each log is written to a temporary folder and judged against a small kernel.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from itertools import count, repeat
from pathlib import Path

LIMIT = 200  # MB
COUNT = re.compile(r'"count": (\d+)')

KERNEL = """\
extern "C" __global__ __aicore__ void stage(__gm__ int32_t *flag, __gm__ int32_t *data)
{
    if (GetBlockIdx() == 0) {
        data[0] = 1;
        WriteGmByPassDCache(flag, 1);
    } else {
        while (ReadGmByPassDCache(flag) != 1) {
        }
        data[8] = data[0];
    }
}
"""

HAZARD = """\
====== ERROR: Potential RAW hazard detected at GM in stage:
======    PIPE_S Write at RAW()+{0:#x} in block {1} (aiv) on device 0 at pc current 0x5c8 (serialNo:1)
======    #0 /build/{3}:4:9
======    PIPE_S Read at RAW()+{0:#x} in block {2} (aiv) on device 0 at pc current 0xb44 (serialNo:2)
======    #0 /build/stage.cpp:9:19

"""  # noqa: E501


def deep(n):
    frames = "".join(f"======    #{depth} /opt/{n}/{depth}.h:4:9\n" for depth in range(1, 100))
    return HAZARD.format(4096, 0, 1, "stage.cpp").replace(":4:9\n", f":4:9\n{frames}")


SHAPES = {
    "repeats": lambda: (HAZARD.format(4096, 0, 1 + n % 47, "stage.cpp") for n in count()),
    "all-differ": lambda: (HAZARD.format(32 * n, 2 * n, 2 * n + 1, "stage.cpp") for n in count()),
    "all-stacks-differ": lambda: (HAZARD.format(32 * n, n, n + 1, f"k{n}.cpp") for n in count()),
    "deep-stacks-differ": lambda: map(deep, count()),
    "one-line": lambda: repeat("====== ERROR: " + "x" * 65536),
}


def write_log(path, shape, size):
    """Ends with a hazard, so that every shape has one."""
    with path.open("w") as log:
        for piece in SHAPES[shape]():
            size -= log.write(piece)
            if size <= 0:
                break
        log.write("\n" + HAZARD.format(4096, 0, 1, "stage.cpp"))


def measure(folder):
    command = [Path(sys.executable).with_name("ascend-softsync"), "triage", "run.log"]
    with (folder / "out.json").open("wb") as out:
        child = subprocess.Popen([*command, "--output-format", "json"], cwd=folder, stdout=out)
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) != 1:
        sys.exit("triage failed")
    return usage.ru_maxrss * 1024 / 1e6, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shapes", nargs="*", metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--megabytes", type=int, default=200)
    args = parser.parse_args()
    worst = 0
    for shape in args.shapes or SHAPES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "stage.cpp").write_text(KERNEL)
            write_log(folder / "run.log", shape, args.megabytes * 10**6)
            memory, seconds = measure(folder)
            # Not parsed as a whole: a child's peak memory starts at its parent's.
            with (folder / "out.json").open() as out:
                counts = [int(found[1]) for line in out if (found := COUNT.search(line))]
        print(
            f"{shape:18} {memory:4.0f} MB (limit {LIMIT})  {seconds:5.1f} s CPU  "
            f"{len(counts)} hazards from {sum(counts)} blocks"
        )
        worst = max(worst, memory)
    return worst >= LIMIT


if __name__ == "__main__":
    sys.exit(main())
