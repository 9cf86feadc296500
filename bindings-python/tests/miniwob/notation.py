"""Reads snapshot notation."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

STRING = r'"(?:[^"\\]|\\.)*"'
ELEMENT = re.compile(
    rf"(?P<role>\w+)(?: (?P<name>{STRING}))? \[(?P<ref>e\d+)\](?: = (?P<value>{STRING}))?"
    rf"(?P<states>(?: \w+=(?:{STRING}|\w+)| (?:checked|collapsed|disabled|draggable|expanded|readonly|selected)\b)*)"
)


@dataclass(frozen=True)
class Element:
    role: str
    name: str
    ref: str
    value: str
    states: str
    line: int

    def state(self, key):
        """What follows `key=`, or an empty string."""
        found = re.search(rf"\b{key}=({STRING}|\w+)", self.states)
        return found[1].strip('"') if found else ""


class Snapshot:
    def __init__(self, lines):
        self.lines = [line.strip() for line in lines]
        self.text = "\n".join(self.lines)
        self.elements = [
            Element(it["role"], unquoted(it["name"]), it["ref"], unquoted(it["value"]), it["states"], number)
            for number, line in enumerate(self.lines)
            for it in ELEMENT.finditer(line)
        ]

    def all(self, role, name=None):
        return [one for one in self.elements if one.role == role and name in (None, one.name)]

    def first(self, role, name=None):
        found = self.all(role, name)
        if not found:
            raise LookupError(f"no {role} {name or ''} in:\n{self.text}")
        return found[0]

    def starting_at(self, line):
        return Snapshot(self.lines[line:])

    def sections(self, pattern):
        """What is written from each line that matches up to the next."""
        starts = [number for number, line in enumerate(self.lines) if re.search(pattern, line)]
        return [Snapshot(self.lines[start:end]) for start, end in zip(starts, [*starts[1:], None])]

    def rows(self):
        return [line.removeprefix("row: ").split(" | ") for line in self.lines if line.startswith("row: ")]


def unquoted(string):
    return json.loads(string) if string else ""
