#!/usr/bin/env python3
"""Time from a keystroke to fresh diagnostics, for the language server and for clangd.

    pip install clangd
    keystroke.py --clones DIR

Both servers get the same keys in turn, inside a poll of a real kernel, with its repository as the
workspace. Most keys leave the statement half typed. clangd has no debounce, no background index
and no toolkit, so its compile fails early. No real kernel has 300 KB: the large file is this one
with renamed copies of its class appended. The last run types outside any function.
"""

import argparse
import re
import shlex
import shutil
import statistics
import sys
import time
from itertools import islice
from pathlib import Path

from editing import PRODUCT, STATEMENT, Client, keystrokes, repository, with_blank_line

KERNEL = "mc2/moe_distribute_dispatch_v2/op_kernel/moe_distribute_dispatch_v2.h"
POLL = "while (sumOfFlag != compareTarget)"
OUTSIDE = "using namespace AscendC;"
LARGE = 300_000
TARGET = 0.25
PAUSE = 0.05  # seconds between keys, so that neither server's idle work is charged to the other


def enlarged(text):
    start, end = text.index("\nnamespace "), text.rindex("#endif")
    count = round(LARGE / len(text.encode())) - 1
    copies = (
        re.sub(r"\bMoeDistributeDispatchV2", f"Copy{n}", text[start:end]) for n in range(count)
    )
    return text[:end] + "".join(copies) + text[end:]


def measure(commands, folder, text, below, keys):
    text, line = with_blank_line(text, below)
    poll = text.count("\n", 0, text.index(POLL))
    path = folder / KERNEL
    with Client(commands[0], folder) as product, Client(commands[1], folder) as clangd:
        _, found = product.open(path, text)
        if not any(d["range"]["start"]["line"] == poll for d in found):
            sys.exit("the poll is not flagged, so the times would mean nothing")
        product.wait_for_index()
        clangd.open(path, text)
        times = {product: [], clangd: []}
        for change in islice(keystrokes(line), keys):
            for client, taken in times.items():
                time.sleep(PAUSE)
                taken.append(client.change(path, change)[0] * 1000)
    return times.values()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--keys", type=int, default=len(STATEMENT) * 8)
    parser.add_argument("--command", type=shlex.split, default=PRODUCT)
    beside_python = shutil.which("clangd", path=Path(sys.executable).parent)
    parser.add_argument("--clangd", default=beside_python or shutil.which("clangd"))
    args = parser.parse_args()
    if args.clangd is None:
        sys.exit("clangd was not found: pip install clangd")

    folder = repository("ops-transformer", args.clones)
    text = (folder / KERNEL).read_text(encoding="utf-8")
    commands = args.command, [args.clangd, "--background-index=false", "--log=error"]
    for source, below in ((text, POLL), (enlarged(text), POLL), (text, OUTSIDE)):
        print(f"{len(source.encode()) / 1000:.0f} KB, {args.keys} keys below `{below}`")
        medians, measured = [], measure(commands, folder, source, below, args.keys)
        for name, times in zip(("ascend-softsync", "clangd"), measured, strict=True):
            medians.append(statistics.median(times))
            slow = statistics.quantiles(times, n=20)[-1]
            print(f"  {name:16} median {medians[-1]:6.1f} ms   95th percentile {slow:6.1f} ms")
        target = f" (target: at most {TARGET})" if (source, below) == (text, POLL) else ""
        print(f"  ratio of medians {medians[0] / medians[1]:.2f}{target}")


if __name__ == "__main__":
    main()
