// RUN: %opt %s --sdf-normalize | FileCheck %s --implicit-check-not=sdf.transient
// RUN: %same %s n=11 -- --sdf-normalize

// CHECK: sdf.map "i"
sdf.program @p(%n: i32 {sdf.name = "n"},
               %a: !sdf.array<?xf64> {sdf.name = "a", sdf.intent = "inout"}) {
  %c1 = arith.constant 1 : index
  %last = arith.index_cast %n : i32 to index
  %square = sdf.transient "square" : <f64>
  sdf.scan "i" %i = %c1 to %last step %c1 {
    %x = sdf.read %a[%i] : <?xf64>
    %xx = arith.mulf %x, %x : f64
    sdf.write %xx, %square[] : <f64>
    %y = sdf.read %square[] : <f64>
    sdf.write %y, %a[%i] : <?xf64>
  }
}
