// What the lanes agree on stays scalar, and neighbouring elements move as one vector.
// RUN: %opt %s --schedule=none --math=strict --target=cpu:x86-64-v4 --emit=llvm | FileCheck %s

// CHECK-LABEL: define {{.*}} @graupel.kernel({{.*}} ptr noalias
// CHECK-NOT: gather
// CHECK-DAG: call double @exp(double
// CHECK-DAG: load <8 x double>
// CHECK-DAG: call <8 x double> @llvm.masked.load
// CHECK-DAG: call void @llvm.masked.store
// CHECK-NOT: gather
// CHECK-NOT: scatter
sdf.program @f(%n: i32 {sdf.name = "n"}, %s: f64 {sdf.name = "s"},
               %top: !sdf.array<?xi32> {sdf.name = "top", sdf.intent = "in"},
               %x: !sdf.array<?x?xf64> {sdf.name = "x", sdf.intent = "inout"}) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %columns = arith.index_cast %n : i32 to index
  %levels = sdf.extent %x, 1 : <?x?xf64>
  sdf.map "columns" %i = %c1 to %columns step %c1 {
    %factor = math.exp %s : f64
    %narrow = arith.index_cast %i : index to i32
    %next = arith.addi %narrow, %one : i32
    %j = arith.index_cast %next : i32 to index
    %start = sdf.read %x[%j, %c1] : <?x?xf64>
    %highest = sdf.read %top[%i] : <?xi32>
    %first = arith.index_cast %highest : i32 to index
    // Each lane starts at a level of its own, yet all walk the same level at once.
    %last = sdf.scan "levels" %k = %first to %levels step %c1 carry(%sum = %start) -> (f64) {
      %scaled = arith.mulf %sum, %factor : f64
      sdf.write %scaled, %x[%j, %k] : <?x?xf64>
      sdf.yield %scaled : f64
    }
  } {vector = 8}
}
