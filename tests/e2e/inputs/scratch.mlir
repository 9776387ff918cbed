// y(i) = weights(1 + mod(i, 3)) * i * size, by way of three kinds of transient. Each gets two
// values, and is read at a subscript that only equals the written one at run time, so that it stays.
func.func private @real(%i: index) -> f64 {
  %whole = arith.index_cast %i : index to i64
  %real = arith.sitofp %whole : i64 to f64
  return %real : f64
}
sdf.program @scratch(%size64: i64 {sdf.name = "size"},
                     %y: !sdf.array<?xf64> {sdf.name = "y", sdf.intent = "out"}) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %far = arith.constant 100000 : index
  %size = arith.index_cast %size64 : i64 to index
  %n = sdf.extent %y, 0 : <?xf64>
  %weights = sdf.table "weights" dense<[0.5, 2.0, 4.0]> : tensor<3xf64> as <3xf64>
  %shared = sdf.transient "shared"(%size, %size) : <?x?xf64>
  %scale = func.call @real(%size) : (index) -> f64
  %zero = arith.constant 0.0 : f64
  %last = arith.maxsi %size, %c1 : index
  sdf.write %zero, %shared[%c1, %c1] : <?x?xf64>
  sdf.write %scale, %shared[%size, %size] : <?x?xf64>
  sdf.map "points" %i = %c1 to %n step %c1 {
    %large = sdf.transient "large" : <100000xf64>
    %sized = sdf.transient "sized"(%size) : <?xf64>
    %rest = arith.remsi %i, %c3 : index
    %place = arith.addi %rest, %c1 : index
    %weight = sdf.read %weights[%place] : <3xf64>
    %end = arith.maxsi %far, %place : index
    sdf.write %zero, %large[%c1] : <100000xf64>
    sdf.write %zero, %sized[%c1] : <?xf64>
    sdf.write %weight, %large[%far] : <100000xf64>
    %own = func.call @real(%i) : (index) -> f64
    sdf.write %own, %sized[%size] : <?xf64>
    %a = sdf.read %large[%end] : <100000xf64>
    %b = sdf.read %sized[%last] : <?xf64>
    %c = sdf.read %shared[%last, %last] : <?x?xf64>
    %ab = arith.mulf %a, %b : f64
    %abc = arith.mulf %ab, %c : f64
    sdf.write %abc, %y[%i] : <?xf64>
  } {threads = 1, vector = 4}
}
