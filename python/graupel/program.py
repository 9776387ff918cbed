"""Programs: immutable IR, with the steps that led to it."""

import difflib
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from graupel import _steps, _tools
from graupel._steps import Step, Steps
from graupel._tools import PathLike
from graupel.errors import Error, IllegalTransformation, NoEffectWarning, SourceWarning
from graupel.library import Library, load

try:
    from graupel import _compiler, cache
    from graupel._passes import OPTIONS, Passes
except ImportError as error:
    raise ImportError(f"{_tools.NO_COMPILER} ({error})") from error

GuardMode = Literal["branch", "off", "gather"]
Math = Literal["fast", "strict"]
_NAMED_SCHEDULES = ("auto", "fused", "split", "grid", "reference", "none")
# The passes that state what the user means, and are no mere choice of speed.
_DECLARATIONS = ("sdf-guard", "sdf-precision", "sdf-assume-parallel", "sdf-narrow")


@dataclass(frozen=True)
class Move:
    """A legal transformation, and the program that it gives."""

    method: str
    options: Mapping[str, str]
    result: "Program" = field(repr=False)

    def __repr__(self) -> str:
        return f"{self.method}({', '.join(f'{k}={v!r}' for k, v in self.options.items())})"


@dataclass(frozen=True, repr=False)
class Program(Passes):
    """A kernel, which `kernel`, `lift` and `read` give. Each transformation returns a new one.

    A pass that is refused raises IllegalTransformation. One that finds nothing to do warns.
    """

    _origin: bytes
    _steps: Steps = ()
    _math: str = ""
    target: str = "cpu"
    _finished: bool = False

    def __repr__(self) -> str:
        return f"<graupel.Program {self.entry} after {len(self._steps)} passes>"

    def __str__(self) -> str:
        return self.loops()

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, (self._origin, self._steps, self._math, self.target, self._finished)

    @cached_property
    def _module(self) -> _compiler.Module:
        try:
            module = _compiler.Module(self._origin)
            if self._steps:
                return module.apply(
                    "", _steps.pipeline(self._steps), "none", self._math, self.target
                )
            return module
        except _compiler.Refusal as refusal:
            raise IllegalTransformation(str(refusal)) from None

    @cached_property
    def _body(self) -> str:
        """The IR without the module's own line, which records the passes."""
        return self.ir.partition("\n")[2]

    def _advance(self, variant: str = "", passes: str = "", schedule: str = "none") -> Self:
        try:
            module = self._module.apply(variant, passes, schedule, self._math, self.target)
        except _compiler.Refusal as refusal:
            raise IllegalTransformation(str(refusal)) from None
        added = _steps.parse(module.pipeline())[len(_steps.parse(self._module.pipeline())) :]
        result = replace(self, _steps=self._steps + added)
        vars(result)["_module"] = module
        return result

    def _run_pass(self, name: str, options: dict[str, object]) -> Self:
        step = Step(name)
        for option, value in options.items():
            if value is not None:
                text = str(value).lower() if isinstance(value, bool) else str(value)
                if not re.fullmatch(r"[\w.:/+-]+", text, re.ASCII):
                    raise ValueError(
                        f"{value!r} is not a value for the option '{option}' of {name}"
                    )
                step = step.having(option, text)
        result = self._advance(passes=str(step))
        if result._body == self._body and name not in _DECLARATIONS:
            reason = "\n".join(result.remarks) or f"{name} did nothing"
            if re.search(r"(^|: )cannot ", reason, re.MULTILINE):
                raise IllegalTransformation(reason)
            warnings.warn(reason, NoEffectWarning, stacklevel=3)
        return result

    def mask(self, mode: GuardMode) -> Self:
        """Sets the guard named MASK."""
        return self.guard("MASK", mode)

    def sig(self, mode: GuardMode) -> Self:
        """Sets the guard named SIG. Switching it off changes Graupel's results."""
        return self.guard("SIG", mode)

    def variant(self, letter: str) -> Self:
        """One of the settings 'A' to 'H' of the toggles MASK, SIG and FLIP."""
        if letter not in tuple("ABCDEFGH"):
            raise ValueError(f"the variant must be one of A to H, not {letter!r}")
        return self._advance(variant=letter)

    def using(self, *, math: Math | None = None, target: str | None = None) -> Self:
        """The same steps, under another math mode or for another `--target`."""
        if math not in (None, "fast", "strict"):
            raise ValueError(f"math must be 'fast' or 'strict', not {math!r}")
        if not isinstance(target, str | None):
            raise TypeError(f"target must be a text such as 'cpu', not {target!r}")
        return replace(self, _math=math or self._math, target=target or self.target)

    def finish(self, schedule: PathLike | None = None) -> Self:
        """Applies a named schedule, such as "auto", or a file, after which none is added.

        The default is graupel-opt's: "auto", or "reference" after a pass other than `precision`,
        `narrow` and `assume_parallel`.
        """
        if schedule is None:
            if self._finished:
                return self
            neutral = ("sdf-precision", "sdf-assume-parallel", "sdf-narrow")
            touched = any(step.name not in neutral for step in self._steps)
            result = self._advance(schedule="reference" if touched else "")
        elif isinstance(schedule, str) and schedule in _NAMED_SCHEDULES:
            result = self._advance(schedule=schedule)
        else:
            result = self._advance(passes=_read_schedule(schedule))
        object.__setattr__(result, "_finished", True)
        return result

    def moves(self) -> list[Move]:
        """Each pass, loop and guard mode that is legal here and changes something."""
        legal = []
        for step in self._conceivable():
            try:
                result = self._advance(passes=str(step))
            except IllegalTransformation:
                continue
            if result._body != self._body:
                method = step.name.removeprefix("sdf-").replace("-", "_")
                legal.append(Move(method, dict(step.options), result))
        return legal

    def _conceivable(self) -> Iterator[Step]:
        for guard in self.guards:
            for mode in ("off", "gather"):
                yield Step("sdf-guard", (("name", guard), ("mode", mode)))
        for precision in ("f32", "f64"):
            yield Step("sdf-precision", (("type", precision),))
        for name, options in OPTIONS.items():
            if "loop" in options:
                yield from (Step(name, (("loop", label),)) for label in self.labels)
            elif name not in _DECLARATIONS:
                yield Step(name)

    @property
    def entry(self) -> str:
        """The procedure's name."""
        return self._module.entry()

    @property
    def ir(self) -> str:
        """The IR as text, without source lines."""
        return self._module.ir()

    @property
    def steps(self) -> tuple[str, ...]:
        """The passes that have been applied, with all their options."""
        return tuple(map(str, self._steps))

    @property
    def remarks(self) -> tuple[str, ...]:
        """What the last transformation could not do."""
        return tuple(self._module.remarks().splitlines())

    @property
    def labels(self) -> tuple[str, ...]:
        """The loops' labels, for the option `loop`."""
        return tuple(dict.fromkeys(self._module.labels()))

    @property
    def guards(self) -> tuple[str, ...]:
        """The names of the guards that can still be set."""
        return tuple(dict.fromkeys(self._module.guards()))

    def loops(self, explain: bool = False) -> str:
        """The loop nest, as `print` shows it. With `explain`, why each scan is sequential."""
        return self._module.loops(explain)

    def dot(self) -> str:
        """The dataflow graph, in Graphviz's language."""
        return self._module.dot()

    def diff(self, other: "Program", view: Literal["loops", "ir"] = "loops") -> str:
        """A unified diff from this program to `other`, of their loop nests or their IR."""
        if view not in ("loops", "ir"):
            raise ValueError(f"the view must be 'loops' or 'ir', not {view!r}")
        before, after = (
            (each.loops() if view == "loops" else each._body).splitlines(keepends=True)
            for each in (self, other)
        )
        return "".join(difflib.unified_diff(before, after, "before", "after"))

    def _repr_svg_(self) -> str | None:
        """A notebook draws the dataflow graph, where Graphviz is installed."""
        if not shutil.which("dot"):
            return None
        return subprocess.check_output(["dot", "-Tsvg"], input=self.dot(), text=True)

    def save_schedule(self, path: PathLike) -> None:
        """Writes the schedule that `compile` uses. graupel-opt replays it to the same bytes."""
        _tools.write(path, _steps.schedule_file(self.finish()._steps))

    def save(self, path: PathLike) -> None:
        """Writes the IR as it stands, with its source lines."""
        self._emit("mlir", path)

    def export(self, path: PathLike) -> Path:
        """Writes a libNAME.so for any target, with NAME.h and NAME_mod.f90. Returns its path."""
        self.finish()._emit("shared", path)
        return Path(path)

    def compile(self, name: str = "kernel") -> Library:
        """Builds the finished program as libNAME.so, or finds it in the cache, and loads it."""
        if not re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            raise ValueError(f"the library's name must be a Fortran name, not {name!r}")
        key = (self.__reduce__()[1], cache.toolchain(self.target))
        return load(cache.fetch(key, f"lib{name}.so", lambda to: self.finish()._emit("shared", to)))

    def _emit(self, what: str, path: PathLike) -> None:
        """Replays the steps from the origin, just as graupel-opt does with a saved schedule."""
        with tempfile.TemporaryDirectory(prefix="graupel-") as folder:
            source, schedule = Path(folder, "program.mlir"), Path(folder, "program.schedule")
            source.write_bytes(self._origin)
            schedule.write_text(_steps.schedule_file(self._steps))
            _tools.opt(
                source,
                f"--schedule={schedule if self._steps else 'none'}",
                *_tools.target_options(self._math, self.target),
                f"--emit={what}",
                "-o",
                os.path.abspath(path),
            )


