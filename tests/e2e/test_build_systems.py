"""What build systems and debuggers need: dependencies, static libraries, hashes and line tables."""

import hashlib
import re
import shutil

import pytest
from programs import OPT, ROOT, llvm_tool, run
from runner import runner

GRAUPEL = (ROOT / "kernels/graupel.f90", "--entry=graupel_run")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "a $#dir").mkdir()
    (tmp_path / "a $#dir/factor.inc").write_text("real(8), parameter :: factor = 2\n")
    (tmp_path / "scale.F90").write_text(
        'subroutine scale(x)\n#include "factor.inc"\n real(8) :: x(:)\n x = factor*x+OFFSET\nend\n'
    )
    return tmp_path


def compile_scale(project, *flags, offset=0, status=0):
    return run(
        OPT, "scale.F90", "-Ia $#dir", f"-DOFFSET={offset}", *flags, cwd=project, status=status
    )


@pytest.mark.parametrize("emit", ["shared", "baseline"])
def test_make_knows_of_includes_and_info_of_their_hashes(project, emit):
    compile_scale(project, f"--emit={emit}", "-o", "libscale.so", "-MD", "-MP")
    (project / "Makefile").write_text("libscale.so:\n\ttrue\ninclude libscale.d\n")
    run("make", "-q", cwd=project)
    include = project / "a $#dir/factor.inc"
    info = runner("info", project / "libscale.so")
    for file in (include, project / "scale.F90"):
        assert f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" in info
    include.unlink()
    run("make", "-q", cwd=project, status=1)


def test_a_rule_replaces_no_input_and_follows_no_failure(project):
    assert "also an input" in compile_scale(
        project, "-o", "k.mlir", "-MF", "a $#dir/factor.inc", status=1
    )
    assert "no folder" in compile_scale(project, "-o", "k.mlir", "-MF", "none/k.d", status=1)
    assert "-o FILE" in compile_scale(project, "-MD", status=2)
    compile_scale(project, "-o", "k.mlir", "-MD", offset="(", status=1)
    assert not list(project.glob("k.*"))


def test_a_program_links_two_static_libraries(project):
    for name, offset in (("one", 1), ("two", 2)):
        compile_scale(project, "--emit=static", "-o", f"lib{name}.a", offset=offset)
    (project / "host.c").write_text(
        '#include "one.h"\n#include "two.h"\n#include <stdio.h>\n'
        "int main(void) { double x = 10; const int64_t n = 1;\n"
        "  if (one_graupel_run(NULL, &x, &n) || two_graupel_run(NULL, &x, &n)) return 1;\n"
        '  printf("%g", x); }\n'
    )
    run("cc", "host.c", "libone.a", "libtwo.a", "-lm", "-ldl", "-lpthread", cwd=project)
    assert run(project / "a.out") == "44"
    assert ".eh_frame" in run(llvm_tool("llvm-readelf"), "--sections", project / "libone.a")
    assert "libNAME.a" in compile_scale(project, "--emit=static", "-o", "libone.so", status=1)


def instructions(assembly):
    lines = [re.sub(r"\s*(#|//|;).*", "", line) for line in assembly.splitlines()]
    return [
        re.sub(r"\$?L_?\w*\d+", "LABEL", line) for line in lines if re.match(r"\s+[@a-z]", line)
    ]


@pytest.mark.parametrize("target", ["cpu:x86-64-v3", "cpu:x86-64-v4", "cuda:sm_90", "hip:gfx90a"])
def test_line_tables_change_no_instruction(target):
    if target.startswith("cuda") and not shutil.which("ptxas"):
        pytest.skip("needs the CUDA toolkit")
    plain, located = (
        run(OPT, *GRAUPEL, f"--target={target}", "--emit=asm", *g) for g in ((), ("-g",))
    )
    assert len(instructions(plain)) > 1000
    assert instructions(located) == instructions(plain)
    assert str(ROOT / "kernels") in located
    assert len(set(re.findall(r"\.loc\s+\d+ (\d+)", located))) > 100


def test_a_library_has_the_fortrans_lines(build):
    table = run(llvm_tool("llvm-objdump"), "--disassemble", "--line-numbers", build(*GRAUPEL, "-g"))
    lines = GRAUPEL[0].read_text().splitlines()
    shown = {
        lines[int(n) - 1] for n in re.findall(re.escape(f"{GRAUPEL[0]}:") + r"([1-9]\d*)", table)
    }
    assert any("exp(" in line for line in shown)
    assert not any(line.lstrip().startswith("!") for line in shown)
