// A map that must slow down to keep a reduction's order says so. test_cpu_maps.py runs this file.
// RUN: %opt %s --schedule=none --emit=llvm -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=remark:

sdf.program @f(%x: !sdf.array<?x?xf64> {sdf.name = "x", sdf.intent = "in"},
               %bin: !sdf.array<?xi32> {sdf.name = "bin", sdf.intent = "in"},
               %rows: !sdf.array<?xf64> {sdf.name = "rows", sdf.intent = "inout"},
               %bins: !sdf.array<?xf64> {sdf.name = "bins", sdf.intent = "inout"},
               %peak: !sdf.array<f64> {sdf.name = "peak", sdf.intent = "inout"},
               %total: !sdf.array<f64> {sdf.name = "total", sdf.intent = "inout"}) {
  %c1 = arith.constant 1 : index
  %n = sdf.extent %x, 0 : <?x?xf64>
  %m = sdf.extent %x, 1 : <?x?xf64>
  sdf.map "apart" %i = %c1 to %n step %c1 {
    sdf.scan "along" %k = %c1 to %m step %c1 {
      %value = sdf.read %x[%i, %k] : <?x?xf64>
      sdf.write add %value, %rows[%i] : <?xf64>
    }
  } {threads = 1, vector = 8}
  // CHECK: remark: map 'histogram' runs without threads, {{.*}} 'bins'
  sdf.map "histogram" %k = %c1 to %m step %c1, %i = %c1 to %n step %c1 {
    %value = sdf.read %x[%i, %k] : <?x?xf64>
    %number = sdf.read %bin[%i] : <?xi32>
    %place = arith.index_cast %number : i32 to index
    sdf.write add %value, %bins[%place] : <?xf64>
    sdf.write max %value, %peak[] : <f64>
  } {threads = 1, vector = 8}
  // CHECK: remark: map 'nested' runs without threads, {{.*}} 'total'
  // CHECK: remark: map 'nested' runs without vectors, {{.*}} 'total'
  sdf.map "nested" %i = %c1 to %n step %c1 {
    sdf.scan "inner" %k = %c1 to %m step %c1 {
      %value = sdf.read %x[%i, %k] : <?x?xf64>
      sdf.write add %value, %total[] : <f64>
    }
  } {threads = 1, vector = 8}
}
