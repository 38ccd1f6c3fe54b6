"""Measures what ten times the file size, and ten times the files, cost in time and memory.

    python benchmarks/scaling.py

The input is made of renamed copies of an example kernel. Start-up is taken off both figures.
"""

import os
import re
import subprocess
import tempfile
from pathlib import Path

KERNEL = (Path(__file__).parents[1] / "examples/core_barrier.cpp").read_text()
COPIES = 60
RUNS = 5


def copy(number):
    return re.sub(r"\b(Rendezvous|core_barrier|Meet)\b", rf"\g<1>{number}", KERNEL)


def measure(files):
    """CPU seconds and peak megabytes of one worker: the least of several runs."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(files):
            (Path(folder) / f"kernel{number}.cpp").write_text(text)
        command = ["ascend-softsync", "check", "--jobs", "1", "."]
        usages = []
        for _ in range(RUNS):
            process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
            usages.append(os.wait4(process.pid, 0)[2])
    return min((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024) for usage in usages)


def main():
    base = measure([copy(0)])
    shapes = {
        "file size": lambda count: ["".join(map(copy, range(count)))],
        "files": lambda count: list(map(copy, range(count))),
    }
    for name, files in shapes.items():
        small, large = measure(files(COPIES)), measure(files(10 * COPIES))
        time, memory = ((large[n] - base[n]) / (small[n] - base[n]) for n in (0, 1))
        print(
            f"10 x {name}: {time:.1f} x time ({small[0]:.2f} s, {large[0]:.2f} s), "
            f"{memory:.1f} x memory ({small[1]:.0f} MB, {large[1]:.0f} MB)"
        )


if __name__ == "__main__":
    main()
