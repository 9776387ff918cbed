"""The steps of a schedule, as the compiler records them: `sdf-tile{size=256}`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

VERSION = 2


@dataclass(frozen=True)
class Step:
    name: str
    options: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        options = " ".join(f"{key}={value}" for key, value in self.options)
        return f"{self.name}{{{options}}}" if options else self.name

    def get(self, option: str) -> str | None:
        return dict(self.options).get(option)

    def having(self, option: str, value: object) -> "Step":
        return Step(self.name, tuple((dict(self.options) | {option: str(value)}).items()))

    @property
    def changes_results(self) -> bool:
        """Whether it is a choice of what is computed, and not of how."""
        return self.name in ("sdf-precision", "sdf-specialize") or self.drops_guard

    @property
    def is_marker(self) -> bool:
        """Whether it starts or ends an alternative that a call chooses as it runs."""
        return self.name in ("when", "otherwise", "end")

    @property
    def drops_guard(self) -> bool:
        return self.name == "sdf-guard" and self.get("mode") == "off"


Steps = tuple[Step, ...]


def parse(pipeline: str) -> Steps:
    return tuple(
        Step(name, tuple(re.findall(r"(\S+?)=(\S*)", options)))
        for name, options in re.findall(r"([\w-]+)(?:\{(.*?)\}(?=,|$))?", pipeline)
    )


def pipeline(steps: Iterable[Step]) -> str:
    return ",".join(map(str, steps))


def schedule_file(
    steps: Iterable[Step], comments: Iterable[str] = (), version: int = VERSION
) -> str:
    lines = [f"# {line}" for comment in comments for line in comment.splitlines()]
    indent = ""
    for step in steps:
        if step.is_marker:
            indent = "" if step.name == "end" else "  "
        lines.append(f"{'' if step.is_marker else indent}{step}")
    return f"graupel-schedule {version}\n" + "".join(f"{line}\n" for line in lines)
