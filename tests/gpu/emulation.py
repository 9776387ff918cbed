"""Builds the CUDA kernels of a program for the processor, so that the driver's mock runs them."""

import re
from pathlib import Path

from programs import OPT, llvm_tool, run

SIZES = {"ptr": 8, "i64": 8, "double": 8, "i32": 4, "float": 4}


def write_entry(name, parameters):
    """NAME.sizes lists the parameters' bytes, and NAME.unpack takes each from a word of its own."""
    types = re.findall(r"(?:^|, )(ptr|i64|double|i32|float) ", parameters)
    sizes = "".join(f"\\{SIZES[each]:02}" for each in types)
    lines = [
        f'@{name}.sizes = constant [{len(types) + 1} x i8] c"{sizes}\\00"',
        f"define void @{name}.unpack(ptr %words) {{",
    ]
    for n, each in enumerate(types):
        lines += [
            f"%a{n} = getelementptr i64, ptr %words, i64 {n}",
            f"%v{n} = load {each}, ptr %a{n}",
        ]
    values = ", ".join(f"{each} %v{n}" for n, each in enumerate(types))
    return "\n".join([*lines, f"call void @{name}({values})", "ret void", "}", ""])


def compile_kernels(arguments, path):
    source = path.with_suffix(".ll")
    run(OPT, *arguments, "--emit=llvm", "-o", source)
    text = re.sub(r'(?m) addrspace\(\d\)| syncscope\("\w+"\)|^target .*', "", source.read_text())
    text = re.sub(r"@llvm\.(nvvm[\w.]+)", lambda call: "@" + call[1].replace(".", "_"), text)
    text, count = re.subn(r'asm "rcp.approx.ftz.f32[^"]*", "=f,f"', "@nvvm_rcp_approx_ftz_f", text)
    if count and "declare float @nvvm_rcp_approx_ftz_f" not in text:
        text += "declare float @nvvm_rcp_approx_ftz_f(float)\n"
    # Here a barrier is a call like any other, during which other threads touch memory.
    text = re.sub(r"(?m)^(attributes #\d+ = ).*", r"\1{ nounwind }", text).replace(" immarg", "")
    kernels = re.findall(r"(?m)^define ptx_kernel void @(\w+)\((.*)\)", text)
    source.write_text(text.replace("ptx_kernel ", "") + "".join(write_entry(*k) for k in kernels))
    emulator = Path(__file__).with_name("inputs") / "emulator.c"
    options = ("-shared", "-fPIC", "-Wl,--no-undefined", "-Wno-override-module")
    run(
        llvm_tool("clang"),
        *options,
        f"-DHAS_BARRIERS={int('@nvvm_barrier' in text)}",
        source,
        emulator,
        "-lm",
        "-o",
        path,
    )
