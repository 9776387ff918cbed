// A sweep over a tile fetches the next level ahead, once for each argument.
// RUN: %opt %s --schedule=none --target=cpu:x86-64-v4 --emit=llvm | FileCheck %s
// With AVX2, masks cross branches without being packed, and constants need no register.
// RUN: sed 's/vector = 8/vector = 4/' %s > %t.mlir
// RUN: %opt %t.mlir --schedule=none --target=cpu:x86-64-v3 --emit=asm \
// RUN:   | FileCheck %s --check-prefix=AVX2 --implicit-check-not=vpack --implicit-check-not=vpmovsx

// Whole vectors, then the tail.
// CHECK-COUNT-2: call void @llvm.prefetch
// CHECK-NOT: call void @llvm.prefetch
// AVX2: vfmadd{{.*}} .Llanes
sdf.program @f(%x: !sdf.array<?x?xf64> {sdf.name = "x", sdf.intent = "inout"}) {
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0.0 : f64
  %n = sdf.extent %x, 0 : <?x?xf64>
  %m = sdf.extent %x, 1 : <?x?xf64>
  sdf.map "tiles" %first = %c1 to %n step %c64 {
    %end = arith.addi %first, %c63 : index
    %last = arith.minsi %end, %n : index
    sdf.scan "levels" %k = %c1 to %m step %c1 {
      sdf.map "columns" %i = %first to %last step %c1 {
        %old = sdf.read %x[%i, %k] : <?x?xf64>
        %positive = arith.cmpf ogt, %old, %zero : f64
        scf.if %positive {
          %new = math.exp %old : f64
          sdf.write %new, %x[%i, %k] : <?x?xf64>
        }
      } {prefetch = 1, vector = 8}
    }
  } {threads = 1}
}
