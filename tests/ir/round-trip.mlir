// RUN: graupel-opt %s -o %t.mlir
// RUN: graupel-opt %t.mlir | diff - %t.mlir
// RUN: %opt %t.mlir | FileCheck %s

// CHECK: module attributes {sdf.version = 1 : i64}
sdf.program @every_op(
    %n: i32 {sdf.name = "n"},
    // CHECK: %a: !sdf.array<?x4xf64> {sdf.intent = "inout", sdf.name = "a"}
    %a: !sdf.array<?x4xf64> {sdf.intent = "inout", sdf.name = "a"},
    %peak: !sdf.array<f64> {sdf.intent = "out", sdf.name = "peak"}) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %true = arith.constant true
  %zero = arith.constant 0.0 : f64
  %last = arith.index_cast %n : i32 to index
  // CHECK: sdf.shape %a[%{{.*}}, %c4] : <?x4xf64>
  sdf.shape %a[%last, %c4] : <?x4xf64>
  // CHECK: sdf.expect %a[%c1, %c1] to [%{{.*}}, %c4] if %true
  sdf.expect %a[%c1, %c1] to [%last, %c4] if %true : <?x4xf64>
  // CHECK: sdf.extent %a, 0
  %size = sdf.extent %a, 0 : <?x4xf64>
  // CHECK: %list = sdf.transient "list"(%{{.*}}) : <?xi32>
  %list = sdf.transient "list"(%size) : <?xi32>
  %count = sdf.transient "count" : <index>
  // CHECK: %w = sdf.table "w" dense<{{.*}}> : tensor<4xf64> as <4xf64>
  %w = sdf.table "w" dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf64> as <4xf64>
  // CHECK: sdf.map "both" %{{.*}} = %c1 to %c4 step %c1, %{{.*}} = %c1 to %{{.*}} step %c1 {
  // CHECK: } {threads = 2 : i64, vector = 4 : i64}
  sdf.map "both" %k = %c1 to %c4 step %c1, %i = %c1 to %last step %c1 {
    sdf.write %zero, %a[%i, %k] : <?x4xf64>
  } {threads = 2, vector = 4}
  sdf.map "columns" %i = %c1 to %last step %c1 {
    // CHECK: sdf.scan "levels" %{{.*}} = %c1 to %c4 step %c1 carry(%{{.*}} = %{{.*}}) -> (f64)
    %total = sdf.scan "levels" %k = %c1 to %c4 step %c1 carry(%sum = %zero) -> (f64) {
      %value = sdf.read %w[%k] : <4xf64>
      %next = arith.addf %sum, %value : f64
      sdf.yield %next : f64
    }
    // CHECK: sdf.write max %{{.*}}, %peak[] : <f64>
    sdf.write max %total, %peak[] : <f64>
    %empty = arith.cmpf ole, %total, %zero : f64
    // CHECK: %DRY = sdf.guard "DRY" negated
    %dry = sdf.guard "DRY" negated %empty
    scf.if %dry {
      // CHECK: sdf.append %{{.*}}, %list, %count : <?xi32>, <index>
      sdf.append %i, %list, %count : <?xi32>, <index>
      // CHECK: sdf.fail "dry"
      sdf.fail "dry"
    }
  }
}
