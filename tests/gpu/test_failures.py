"""What emulated kernels report: the lowest failure and its place, texts, and error codes."""

import pytest
from cases import matrices, refusal
from catalogue import DEVICE, MOCK, ROOT, TARGET, compile_library, get
from emulation import compile_kernels
from library import KERNEL_FAILED
from programs import run

pytestmark = [
    pytest.mark.mock,
    pytest.mark.skipif(DEVICE == "hip", reason="AMD's kernels are not emulated"),
]
EMULATE = """#include <dlfcn.h>
void mock_emulate(void *);
__attribute__((constructor)) static void start(void) {
  mock_emulate(dlopen("./kernels.so", RTLD_NOW));
}
"""


def test_the_lowest_failure_is_reported_once_with_its_place(gpu, load):
    library, arguments = load("checked"), matrices(700, 4)
    arguments["b"][[540, 541, 699], [2, 1, 1]] = -1
    place = "b is negative at kernels.f90:51, i = 541, k = 3"
    resident = gpu.upload(arguments)
    library.launch(**resident)
    assert refusal(KERNEL_FAILED, library.wait) == f"{place} (at iteration 541)"
    library.wait()
    library.limit_memory(30_000)
    assert refusal(KERNEL_FAILED, library.call_host, **arguments).startswith(f"{place} (in columns")


@pytest.mark.parametrize(
    ("source", "module", "entry", "macro"),
    [
        ("error-codes.F90", "errors", "column", "WORK=column"),
        ("error-codes.F90", "errors", "goes_on", "WORK=goes_on"),
        ("messages.F90", "messages", "composes", "WORK=composes"),
        ("module-forms.F90", "forms", "halves", "ELEMENTAL_ENTRY"),
    ],
)
def test_the_module_returns_what_the_source_does(tmp_path, source, module, entry, macro):
    source = ROOT / "tests/frontend" / source
    flags = (source, f"--entry={entry}", f"--target={TARGET}", "--math=strict")
    compile_library(flags, tmp_path / "libgpu.so")
    compile_kernels(flags, tmp_path / "kernels.so")
    (tmp_path / "emulate.c").write_text(EMULATE)
    fortran = ("gfortran", "-cpp", f"-D{macro}")
    run(*fortran, f"-DHOST={module}", source, "-o", "original", cwd=tmp_path)
    run(*fortran, "-fopenacc", "-fsyntax-only", "gpu_mod.f90", cwd=tmp_path)
    run(*fortran, "-std=f2008", "-c", "gpu_mod.f90", cwd=tmp_path)
    link = ("emulate.c", "gpu_mod.o", "libgpu.so", get(f"mock/{MOCK}"), "-Wl,-rpath,$ORIGIN")
    run(*fortran, "-DHOST=gpu_mod", source, *link, "-o", "host", cwd=tmp_path)
    assert run(tmp_path / "host", cwd=tmp_path) == run(tmp_path / "original")
