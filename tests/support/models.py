"""Small models in a folder, built with gfortran as they are and with a generated module."""

import shlex
from pathlib import Path
from textwrap import dedent

from programs import OPT, run

DRIVER = """
program host
  use MODULE_NAME, only: work
  implicit none
  REAL_TYPE :: a(5)
  integer :: i
  a = [(0.3d0*i, i = 1, 5)]
  call work(5, a)
  print *, a
end program
"""


def kernel(body, before="", after="", declarations="", real="real(8)"):
    """A module `scheme`, whose subroutine `work(n, a)` has this body."""
    return (
        f"module scheme\n{before}\ncontains\nsubroutine work(n, a)\n{declarations}\n"
        f"integer, intent(in) :: n\n{real}, intent(inout) :: a(n)\n{body}\nend subroutine\n"
        f"{after}\nend module\n"
    )


class Model:
    def __init__(self, folder: Path):
        self.folder = folder
        self.cache = folder / "cache"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if name.lower().endswith((".f", ".h")) else dedent(text))
        return name

    def lift(self, *arguments, status=0):
        """Returns the messages."""
        output = () if "-o" in arguments else ("-o", "lifted.mlir")
        return run(
            OPT, *arguments, *output, status=status, cwd=self.folder, GRAUPEL_CACHE=self.cache
        )

    def error(self, *arguments):
        """The one error that these arguments give."""
        messages = self.lift(*arguments, status=1)
        errors = [line for line in messages.splitlines() if "error: " in line]
        assert len(errors) == 1, messages
        return errors[0]

    def output(self, files, module, flags="", real="real(8)", link=()):
        """What the driver prints. The model's `files` come in the order of their use."""
        flags = shlex.split(flags)
        objects = [f"{number}.o" for number in range(len(files))]
        for file, name in zip(files, objects, strict=True):
            run("gfortran", *flags, "-c", file, "-o", name, cwd=self.folder)
        self.write("host.F90", DRIVER.replace("MODULE_NAME", module).replace("REAL_TYPE", real))
        generated = ["k_mod.f90"] if link else []
        command = ["gfortran", *flags, "-ffree-form", *generated, "host.F90", *objects, *link]
        run(*command, "-o", "host", cwd=self.folder)
        return run(self.folder / "host", OMP_NUM_THREADS=2, OMP_WAIT_POLICY="passive")

    def agrees(self, files, *arguments, flags="", real="real(8)", emit="shared"):
        """Checks the library against gfortran with `flags`, and returns the compiler's messages."""
        math = ["--math=strict"] if emit == "shared" else []
        messages = self.lift(*arguments, *math, f"--emit={emit}", "-o", "libk.so")
        link = ["-L.", "-lk", f"-Wl,-rpath,{self.folder}"]
        expected = self.output(files, "scheme", flags, real)
        assert self.output(files, "k_mod", flags, real, link) == expected
        return messages