def _read_schedule(path: PathLike) -> str:
    try:
        return _compiler.parse_schedule(Path(path).read_bytes())
    except (OSError, _compiler.Refusal) as error:
        raise Error(f"cannot use the schedule {path}: {error}") from None


def _load(sources: Iterable[PathLike], options: Iterable[str]) -> Program:
    with tempfile.TemporaryDirectory(prefix="graupel-") as folder:
        lifted = Path(folder, "lifted.mlir")
        for line in _tools.opt(*options, "-o", lifted, "--", *sources).splitlines():
            if ": warning: " in line:
                warnings.warn(line.replace(": warning: ", ": ", 1), SourceWarning, stacklevel=3)
        return Program(lifted.read_bytes())


def _several(items: PathLike | Sequence[PathLike]) -> list[str]:
    return [
        os.fspath(each) for each in ([items] if isinstance(items, str | os.PathLike) else items)
    ]


def lift(
    *sources: PathLike,
    entry: str | None = None,
    guards: Mapping[str, str] | None = None,
    defines: str | Sequence[str] = (),
    include: PathLike | Sequence[PathLike] = (),
    fflags: str | Sequence[str] | None = None,
    host_compiler: PathLike | None = None,
    source_dirs: PathLike | Sequence[PathLike] = (),
    compile_commands: PathLike | None = None,
    options: str | Sequence[str] = (),
) -> Program:
    """Lifts a Fortran procedure, or raises CompileError. Each warning is a SourceWarning.

    sources: the files, in any order.
    entry: the procedure, where there is more than one.
    guards: from a guard's name to a logical variable, or to the `file:line` of an IF.
    defines, include: as -D and -I.
    fflags: the host's Fortran flags, as one line for a shell or as a list of words.
    host_compiler: whose macros and kinds apply (gfortran, if there are fflags).
    source_dirs, compile_commands: where to find the entry and what it needs.
    options: further flags of graupel-opt's front end, such as "--ignore-call=timer_start".
    """
    flags = [f"--entry={entry}"] if entry else []
    flags += [f"--guard={name}={where}" for name, where in (guards or {}).items()]
    flags += [f"-D{each}" for each in _several(defines)]
    flags += [f"-I{each}" for each in _several(include)]
    flags += [f"--source-dir={each}" for each in _several(source_dirs)]
    if fflags is not None:
        flags.append(f"--fflags={fflags if isinstance(fflags, str) else shlex.join(fflags)}")
    if host_compiler:
        flags.append(f"--host-compiler={os.fspath(host_compiler)}")
    if compile_commands:
        flags.append(f"--compile-commands={os.fspath(compile_commands)}")
    return _load(sources, [*flags, *_several(options)])


def read(path: PathLike, entry: str | None = None) -> Program:
    """Reads IR from a .mlir file, or raises CompileError."""
    return lift(path, entry=entry)


def kernel(entry: str = "graupel_run", defines: str | Sequence[str] = ()) -> Program:
    """The Graupel scheme, with the guards MASK and SIG, or another entry of its source."""
    if entry == "graupel_run" and not defines:
        return Program((_tools.KERNELS / "graupel.mlir").read_bytes())
    guards = {} if entry == "saturation_adjustment" else {"MASK": "mask", "SIG": "sig"}
    return lift(_tools.KERNELS / "graupel.f90", entry=entry, guards=guards, defines=defines)
