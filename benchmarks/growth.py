"""What ten times the work costs in CPU time and peak memory, along each axis. Linux only.

    growth.py [--runs 3] [AXIS...]

Each axis runs with next to no work, at 1x and at 10x, in turn and in one process. The first figure
is start-up, which is taken off the other two. An axis fails above twelve times.

Times are means, and the short runs are repeated around each long one. On a machine whose pace
varies, the best of some short runs is faster than any long run can be.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

import triage_memory
import triage_trace

LIMIT = 12
MEASURABLE = 0.2, 4  # seconds and megabytes; a smaller cost at 1x is mostly noise
CLASS = (Path(__file__).parents[1] / "examples/core_barrier.cpp").read_text()
KERNEL = """\
extern "C" __global__ __aicore__ void kernel{name}(GM_ADDR workspace, GM_ADDR output)
{{
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    __gm__ int32_t *flags = (__gm__ int32_t *)workspace;
    __gm__ int32_t *out = (__gm__ int32_t *)output;
{body}}}
"""
HAND_OVER = """\
    if (GetBlockIdx() == 0) {{
        WriteGmByPassDCache(flags + {slot}, 1);
    }} else if (GetBlockIdx() == 1) {{
        while (ReadGmByPassDCache(flags + {slot}) != 1) {{
        }}
    }}
"""
HEAD = '#include "kernel_operator.h"\nusing namespace AscendC;\n'


def hand_overs(count):
    return "".join(HAND_OVER.format(slot=1024 * n) for n in range(count))


def files(folder, count):
    for n in range(count):
        renamed = re.sub(r"\b(Rendezvous|core_barrier|Meet)\b", rf"\g<1>{n}", CLASS)
        (folder / f"kernel{n}.cpp").write_text(renamed)


def protocols(folder, count):
    kernels = (KERNEL.format(name=n, body=hand_overs(1)) for n in range(count))
    (folder / "kernel.cpp").write_text(HEAD + "".join(kernels))


def waits(folder, count):
    (folder / "kernel.cpp").write_text(HEAD + KERNEL.format(name="", body=hand_overs(count)))


def statements(folder, count):
    """At 10x the function has 0.9 MiB. Its variables lie in blocks, as their limit demands."""
    pairs = [f"    int32_t v{n} = out[{n}];\n    if (v{n}) out[{n}] = 0;\n" for n in range(count)]
    work = "".join(f"    {{\n{''.join(pairs[n : n + 100])}    }}\n" for n in range(0, count, 100))
    (folder / "kernel.cpp").write_text(HEAD + KERNEL.format(name="", body=work + hand_overs(1)))


def hazards(folder, count):
    (folder / "stage.cpp").write_text(triage_memory.KERNEL)
    triage_memory.write_log(folder / "run.log", "all-differ", 400 * count)


def records(folder, count):
    triage_trace.write_logs(folder, triage_trace.ring, count)


CHECK = "check --jobs 1 --output-format json ."
FIX = "check --jobs 1 --fix --unsafe-fixes ."
INSTRUMENT = "instrument --diff ."
AXES = {
    "check/files": (CHECK, files, 60),
    "check/protocols": (CHECK, protocols, 120),
    "check/waits": (CHECK, waits, 120),
    "check/statements": (CHECK, statements, 1450),
    "fix/files": (FIX, files, 20),
    "fix/protocols": (FIX, protocols, 60),
    "fix/waits": (FIX, waits, 80),
    "instrument/files": (INSTRUMENT, files, 60),
    "instrument/protocols": (INSTRUMENT, protocols, 200),
    "instrument/waits": (INSTRUMENT, waits, 300),
    "triage/hazards": ("triage run.log --output-format json", hazards, 20_000),
    "triage/records": ("triage run.log --trace debug.log --output-format json", records, 100_000),
}


def measure(axis, count):
    """The input is written by a child, since a child's peak memory starts at its parent's."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, __file__, axis, "--write", folder, str(count)], check=True)
        command = [Path(sys.executable).with_name("ascend-softsync"), *AXES[axis][0].split()]
        child = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{axis} failed at {count}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("axes", nargs="*", metavar="AXIS", help=", ".join(AXES))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--write", nargs=2, metavar=("DIR", "COUNT"), help="only write one input")
    args = parser.parse_args()
    if args.write:
        return AXES[args.axes[0]][1](Path(args.write[0]), int(args.write[1]))
    missed = False
    for axis in args.axes or AXES:
        size = AXES[axis][2]
        runs = {1: [], size: [], 10 * size: []}
        for count in [1, size, 1, size, 10 * size, size, 1, size, 1] * args.runs:
            runs[count].append(measure(axis, count))
        line = f"{axis:21} {size:6}"
        for n, unit in enumerate(("s", "MB")):
            start, small, large = (mean(run[n] for run in some) for some in runs.values())
            ratio = (large - start) / max(small - start, MEASURABLE[n])
            line += f"   {small:6.2f} {unit} to {large:6.2f} {unit}: {ratio:4.1f}x"
            missed |= ratio > LIMIT
        print(line, flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())
