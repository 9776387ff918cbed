"""The `graupel` command, and the launchers of graupel-opt and graupel-run in a wheel."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from graupel import _tools
from graupel.errors import Error

if TYPE_CHECKING:
    from graupel.program import Program


def _pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not '{text}'")
    return name, value


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive whole number, not '{text}'")
    return int(text)


def _counts(text: str) -> list[int]:
    return [_count(each) for each in text.split(",")]


def _seconds(text: str) -> float:
    if not 0 < float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"expected a positive number of seconds, not '{text}'")
    return float(text)


def _percentage(text: str) -> float:
    if not 0 <= float(text) < 1e6:
        raise argparse.ArgumentTypeError(f"expected a percentage, not '{text}'")
    return float(text) / 100


def _add_report(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="what graupel-run's --records has filled")
    add("-o", "--output", type=Path, metavar="FILE", help="the page (DIR/report.html)")
    add("--check", action="store_true", help="fail on a slowdown; writes no page without -o")
    add("--against", default="", metavar="COMMIT", help="compare with this (the one before)")
    add("--least", type=_percentage, default="2", metavar="PERCENT", help="the least noise (2)")


def _add_tune(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the kernel").add_argument
    add("sources", nargs="*", metavar="SOURCE", help="Fortran files or a .mlir (default: Graupel)")
    add("--entry", help="the procedure")
    add("-D", dest="defines", action="append", default=[], metavar="NAME[=VALUE]", help="a macro")
    add("-I", dest="include", action="append", default=[], metavar="FOLDER", help="for includes")
    add("--fflags", metavar="FLAGS", help="the host's Fortran flags; write --fflags='...'")
    add("--host-compiler", metavar="COMMAND", help="whose macros and kinds apply (gfortran)")
    add("--source-dir", action="append", default=[], metavar="DIR", help="search it for sources")
    add("--compile-commands", metavar="FILE", help="take files and flags from it")
    add("--guard", action="append", default=[], type=_pair, metavar="NAME=WHERE", help="name one")
    add(
        "--opt", action="append", default=[], metavar="FLAG", help="a front-end flag of graupel-opt"
    )
    add("--precision", choices=["f64", "f32"])
    add("--math", choices=["fast", "strict"])
    add("--target", help="as for graupel-opt (default: this processor)")
    add("--allow-drop", action="append", default=[], metavar="GUARD", help="may change results")
    add("--allow-f32", action="append", default=[], metavar="PART", help="as for graupel-opt --f32")
    add("--error-budget", type=float, metavar="SHARE", help="of each output's peak, for f32 parts")

    add = parser.add_argument_group("the data").add_argument
    add("--input", metavar="FILE", help="NetCDF or a capture (default: generated clouds)")
    add("--also-input", action="append", default=[], metavar="FILE", help="a further workload")
    add(
        "--columns",
        type=_counts,
        metavar="N,...",
        help="repeat the input to these sizes for timing",
    )
    add("--set", action="append", default=[], type=_pair, metavar="NAME=VALUE", help="an argument")
    add("--dt", help="the time step in seconds (30)")
    add("--qnc", help="cloud droplets per cubic metre (100)")
    add("--run", action="append", default=[], metavar="FLAG", help="a data flag of graupel-run")

    add = parser.add_argument_group("the search").add_argument
    add("--budget", type=_seconds, default=300, metavar="SECONDS", help="(300)")
    add("--trials", type=_count, help="the most candidates to try")
    add("--jobs", type=_count, help="builds at once (one a core, up to 8)")
    add("--timeout", type=_seconds, default=120, metavar="SECONDS", help="for a build or run (120)")
    add("--folder", default="graupel-tuning", help="holds the search (graupel-tuning)")
    add("--step", choices=["build", "time", "choose"], help="only this step, as on a cluster")
    add("-o", "--output", metavar="FILE", help="the schedule (FOLDER/best.schedule)")
    add("--csv", metavar="FILE", help="the table of trials (FOLDER/trials.csv)")


def _has_sources(options: argparse.Namespace) -> bool:
    return bool(options.sources or options.source_dir or options.compile_commands)


def _program(options: argparse.Namespace) -> "Program":
    from graupel.program import kernel, lift

    if _has_sources(options):
        program = lift(
            *options.sources,
            entry=options.entry,
            guards=dict(options.guard),
            defines=options.defines,
            include=options.include,
            fflags=options.fflags,
            host_compiler=options.host_compiler,
            source_dirs=options.source_dir,
            compile_commands=options.compile_commands,
            options=options.opt,
        )
    else:
        program = kernel(options.entry or "graupel_run", options.defines)
    program = program.using(math=options.math, target=options.target)
    return program.precision(options.precision) if options.precision else program


def _check_outputs(options: argparse.Namespace) -> None:
    """Before the search, and not after five minutes of it."""
    named = (*options.sources, options.input, *options.also_input, options.compile_commands)
    inputs = [Path(name) for name in named if name]
    for output in [Path(name) for name in (options.output, options.csv) if name]:
        if output.exists() and any(each.exists() and output.samefile(each) for each in inputs):
            raise Error(f"the output {output} is also an input")
        if not output.parent.is_dir() and output.parent.resolve() != Path(options.folder).resolve():
            raise Error(f"cannot write {output}: there is no folder {output.parent}")


def _tune(options: argparse.Namespace) -> int:
    from graupel.tuning.measure import Workload
    from graupel.tuning.search import Tuner

    _check_outputs(options)
    tuner = Tuner(options.folder, jobs=options.jobs, timeout=options.timeout)
    flags = [f"--{name}={vars(options)[name]}" for name in ("dt", "qnc") if vars(options)[name]]
    workloads = [
        Workload(data, columns, dict(options.set), flags + options.run)
        for data in (options.input, *options.also_input)
        for columns in options.columns or [None]
    ]
    if options.step and len(workloads) > 1:
        raise Error("several workloads need the compiler and the machine at once; leave out --step")
    limits = {
        "budget": options.budget,
        "allow_drop": options.allow_drop,
        "allow_f32": [part for each in options.allow_f32 for part in each.split(",")],
        "error_budget": options.error_budget,
        "trials": options.trials,
    }
    if options.step == "build":
        print(f"{tuner.build(_program(options), **limits)} candidates wait in {options.folder}")
        return 0
    if options.step == "time":
        result = tuner.time(workloads[0], budget=options.budget)
    elif options.step == "choose":
        result = tuner.choose()
    else:
        result = tuner.run(_program(options), workloads, **limits)
    schedule = options.output or Path(options.folder, "best.schedule")
    table = options.csv or Path(options.folder, "trials.csv")
    result.save_schedule(schedule)
    result.to_csv(table)
    print(f"{result}\nThe schedule is in {schedule}, and the trials are in {table}.")
    return 0


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 for success, 1 for a refusal, and 130 when it is interrupted."""
    parser = argparse.ArgumentParser("graupel", description="Tunes and tries compiled kernels.")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_tune(commands.add_parser("tune", help="search for the fastest schedule"))
    _add_report(commands.add_parser("report", help="make a page of records, or check them"))
    commands.add_parser("doctor", help="say which targets can be built and run here")
    demo = commands.add_parser("demo", help="compile Graupel, check it, and time it")
    demo.add_argument("--folder", help="keep the libraries and files here")
    demo.add_argument("--columns", type=_count, default=40960, help="for timing (40960)")
    options = parser.parse_args(arguments)
    if options.command == "tune" and not _has_sources(options):
        for flag, given in (
            ("--guard", options.guard),
            ("-I", options.include),
            ("--fflags", options.fflags),
            ("--host-compiler", options.host_compiler),
            ("--opt", options.opt),
        ):
            if given:
                parser.error(f"{flag} needs sources")

    # A batch system ends a job with SIGTERM. That must end the tools that it runs, too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if options.command == "tune":
            return _tune(options)
        if options.command == "report":
            from graupel.report.command import report

            return report(
                options.folder, options.output, options.check, options.against, options.least
            )
        if options.command == "demo":
            from graupel.demo import demo as run_demo

            return run_demo(options.folder, options.columns)
        from graupel.doctor import doctor

        return doctor()
    except (Error, ImportError, OSError) as error:
        print(f"graupel: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        resumes = "; the same command resumes" * (options.command == "tune")
        print(f"graupel: interrupted{resumes}", file=sys.stderr)
        return 130


def _become(tool: str) -> NoReturn:
    try:
        path = _tools.find(tool)
    except Error as error:
        sys.exit(f"{tool}: error: {error}")
    # Python ignores these, and the tool would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(path, [tool, *sys.argv[1:]])


def opt() -> NoReturn:
    _become("graupel-opt")


def run() -> NoReturn:
    _become("graupel-run")
