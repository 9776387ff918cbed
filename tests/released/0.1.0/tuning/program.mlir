module attributes {sdf.version = 1 : i64} {
  sdf.program @rain(
      %ncol: i32 {sdf.name = "ncol"} loc("rain.f90":4:26),
      %nlev: i32 {sdf.name = "nlev"} loc("rain.f90":4:32),
      %tau: f64 {sdf.name = "tau"} loc("rain.f90":5:26),
      %heat: !sdf.array<?x?xf64> {sdf.intent = "in", sdf.name = "heat"} loc("rain.f90":5:31),
      %cloud: !sdf.array<?x?xf64> {sdf.intent = "inout", sdf.name = "cloud"} loc("rain.f90":6:29),
      %drops: !sdf.array<?x?xf64> {sdf.intent = "inout", sdf.name = "drops"} loc("rain.f90":6:48),
      %ground: !sdf.array<?xf64> {sdf.intent = "inout", sdf.name = "ground"} loc("rain.f90":7:29)) {
    %cst = arith.constant 5.000000e-01 : f64 loc("rain.f90":20:9)
    %cst_0 = arith.constant 0.000000e+00 : f64 loc("rain.f90":19:9)
    %cst_1 = arith.constant 1.500000e+00 : f64 loc("rain.f90":18:9)
    %cst_2 = arith.constant 3.000000e-01 : f64 loc("rain.f90":16:7)
    %cst_3 = arith.constant 6.000000e-01 : f64 loc("rain.f90":15:7)
    %c1_i32 = arith.constant 1 : i32 loc("rain.f90":12:3)
    %c2 = arith.constant 2 : index loc(unknown)
    %c-1 = arith.constant -1 : index loc(unknown)
    %c0 = arith.constant 0 : index loc(unknown)
    %c1 = arith.constant 1 : index loc(unknown)
    %0 = arith.index_cast %ncol : i32 to index loc("rain.f90":6:29)
    %1 = arith.index_cast %nlev : i32 to index loc("rain.f90":6:29)
    %2 = arith.cmpi sge, %1, %c1 : index loc("rain.f90":2:1)
    %3 = arith.cmpi sge, %0, %c1 : index loc("rain.f90":2:1)
    %4 = arith.andi %2, %3 : i1 loc("rain.f90":2:1)
    sdf.expect %cloud[%c1, %c1] to [%0, %1] if %4 : <?x?xf64> loc("rain.f90":2:1)
    sdf.expect %heat[%c1, %1] to [%0, %1] if %4 : <?x?xf64> loc("rain.f90":2:1)
    sdf.expect %drops[%c1, %1] to [%0, %1] if %4 : <?x?xf64> loc("rain.f90":2:1)
    sdf.expect %ground[%c1] to [%0] if %4 : <?xf64> loc("rain.f90":2:1)
    %5 = arith.maxsi %0, %c0 : index loc("rain.f90":6:29)
    %6 = arith.maxsi %1, %c0 : index loc("rain.f90":6:29)
    sdf.shape %cloud[%5, %6] : <?x?xf64> loc("rain.f90":6:29)
    sdf.shape %drops[%5, %6] : <?x?xf64> loc("rain.f90":6:48)
    sdf.shape %ground[%5] : <?xf64> loc("rain.f90":7:29)
    sdf.shape %heat[%5, %6] : <?x?xf64> loc("rain.f90":5:31)
    %top = sdf.transient "top"(%0) : <?xi32> loc("rain.f90":10:14)
    %7 = arith.addi %nlev, %c1_i32 : i32 loc("rain.f90":12:3)
    sdf.map "top.1" %top_4 loc("top"("rain.f90":12:3)) = %c1 to %0 step %c1 {
      sdf.write %7, %top[%top_4] : <?xi32> loc("rain.f90":12:3)
    } loc("rain.f90":12:3)
    sdf.scan "k.1" %k loc("k"("rain.f90":13:3)) = %1 to %c1 step %c-1 {
      %k_4 = arith.index_cast %k : index to i32 loc("k"("rain.f90":13:3))
      sdf.map "i.1" %i loc("i"("rain.f90":14:5)) = %c1 to %0 step %c1 {
        %8 = sdf.read %drops[%i, %k] : <?x?xf64> loc("rain.f90":15:7)
        %9 = arith.cmpf ogt, %8, %cst_3 : f64 loc("rain.f90":15:7)
        %10 = sdf.read %cloud[%i, %k] : <?x?xf64> loc("rain.f90":15:7)
        %11 = arith.cmpf ogt, %10, %cst_3 : f64 loc("rain.f90":15:7)
        %12 = arith.ori %9, %11 : i1 loc("rain.f90":15:7)
        scf.if %12 {
          sdf.write %k_4, %top[%i] : <?xi32> loc("rain.f90":15:55)
        } loc("rain.f90":15:7)
        %13 = arith.cmpf ogt, %10, %cst_2 : f64 loc("rain.f90":16:7)
        %wet = sdf.guard "MASK" %13 {fingerprint = "00f533cc"} loc("wet"("rain.f90":16:7))
        scf.if %wet {
          %rates = sdf.transient "rates" : <2xf64> loc("rain.f90":8:14)
          %14 = math.powf %10, %cst_1 : f64 loc("rain.f90":18:9)
          %15 = arith.divf %14, %tau : f64 loc("rain.f90":18:9)
          sdf.write %15, %rates[%c1] : <2xf64> loc("rain.f90":18:9)
          sdf.write %cst_0, %rates[%c2] : <2xf64> loc("rain.f90":19:9)
          %16 = sdf.read %heat[%i, %k] : <?x?xf64> loc("rain.f90":20:9)
          %cold = arith.cmpf olt, %16, %cst : f64 loc("cold"("rain.f90":20:9))
          %SIG = sdf.guard "SIG" %cold {fingerprint = "de71f08d"} loc("rain.f90":21:9)
          scf.if %SIG {
            %20 = arith.negf %16 : f64 loc("rain.f90":21:19)
            %21 = math.exp %20 : f64 loc("rain.f90":21:19)
            %22 = arith.mulf %21, %10 : f64 loc("rain.f90":21:19)
            %23 = arith.divf %22, %tau : f64 loc("rain.f90":21:19)
            sdf.write %23, %rates[%c2] : <2xf64> loc("rain.f90":21:19)
          } loc("rain.f90":21:9)
          %17 = sdf.scan "s.1" %s loc("s"("rain.f90":23:9)) = %c1 to %c2 step %c1 carry(%moved loc("moved"("rain.f90":23:9)) = %cst_0) -> (f64) {
            %20 = sdf.read %rates[%s] : <2xf64> loc("rain.f90":24:11)
            %moved_5 = arith.addf %moved, %20 : f64 loc("moved"("rain.f90":24:11))
            sdf.yield %moved_5 : f64 loc("rain.f90":23:9)
          } loc("rain.f90":23:9)
          %18 = arith.subf %10, %17 : f64 loc("rain.f90":26:9)
          sdf.write %18, %cloud[%i, %k] : <?x?xf64> loc("rain.f90":26:9)
          %19 = arith.addf %8, %17 : f64 loc("rain.f90":27:9)
          sdf.write %19, %drops[%i, %k] : <?x?xf64> loc("rain.f90":27:9)
        } loc("rain.f90":17:7)
      } loc("rain.f90":14:5)
    } loc("rain.f90":13:3)
    sdf.scan "k.2" %k loc("k"("rain.f90":32:3)) = %c1 to %1 step %c1 {
      sdf.map "i.2" %i loc("i"("rain.f90":33:5)) = %c1 to %0 step %c1 {
        %8 = arith.cmpi eq, %k, %c1 : index loc("rain.f90":34:7)
        scf.if %8 {
          sdf.write %cst_0, %ground[%i] : <?xf64> loc("rain.f90":34:19)
        } loc("rain.f90":34:7)
        %9 = sdf.read %top[%i] : <?xi32> loc("rain.f90":35:7)
        %10 = arith.index_cast %9 : i32 to index loc("rain.f90":35:7)
        %11 = arith.cmpi sge, %k, %10 : index loc("rain.f90":35:7)
        scf.if %11 {
          %12 = sdf.read %drops[%i, %k] : <?x?xf64> loc("rain.f90":36:9)
          %13 = sdf.read %ground[%i] : <?xf64> loc("rain.f90":36:9)
          %14 = arith.addf %12, %13 : f64 loc("rain.f90":36:9)
          %15 = sdf.read %heat[%i, %k] : <?x?xf64> loc("rain.f90":36:9)
          %fallen = func.call @share(%14, %15) : (f64, f64) -> f64 loc("fallen"("rain.f90":36:9))
          %16 = arith.subf %14, %fallen : f64 loc("rain.f90":37:9)
          sdf.write %16, %drops[%i, %k] : <?x?xf64> loc("rain.f90":37:9)
          sdf.write %fallen, %ground[%i] : <?xf64> loc("rain.f90":38:9)
        } loc("rain.f90":35:7)
      } loc("rain.f90":33:5)
    } loc("rain.f90":32:3)
  } loc("rain.f90":2:1)
  func.func private @share(%mass: f64 loc("mass"("rain.f90":43:3)), %warmth: f64 loc("warmth"("rain.f90":43:3))) -> f64 {
    %cst = arith.constant 2.000000e+00 : f64 loc("rain.f90":45:5)
    %0 = arith.addf %warmth, %cst : f64 loc("rain.f90":45:5)
    %share = arith.divf %mass, %0 : f64 loc("share"("rain.f90":45:5))
    return %share : f64 loc("rain.f90":43:3)
  } loc("rain.f90":43:3)
} loc("rain.f90":2:1)
