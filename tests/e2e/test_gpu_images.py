"""The images in GPU libraries, as far as they can be judged without a card."""

import os
import re
import shutil
from pathlib import Path

import crowded
import pytest
from programs import BIN, OPT, ROOT, llvm_tool, run

ROCM = (os.environ.get("ROCM_PATH", "/opt/rocm"), "/usr/lib/x86_64-linux-gnu")
OCML = [file for root in ROCM for file in Path(root).glob("amdgcn/bitcode/ocml.bc")]
needs_rocm = pytest.mark.skipif(not OCML, reason="ROCm's device libraries are not installed")
needs_cuda = pytest.mark.skipif(not shutil.which("ptxas"), reason="CUDA is not installed")
EM_CUDA, EM_AMDGPU = 190, 224
SOURCE = """
subroutine f(n, x, on, a, b)
  logical, intent(in) :: on
  real(4), intent(in) :: x
  real(8) :: a(n, 3), b(n)
  do i = 1, n
    if (b(i) > 9) error stop 'too large'
    if (on) a(i,2) = sin(b(i))**x + log(a(i,1)) + tanh(x*real(b(i)))
  end do
end
"""


def extract(library, machine, folder):
    data = library.read_bytes()
    (start,) = (
        found.start()
        for found in re.finditer(b"\x7fELF", data)
        if int.from_bytes(data[found.start() + 18 : found.start() + 20], "little") == machine
    )
    (folder / "image").write_bytes(data[start:])
    return folder / "image"


def read_kernels(image, chip):
    """Each kernel's part of the code object's metadata, by its name."""
    assert chip in run(llvm_tool("llvm-readelf"), "--file-header", image)
    symbols = run(llvm_tool("llvm-readelf"), "--dyn-syms", image)
    assert not re.search(r" UND +\S", symbols)
    notes = run(llvm_tool("llvm-readelf"), "--notes", image)
    assert f"amdgcn-amd-amdhsa--{chip}" in notes
    parts = re.split(r"(?m)^  - (?=\.)", notes)[1:]
    kernels = {re.search(r"(?m)^    \.name: +(\w+)", part)[1]: part for part in parts}
    for name, part in kernels.items():
        assert f"{name}.kd" in symbols
        assert field(part, "wavefront_size") == 64
        assert re.search(r"\.uses_dynamic_stack: +false", part)
    return kernels


def field(metadata, name):
    return int(re.search(rf"\.{name}: +(\d+)", metadata)[1])


@needs_rocm
@pytest.mark.parametrize(("chip", "precision"), [("gfx90a", "f32"), ("gfx942", "f64")])
def test_graupel_for_amd(graupel, tmp_path, chip, precision):
    library = graupel(f"--target=hip:{chip}", f"--precision={precision}")
    kernels = read_kernels(extract(library, EM_AMDGPU, tmp_path), chip)
    described = run(BIN / "graupel-run", "info", library)
    assert kernels
    for name, metadata in kernels.items():
        assert field(metadata, "max_flat_workgroup_size") % 64 == 0
        assert 0 < field(metadata, "vgpr_count") <= 256
        assert re.search(rf"{name}\b.*\b{field(metadata, 'vgpr_count')}\b", described)


@needs_rocm
@pytest.mark.parametrize(("kernel", "chip"), [("burgers", "gfx942"), ("vlasov", "gfx90a")])
def test_grid_kernels_for_amd(build, tmp_path, kernel, chip):
    library = build(ROOT / f"kernels/{kernel}.mlir", f"--target=hip:{chip}")
    kernels = read_kernels(extract(library, EM_AMDGPU, tmp_path), chip)
    assert any("_parts" in name for name in kernels)
    assert all(field(each, "private_segment_fixed_size") == 0 for each in kernels.values())


@needs_rocm
@pytest.mark.parametrize("chip", ["gfx90a", "gfx942"])
def test_amds_arguments_lie_where_the_runtime_puts_them(build, tmp_path, chip):
    (tmp_path / "f.f90").write_text(SOURCE)
    arguments = (tmp_path / "f.f90", f"--target=hip:{chip}", "--math=strict")
    kernels = read_kernels(extract(build(*arguments), EM_AMDGPU, tmp_path), chip)
    code = run(OPT, *arguments, "--emit=llvm")
    assert len(kernels) == 2
    for name, metadata in kernels.items():
        signature = re.search(rf"@{name}\((.*)\)", code)[1]
        expected, offset = [], 0
        for kind in re.findall(r"(?:^|, )(ptr|i64|i32|float) ", signature):
            size = 4 if kind in ("i32", "float") else 8
            offset += -offset % size
            expected.append(
                (str(offset), str(size), "global_buffer" if kind == "ptr" else "by_value")
            )
            offset += size
        found = re.findall(r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +(\w+)", metadata)
        assert found == expected
        assert {"4", "8"} == {size for _, size, _ in found}


@needs_rocm
def test_many_parameters_fit_amds_launches(build, tmp_path):
    (tmp_path / "f.f90").write_text(crowded.SOURCE)
    library = build(tmp_path / "f.f90", "--target=hip:gfx942", "--math=strict")
    kernels = read_kernels(extract(library, EM_AMDGPU, tmp_path), "gfx942")
    assert "write_parameters" in kernels
    for metadata in kernels.values():
        assert field(metadata, "kernarg_segment_size") <= 4096
        assert "hidden_" not in metadata


@needs_rocm
@pytest.mark.parametrize(
    "folder",
    ["lib/llvm-17/lib/clang/17", "lib/clang/18", "lib/llvm/lib/clang/22/lib"],
    ids=["debian", "fedora", "rocm"],
)
def test_amds_library_is_found_among_clangs_resources(tmp_path, folder):
    (tmp_path / "f.f90").write_text(SOURCE)
    (tmp_path / folder).mkdir(parents=True)
    (tmp_path / folder / "amdgcn").symlink_to(OCML[0].parents[1])
    arguments = (OPT, tmp_path / "f.f90", "--target=hip:gfx90a", "--math=strict", "--emit=llvm")
    assert run(*arguments, ROCM_PATH=tmp_path) == run(*arguments)


@needs_cuda
@pytest.mark.parametrize("chip", ["sm_80", "sm_90"])
def test_cuda_has_machine_code_and_ptx(build, tmp_path, chip):
    source = ROOT / "tests/codegen/gpu-kernels.f90"
    library = build(source, f"--target=cuda:{chip}", "--math=strict")
    symbols = run(llvm_tool("llvm-readelf"), "--symbols", extract(library, EM_CUDA, tmp_path))
    assert "kernel1_i_1_wide" in symbols
    assert f".version 7.8\n.target {chip}\n".encode() in library.read_bytes()
    assert b".extern" not in library.read_bytes()


@needs_cuda
def test_builds_are_reproducible_and_the_host_can_be_chosen(build):
    arguments = (ROOT / "tests/codegen/gpu-kernels.f90", "--target=cuda:sm_90:neoverse-v2")
    library = build(*arguments)
    assert "AArch64" in run(llvm_tool("llvm-readelf"), "--file-header", library)
    assert library.read_bytes() == build(*arguments, "--math=fast").read_bytes()
