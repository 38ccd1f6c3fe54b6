"""Measures what ten times the file size, and ten times the files, cost in time and memory.

    python benchmarks/scaling.py

The input is made of renamed copies of an example kernel. The sizes take turns, since a shared
machine changes pace. Start-up is taken off both figures.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path
from statistics import fmean

KERNEL = (Path(__file__).parents[1] / "examples/core_barrier.cpp").read_text()
COPIES = 60
ROUNDS = 7


def copy(number):
    return re.sub(r"\b(Rendezvous|core_barrier|Meet)\b", rf"\g<1>{number}", KERNEL)


def measure(files):
    """CPU seconds and peak megabytes of one worker."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(files):
            (Path(folder) / f"kernel{number}.cpp").write_text(text)
        command = ["ascend-softsync", "check", "--jobs", "1", "."]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main():
    shapes = {
        "file size": lambda count: ["".join(map(copy, range(count)))],
        "files": lambda count: list(map(copy, range(count))),
    }
    for name, files in shapes.items():
        inputs = [files(count) for count in (1, COPIES, 10 * COPIES)]
        rounds = [list(map(measure, inputs)) for _ in range(ROUNDS)]
        for n, what in enumerate(("time", "memory")):
            base, small, large = (fmean(one[size][n] for one in rounds) for size in range(3))
            ratio, unit = (large - base) / (small - base), ("s", "MB")[n]
            print(f"10 x {name}: {ratio:.1f} x {what} ({small:.2f} {unit}, {large:.2f} {unit})")


if __name__ == "__main__":
    main()
