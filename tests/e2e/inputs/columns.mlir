// For columns first..last and levels 1..levels: a = a*factor + b, and total = the sum of a's levels.
// It has a threaded vector map, shared scratch, and scratch private to each thread.
sdf.program @columns(
    %first: i32 {sdf.name = "first"}, %last: i32 {sdf.name = "last"},
    %levels: i32 {sdf.name = "levels"}, %factor: f64 {sdf.name = "factor"},
    %a: !sdf.array<?x?xf64> {sdf.intent = "inout", sdf.name = "a"},
    %b: !sdf.array<?x?xf64> {sdf.intent = "in", sdf.name = "b"},
    %total: !sdf.array<?xf64> {sdf.intent = "out", sdf.name = "total"}) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %i0 = arith.index_cast %first : i32 to index
  %i1 = arith.index_cast %last : i32 to index
  %k1 = arith.index_cast %levels : i32 to index
  %any = arith.cmpi sle, %i0, %i1 : index
  sdf.expect %a[%i0, %c1] to [%i1, %k1] if %any : <?x?xf64>
  sdf.expect %b[%i0, %c1] to [%i1, %k1] if %any : <?x?xf64>
  sdf.expect %total[%i0] to [%i1] if %any : <?xf64>
  %sums = sdf.transient "sums"(%i1) : <?xf64>
  sdf.scan "levels" %k = %c1 to %k1 step %c1 {
    sdf.map "update" %i = %i0 to %i1 step %c1 {
      %x = sdf.read %a[%i, %k] : <?x?xf64>
      %y = sdf.read %b[%i, %k] : <?x?xf64>
      %scaled = arith.mulf %x, %factor : f64
      %new = arith.addf %scaled, %y : f64
      sdf.write %new, %a[%i, %k] : <?x?xf64>
    } {threads = 16, vector = 8}
  }
  sdf.map "add" %i = %i0 to %i1 step %c1 {
    %column = sdf.transient "column"(%k1) : <?xf64>
    sdf.scan "copy" %k = %c1 to %k1 step %c1 {
      %x = sdf.read %a[%i, %k] : <?x?xf64>
      sdf.write %x, %column[%k] : <?xf64>
    }
    %sum = sdf.scan "sum" %k = %c1 to %k1 step %c1 carry(%partial = %zero) -> (f64) {
      %x = sdf.read %column[%k] : <?xf64>
      %next = arith.addf %partial, %x : f64
      sdf.yield %next : f64
    }
    sdf.write %sum, %sums[%i] : <?xf64>
  } {threads = 3}
  sdf.map "store" %i = %i0 to %i1 step %c1 {
    %sum = sdf.read %sums[%i] : <?xf64>
    sdf.write %sum, %total[%i] : <?xf64>
  }
}
