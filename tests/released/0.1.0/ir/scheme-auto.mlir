module attributes {sdf.math = "fast", sdf.schedule = "sdf-inline,sdf-normalize,sdf-unroll{most=8},sdf-scalarize,sdf-defer,sdf-hoist-maps{from-scans=false},sdf-fuse{most-shift=2 whole-nests=false},sdf-shrink{most-window=4},sdf-carry,sdf-peel,sdf-search-to-flags,sdf-fuse{most-shift=2 whole-nests=false},sdf-shrink{most-window=4},sdf-algebra,sdf-powers,sdf-reciprocals,sdf-algebra,sdf-share,sdf-defer,sdf-blend{most=12},sdf-contract,sdf-tile{size=512},sdf-sink-maps,sdf-vectorize{width=2},sdf-thread{grain=0}", sdf.version = 1 : i64} {
  sdf.program @scheme_run(
      %dt: f64 {sdf.name = "dt"} loc("scheme.F90":19:28),
      %air_heat: !sdf.array<?x?xf64> {sdf.intent = "inout", sdf.name = "air_heat"} loc("scheme.F90":20:35),
      %air_heat_lbound1: i32 {sdf.name = "air_heat_lbound1"} loc("scheme.F90":20:35),
      %air_heat_lbound2: i32 {sdf.name = "air_heat_lbound2"} loc("scheme.F90":20:35),
      %air_ground_albedo: f64 {sdf.name = "air_ground_albedo"} loc("scheme.F90":20:35),
      %rise: !sdf.array<?xf64> {sdf.intent = "out", sdf.name = "rise"} loc("scheme.F90":21:29),
      %extra: !sdf.array<?xf64> {sdf.intent = "in", sdf.name = "extra"} loc("scheme.F90":22:38),
      %extra_present: i1 {sdf.name = "extra_present"} loc("scheme.F90":22:38),
      %errflg: !sdf.array<i32> {sdf.intent = "out", sdf.name = "errflg"} loc("scheme.F90":24:29),
      %factor: f64 {sdf.name = "factor"} loc("scheme.F90":10:28)) attributes {fortran_module = "scheme", sdf.interface = {entry = {dummies = [{intent = "in", name = "dt", parts = [{argument = "dt"}]}, {intent = "inout", module = "scheme_types", name = "air", parts = [{argument = "air_heat", holder = "allocatable", path = "%heat"}, {argument = "air_heat_lbound1", dimension = 1 : i64, holder = "allocatable", inquiry = "lbound", path = "%heat"}, {argument = "air_heat_lbound2", dimension = 2 : i64, holder = "allocatable", inquiry = "lbound", path = "%heat"}, {argument = "air_ground_albedo", path = "%ground%albedo"}], type = "state"}, {intent = "out", name = "rise", parts = [{argument = "rise"}]}, {intent = "in", name = "extra", optional, parts = [{argument = "extra"}, {argument = "extra_present", inquiry = "present"}]}, {intent = "out", name = "errmsg", text = "", type = "character"}, {intent = "out", name = "errflg", parts = [{argument = "errflg"}]}], module = "scheme", name = "scheme_run"}, errors = [{codes = {errflg = 3 : i64}, dummy = "errmsg", message = "the time step must be positive"}], init = {dummies = [{intent = "in", name = "factor", parts = [{argument = "factor"}]}], module = "scheme", name = "scheme_init"}}} {
    %cst = arith.constant 0.33333333333333331 : f64 loc("scheme.F90":14:7)
    %cst_0 = arith.constant 5.000000e-01 : f64 loc("scheme.F90":14:7)
    %c2 = arith.constant 2 : index loc(unknown)
    %cst_1 = arith.constant 0.000000e+00 : f64 loc(unknown)
    %c0_i32 = arith.constant 0 : i32 loc("scheme.F90":20:35)
    %cst_2 = arith.constant 2.000000e+00 : f64 loc(unknown)
    %cst_3 = arith.constant 1.000000e+02 : f64 loc("scheme.F90":34:5)
    %cst_4 = arith.constant 1.000000e+00 : f64 loc(unknown)
    %cst_5 = arith.constant 1.250000e-01 : f64 loc("scheme.F90":37:7)
    %c1 = arith.constant 1 : index loc(unknown)
    %c3 = arith.constant 3 : index loc(unknown)
    %0 = sdf.extent %rise, 0 : <?xf64> loc("scheme.F90":21:29)
    %1 = arith.cmpi sge, %0, %c1 : index loc("scheme.F90":18:3)
    sdf.expect %rise[%c1] to [%0] if %1 : <?xf64> loc("scheme.F90":18:3)
    %2 = arith.andi %extra_present, %1 : i1 loc("scheme.F90":18:3)
    sdf.expect %extra[%c1] to [%0] if %2 : <?xf64> loc("scheme.F90":18:3)
    sdf.expect %rise[%c1] to [%0] if %2 : <?xf64> loc("scheme.F90":18:3)
    %3 = arith.index_cast %air_heat_lbound1 : i32 to index loc("scheme.F90":18:3)
    %4 = arith.subi %c2, %3 : index loc("scheme.F90":18:3)
    %5 = arith.subi %0, %3 : index loc("scheme.F90":18:3)
    %6 = arith.addi %5, %c1 : index loc("scheme.F90":18:3)
    %7 = sdf.extent %air_heat, 1 : <?x?xf64> loc("scheme.F90":20:35)
    %8 = arith.index_cast %air_heat_lbound2 : i32 to index loc("scheme.F90":18:3)
    %9 = arith.subi %c2, %8 : index loc("scheme.F90":18:3)
    %10 = arith.subi %7, %8 : index loc("scheme.F90":18:3)
    %11 = arith.addi %10, %c1 : index loc("scheme.F90":18:3)
    %12 = arith.cmpi sge, %7, %c1 : index loc("scheme.F90":18:3)
    %13 = arith.andi %12, %1 : i1 loc("scheme.F90":18:3)
    sdf.expect %rise[%c1] to [%0] if %13 : <?xf64> loc("scheme.F90":18:3)
    %14 = arith.minsi %7, %c3 : index loc("scheme.F90":18:3)
    %15 = arith.cmpi sgt, %14, %c3 : index loc("scheme.F90":18:3)
    %16 = arith.andi %13, %15 : i1 loc("scheme.F90":18:3)
    sdf.expect %air_heat[%4, %9] to [%6, %11] if %13 : <?x?xf64> loc("scheme.F90":18:3)
    scf.if %16 {
      sdf.fail "the arguments make a subscript leave the bounds of a local array" loc("scheme.F90":18:3)
    } loc("scheme.F90":18:3)
    %table = sdf.transient "table" : <3xf64> loc("scheme.F90":7:23)
    sdf.write %cst_1, %table[%c1] : <3xf64> loc("scheme.F90":7:23)
    sdf.write %cst_1, %table[%c2] : <3xf64> loc("scheme.F90":7:23)
    sdf.write %cst_1, %table[%c3] : <3xf64> loc("scheme.F90":7:23)
    %gain = arith.mulf %factor, %cst_2 : f64 loc("gain"("scheme.F90":12:5))
    sdf.write %factor, %table[%c1] : <3xf64> loc("scheme.F90":14:7)
    %17 = arith.mulf %factor, %cst_0 : f64 loc("scheme.F90":14:7)
    sdf.write %17, %table[%c2] : <3xf64> loc("scheme.F90":14:7)
    %18 = arith.mulf %factor, %cst : f64 loc("scheme.F90":14:7)
    sdf.write %18, %table[%c3] : <3xf64> loc("scheme.F90":14:7)
    sdf.write %c0_i32, %errflg[] : <i32> loc("scheme.F90":28:5)
    %19 = arith.cmpf ole, %dt, %cst_1 : f64 loc("scheme.F90":29:5)
    scf.if %19 {
      sdf.fail "the time step must be positive" loc("scheme.F90":31:7)
    } loc("scheme.F90":29:5)
    %20 = arith.cmpf ogt, %dt, %cst_3 : f64 loc("scheme.F90":34:5)
    scf.if %20 {
      sdf.fail "the time step is too long" loc("scheme.F90":34:23)
    } loc("scheme.F90":34:5)
    sdf.map "i.1" %i loc("i"("scheme.F90":36:5)) = %c1 to %0 step %c1 {
      %21 = arith.mulf %gain, %dt : f64 loc("scheme.F90":37:7)
      %22 = arith.subf %cst_4, %air_ground_albedo : f64 loc("scheme.F90":37:7)
      %23 = math.fma %21, %22, %cst_5 : f64 loc("scheme.F90":37:7)
      sdf.write %23, %rise[%i] : <?xf64> loc("scheme.F90":37:7)
      scf.if %extra_present {
        %24 = sdf.read %extra[%i] : <?xf64> loc("scheme.F90":38:27)
        %25 = arith.addf %23, %24 : f64 loc("scheme.F90":38:27)
        sdf.write %25, %rise[%i] : <?xf64> loc("scheme.F90":38:27)
      } loc("scheme.F90":38:7)
    } {threads = 8192 : i64, vector = 2 : i64} loc("scheme.F90":36:5)
    sdf.map "k.1" %k loc("k"("scheme.F90":40:5)) = %c1 to %7 step %c1 {
      sdf.map "i.2" %i loc("i"("scheme.F90":41:7)) = %c1 to %0 step %c1 {
        %21 = arith.subi %i, %3 : index loc("scheme.F90":42:9)
        %22 = arith.addi %21, %c1 : index loc("scheme.F90":42:9)
        %23 = arith.subi %k, %8 : index loc("scheme.F90":42:9)
        %24 = arith.addi %23, %c1 : index loc("scheme.F90":42:9)
        %25 = sdf.read %air_heat[%22, %24] : <?x?xf64> loc("scheme.F90":42:9)
        %26 = arith.cmpf olt, %25, %cst_1 : f64 loc("scheme.F90":42:9)
        scf.if %26 {
          sdf.fail "negative heat" loc("scheme.F90":42:32)
        } loc("scheme.F90":42:9)
        %27 = sdf.read %rise[%i] : <?xf64> loc("scheme.F90":43:9)
        %28 = arith.minsi %k, %c3 : index loc("scheme.F90":43:9)
        %29 = sdf.read %table[%28] : <3xf64> loc("scheme.F90":43:9)
        %30 = math.fma %27, %29, %25 : f64 loc("scheme.F90":43:9)
        sdf.write %30, %air_heat[%22, %24] : <?x?xf64> loc("scheme.F90":43:9)
      } {vector = 2 : i64} loc("scheme.F90":41:7)
    } {threads = 1 : i64} loc("scheme.F90":40:5)
  } loc("scheme.F90":18:3)
} loc("scheme.F90":18:3)
