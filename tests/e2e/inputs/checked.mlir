// y = x/divisor, which fails at a negative x. It has an explicit shape and a static one.
sdf.program @checked(
    %n: i32 {sdf.name = "n"},
    %divisor: !sdf.array<2xf32> {sdf.intent = "in", sdf.name = "divisor"},
    %x: !sdf.array<?xf32> {sdf.intent = "in", sdf.name = "x"},
    %y: !sdf.array<?xf32> {sdf.intent = "out", sdf.name = "y"}) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %count = arith.index_cast %n : i32 to index
  sdf.shape %x[%count] : <?xf32>
  sdf.shape %y[%count] : <?xf32>
  %by = sdf.read %divisor[%c1] : <2xf32>
  sdf.map "points" %i = %c1 to %count step %c1 {
    %value = sdf.read %x[%i] : <?xf32>
    %negative = arith.cmpf olt, %value, %zero : f32
    scf.if %negative {
      sdf.fail "x is negative, 100%s \"sure\""
    }
    %quotient = arith.divf %value, %by : f32
    sdf.write %quotient, %y[%i] : <?xf32>
  } {threads = 1}
}
