#!/usr/bin/env python3
"""Measure how much of the corpus's device code parses, and how fast.

    parsing.py --clones DIR [--only shmem,hccl] [--verbose]

DIR is as for corpus/score.py. A device file is one that spells a device qualifier.
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path

from corpus.score import export, read_tsv

from ascend_softsync import ir
from ascend_softsync.source.encoding import decode
from ascend_softsync.source.text import SourceText
from ascend_softsync.syntax import Document, comments

CORPUS = Path(__file__).parent / "corpus"
SUFFIXES = {".h", ".hpp", ".cpp", ".cc", ".asc", ".cce", ".inc", ".inl"}
DEVICE = re.compile(rb"__aicore__|__global__|__gm__|(?:SHMEM|CATLASS)_DEVICE")
LOOP = re.compile(rb"\b(?:while|for|do)\b")


def read(path, counts):
    """The file's text, its outline with every body lowered, and the offsets of its errors."""
    data, _ = decode(path.read_bytes())
    started = time.process_time()
    outline = Document(str(path), data).outline
    outlined = time.process_time()
    errors = [start for start, _ in outline.damage]
    for function in outline.functions:
        errors += [function.start + node.start for node in function.body.damage]
        errors += [function.start] * bool(function.body.refused)
    counts["bytes"] += len(data)
    counts["outline"] += outlined - started
    counts["bodies"] += time.process_time() - outlined
    return SourceText(data), outline, errors


def labelled_loops(text, rows):
    """The lines, from 1, of the labels that start at a loop's keyword."""
    code = text.replaced((a, b, b" " * (b - a)) for a, b in comments(text.data)).data
    lines = {int(row["line"]) for row in rows if row["label"] not in ("set", "notset")}
    return {line for line in lines if LOOP.search(code, *text.line_bounds(line - 1))}


def lowered_loops(text, outline):
    return {
        text.line_of(function.start + node.start) + 1
        for function in outline.functions
        for node in ir.walk(function.body.block)
        if isinstance(node, ir.Loop)
    }


def measure(folder, labels, counts, faults):
    for path in sorted(folder.rglob("*")):
        if path.suffix not in SUFFIXES or not path.is_file():
            continue
        name = path.relative_to(folder).as_posix()
        rows = [row for row in labels if row["path"] == name]
        device = DEVICE.search(path.read_bytes()) is not None
        if not device and not rows:
            continue
        text, outline, errors = read(path, counts)
        counts["files"] += device
        if device and errors:
            counts["files with an error"] += 1
            faults.append(f"error: {path}:{text.line_of(min(errors)) + 1}")
        if loops := labelled_loops(text, rows) if rows else set():
            lost = loops - lowered_loops(text, outline)
            counts["loops"] += len(loops)
            counts["loops lost"] += len(lost)
            faults += [f"lost loop: {path}:{line}" for line in sorted(lost)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--only", type=lambda text: text.split(","))
    parser.add_argument("--verbose", action="store_true", help="list every error and lost loop")
    args = parser.parse_args()

    counts, faults = Counter(), []
    for repo in read_tsv(CORPUS / "repos.tsv"):
        if not args.only or repo["name"] in args.only:
            labels = read_tsv(CORPUS / "labels" / f"{repo['name']}.tsv")
            measure(export(repo, args.clones), labels, counts, faults)
    if args.verbose:
        print(*faults, sep="\n")
    bad, files, megabytes = counts["files with an error"], counts["files"], counts["bytes"] / 1e6
    print(f"device files with a parse error: {bad}/{files} ({bad / files:.2%})")
    print(f"labelled loops lost: {counts['loops lost']}/{counts['loops']}")
    for step in ("outline", "bodies"):
        print(f"{step}: {megabytes / counts[step]:.1f} MB/s of CPU time over {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
