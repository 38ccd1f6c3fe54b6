"""Reads a trace in the language of scenarios.tsv, and drops what a fuse scope would drop."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

REPORTS = {"set", "wait", "bar", "npubar", "sigset", "sigwait"}


class Core(NamedTuple):
    card: int
    index: int
    cube: bool = False

    @property
    def slot(self):
        """Its number in a MIX kernel, where two vector cores precede each cube core."""
        return 3 * self.index + 2 if self.cube else self.index + self.index // 2

    def __str__(self):
        return f"dev {self.card} {'cube' if self.cube else 'core'} {self.index}"


@dataclass
class Trace:
    mix: bool = False
    blocks: int = 1
    options: set[str] = field(default_factory=set)
    cores: dict[Core, list[tuple]] = field(default_factory=dict)  # what the sanitizer records
    scope_faults: list[str] = field(default_factory=list)

    @property
    def cards(self):
        return sorted({core.card for core in self.cores})


def parse(text):
    trace, core, depths = Trace(), Core(0, 0), {}
    for line in filter(str.strip, re.split(r"[;\n]", text)):
        statement = tuple(_number(word) for word in line.split())
        match statement:
            case ("kernel", _, kind, blocks):
                trace.mix, trace.blocks = kind == "mix", blocks
            case ("option", name):
                trace.options.add(name)
            case ("dev", card):
                core = Core(card, 0)
            case ("core" | "cube" as kind, index):
                core = Core(core.card, index, kind == "cube")
                trace.cores.setdefault(core, [])
            case ("begin",):
                depths[core] = depths.get(core, 0) + 1
                trace.cores.setdefault(core, [])
            case ("end",) if depths.get(core):
                depths[core] -= 1
            case ("end",):
                trace.scope_faults.append(f"{core} ends a scope that is not open")
            case (word, *_) if depths.get(core):
                if word in REPORTS:
                    trace.scope_faults.append(f"{core} loses `{line}` in a scope")
            case _:
                trace.cores.setdefault(core, []).append(statement)
    trace.scope_faults += [f"{core} leaves a scope open" for core in depths if depths[core]]
    return trace


def _number(word):
    return int(word, 0) if word.lstrip("-")[:1].isdigit() else word
