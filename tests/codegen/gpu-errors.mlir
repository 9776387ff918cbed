// RUN: split-file %s %t
// RUN: not %opt %t/size.mlir --target=cuda:sm_90 --schedule=none --emit=llvm 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not %opt %t/block.mlir --target=hip:gfx942 --emit=llvm 2>&1 | FileCheck %s --check-prefix=BLOCK
// RUN: not %opt %t/sine.mlir --target=cuda:sm_70 2>&1 | FileCheck %s --check-prefix=CHIP
// RUN: not %opt %t/sine.mlir --target=hip:gfx90a:z80 2>&1 | FileCheck %s --check-prefix=HOST
// RUN: not env CUDA_HOME=%t %opt %t/sine.mlir --target=cuda:sm_90 --emit=shared -o %t/libsine.so 2>&1 | FileCheck %s --check-prefix=CUDA
// RUN: not env ROCM_PATH=%t %opt %t/sine.mlir --target=hip:gfx90a --emit=shared -o %t/libsine.so 2>&1 | FileCheck %s --check-prefix=ROCM
// RUN: not test -e %t/libsine.so

// SIZE: error: cannot allocate 'work' for a GPU: several of its extents depend on the contents of arrays
// BLOCK: error: 'block_size' must be an integer from 1 to 1024
// CHIP: error: unknown GPU 'sm_70'; after cuda: write one of sm_80,
// HOST: error: unknown processor 'z80'
// CUDA: error: cannot find {{.*}}; install the CUDA toolkit, version 12 or later, or set CUDA_HOME
// ROCM: error: cannot find {{.*}}; install ROCm's device libraries (Debian's rocm-device-libs), or set ROCM_PATH

//--- size.mlir
sdf.program @f(%n: !sdf.array<i32> {sdf.name = "n", sdf.intent = "inout"}) {
  %count = sdf.read %n[] : <i32>
  %size = arith.index_cast %count : i32 to index
  %work = sdf.transient "work"(%size, %size) : <?x?xi32>
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  sdf.write %zero, %work[%c1, %c1] : <?x?xi32>
  sdf.write %count, %work[%size, %size] : <?x?xi32>
  %first = sdf.read %work[%c1, %c1] : <?x?xi32>
  sdf.write %first, %n[] : <i32>
}

//--- block.mlir
sdf.program @f(%x: !sdf.array<4xi32> {sdf.name = "x", sdf.intent = "out"}) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  sdf.map "i" %i = %c1 to %c1 step %c1 {
    sdf.write %zero, %x[%i] : <4xi32>
  } {block_size = 2048}
}

//--- sine.mlir
sdf.program @f(%x: !sdf.array<f64> {sdf.name = "x", sdf.intent = "inout"}) {
  %angle = sdf.read %x[] : <f64>
  %sine = math.sin %angle : f64
  sdf.write %sine, %x[] : <f64>
}
