// The columns of r are the functions of FUNCTIONS in catalogue.py.
sdf.program @functions(%x: !sdf.array<?xf64> {sdf.name = "x", sdf.intent = "in"},
                       %y: !sdf.array<?xf64> {sdf.name = "y", sdf.intent = "in"},
                       %r: !sdf.array<?x?xf64> {sdf.name = "r", sdf.intent = "out"}) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %n = sdf.extent %x, 0 : <?xf64>
  sdf.map "points" %i = %c1 to %n step %c1 {
    %a = sdf.read %x[%i] : <?xf64>
    %b = sdf.read %y[%i] : <?xf64>
    %exp2 = math.exp2 %a : f64
    sdf.write %exp2, %r[%i, %c1] : <?x?xf64>
    %exp = math.exp %a : f64
    sdf.write %exp, %r[%i, %c2] : <?x?xf64>
    %log2 = math.log2 %a : f64
    sdf.write %log2, %r[%i, %c3] : <?x?xf64>
    %log = math.log %a : f64
    sdf.write %log, %r[%i, %c4] : <?x?xf64>
    %log10 = math.log10 %a : f64
    sdf.write %log10, %r[%i, %c5] : <?x?xf64>
    %exact = arith.divf %a, %b : f64
    sdf.write %exact, %r[%i, %c6] : <?x?xf64>
    %estimated = arith.divf %a, %b fastmath<arcp> : f64
    sdf.write %estimated, %r[%i, %c7] : <?x?xf64>
  } {block_size = 128}
}
