// RUN: split-file %s %t
// RUN: not %opt %t/unknown.mlir --schedule=none --emit=llvm 2>&1 | FileCheck %t/unknown.mlir
// RUN: not %opt %t/half.mlir --schedule=none --emit=llvm 2>&1 | FileCheck %t/half.mlir
// RUN: not %opt %t/recursive.mlir --schedule=none --emit=llvm 2>&1 | FileCheck %t/recursive.mlir
// RUN: not %opt %t/external.mlir --schedule=none --emit=llvm 2>&1 | FileCheck %t/external.mlir

//--- unknown.mlir
sdf.program @f(%n: i64 {sdf.name = "n"}, %y: !sdf.array<i64> {sdf.name = "y", sdf.intent = "out"}) {
  %one = arith.constant 1 : i64
  // CHECK: unknown.mlir:[[@LINE+1]]:{{.*}} error: cannot compile 'scf.for': use sdf,
  scf.for %i = %one to %n step %one : i64 {
    sdf.write add %i, %y[] : <i64>
  }
}

//--- half.mlir
sdf.program @f(%x: f32 {sdf.name = "x"}, %y: !sdf.array<f32> {sdf.name = "y", sdf.intent = "out"}) {
  // CHECK: error: cannot compile 'arith.truncf' with a value of type 'f16'
  %half = arith.truncf %x : f32 to f16
  %back = arith.extf %half : f16 to f32
  sdf.write %back, %y[] : <f32>
}

//--- recursive.mlir
func.func private @again(%x: f32) -> f32 {
  // CHECK: error: cannot inline 'again': it is recursive
  %r = func.call @again(%x) : (f32) -> f32
  return %r : f32
}
sdf.program @f(%x: f32 {sdf.name = "x"}, %y: !sdf.array<f32> {sdf.name = "y", sdf.intent = "out"}) {
  %r = func.call @again(%x) : (f32) -> f32
  sdf.write %r, %y[] : <f32>
}

//--- external.mlir
func.func private @elsewhere(f32) -> f32
sdf.program @f(%x: f32 {sdf.name = "x"}, %y: !sdf.array<f32> {sdf.name = "y", sdf.intent = "out"}) {
  // CHECK: error: cannot compile the call of 'elsewhere': it needs a body
  %r = func.call @elsewhere(%x) : (f32) -> f32
  sdf.write %r, %y[] : <f32>
}
