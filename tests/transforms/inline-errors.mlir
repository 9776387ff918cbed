// RUN: not %opt %s --sdf-inline 2>&1 | FileCheck %s

func.func private @forever(%x: f64) -> f64 {
  // CHECK: inline-errors.mlir:[[@LINE+1]]:{{.*}} error: cannot inline 'forever': it is recursive
  %y = func.call @forever(%x) : (f64) -> f64
  return %y : f64
}
sdf.program @p(%x: f64 {sdf.name = "x"}) {
  %y = func.call @forever(%x) : (f64) -> f64
}
