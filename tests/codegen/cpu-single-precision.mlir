// Fast math in f32 calls nothing, and holds no f64 arithmetic.
// DEFINE: %{build} = %opt %s --schedule=none --math=fast --emit=llvm
// DEFINE: %{check} = FileCheck %s --implicit-check-not=double --implicit-check-not='@{{exp|log|pow}}'
// RUN: %{build} --target=cpu:x86-64-v3 | %{check}
// RUN: %{build} --target=cpu:x86-64-v4 | %{check}
// RUN: %{build} --target=cpu:neoverse-n1 | %{check}

// CHECK: @llvm.fma.v8f32
sdf.program @f(%x: !sdf.array<?xf32> {sdf.name = "x", sdf.intent = "inout"}) {
  %c1 = arith.constant 1 : index
  %n = sdf.extent %x, 0 : <?xf32>
  sdf.map "points" %i = %c1 to %n step %c1 {
    %a = sdf.read %x[%i] : <?xf32>
    %b = math.exp %a : f32
    %c = math.log %b : f32
    %d = math.powf %b, %c : f32
    sdf.write %d, %x[%i] : <?xf32>
  } {vector = 8}
}
