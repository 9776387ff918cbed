"""Times graupel-opt from Fortran to a library, on Graupel and on ever longer kernels."""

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


def processor_seconds(folder: Path, *arguments: str | Path) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    output = ("--emit=shared", "-o", str(folder / "libkernel.so"))
    subprocess.run([ROOT / "build/bin/graupel-opt", *arguments, *output], check=True)
    return used() - before


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        seconds = processor_seconds(folder, ROOT / "kernels/graupel.f90", "--entry=graupel_run")
        print(f"Graupel: {seconds:.2f} s")
        for statements in (10, 100, 1000):
            write_long_kernel(folder / "long.f90", statements)
            seconds = processor_seconds(folder, folder / "long.f90")
            print(f"{statements} guarded statements: {seconds:.2f} s")


if __name__ == "__main__":
    main()
