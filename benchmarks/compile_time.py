"""Times graupel-opt from Fortran to a library, on Graupel and on ever longer kernels, and the
schedule alone on kernels with ever more loops."""

import resource
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def write_long_kernel(path: Path, statements: int) -> None:
    """A column kernel whose body is a chain of guarded statements."""
    guarded = "".join(
        f"if (a(i,k) > {number}.5d-3) then\n"
        f"f(i) = f(i) + exp(-a(i,k)*{number + 1})\nb(i,k) = b(i,k)*0.5d0 + f(i)\nend if\n"
        for number in range(statements)
    )
    path.write_text(
        "subroutine long(n, m, a, b, f)\nreal(8) :: a(n,m), b(n,m), f(n)\n"
        f"do k = 1, m\ndo i = 1, n\n{guarded}end do\nend do\nend subroutine\n"
    )


def write_many_loops(path: Path, loops: int, levels_each: bool) -> None:
    """Column loops that talk through work arrays, in one level loop or each in its own."""
    level = ",k" * levels_each
    body = ""
    for number in range(loops):
        this, before = f"w{number % 8}(i{level})", f"w{(number - 1) % 8}(i{level})"
        loop = f"do i = 1, n\n{this} = {before if number else 'b(i,k-1)'}*a(i,k) + {number}\n"
        loop += (
            f"if ({this} > 0) b(i,k) = b(i,k-1) + {this}\nend do\n"
            if number % 4 == 3
            else "end do\n"
        )
        body += f"do k = 2, m\n{loop}end do\n" if levels_each else loop
    work = ", ".join(f"w{number}(n{',m' * levels_each})" for number in range(8))
    body = body if levels_each else f"do k = 2, m\n{body}end do\n"
    path.write_text(f"subroutine many(n, m, a, b)\nreal(8) :: a(n,m), b(n,m), {work}\n{body}end\n")


def processor_seconds(*arguments: str | Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run([ROOT / "build/bin/graupel-opt", *arguments], check=True)
    return used() - before


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        library = ("--emit=shared", "-o", str(folder / "libkernel.so"))
        seconds = processor_seconds(ROOT / "kernels/graupel.f90", "--entry=graupel_run", *library)
        print(f"Graupel: {seconds:.2f} s")
        for statements in (10, 100, 1000):
            write_long_kernel(folder / "long.f90", statements)
            seconds = processor_seconds(folder / "long.f90", *library)
            print(f"{statements} guarded statements: {seconds:.2f} s")
        for levels_each in (False, True):
            times = []
            for loops in (100, 1000):
                write_many_loops(folder / "many.f90", loops, levels_each)
                processor_seconds(folder / "many.f90", "-o", folder / "many.mlir")
                schedule = (folder / "many.mlir", "--schedule=auto", "-o", folder / "auto.mlir")
                times.append(min(processor_seconds(*schedule) for _ in range(3)))
            print(
                f"scheduling 100 and 1000 {'level' if levels_each else 'column'} loops: "
                f"{times[0]:.2f} and {times[1]:.2f} s, {times[1] / times[0]:.1f} times as long"
            )


if __name__ == "__main__":
    main()
