// Every type of argument, under names that the header and the module would like for themselves.
// Where `present`: status(c_loc, size) = c_double + transfer, and values(1) = .not. values(2).
sdf.program @merge(
    %flag: i1 {sdf.name = "present"}, %n: i32 {sdf.name = "size"}, %m: i64 {sdf.name = "c_loc"},
    %x: f64 {sdf.name = "c_double"},
    %y: !sdf.array<f64> {sdf.intent = "inout", sdf.name = "transfer"},
    %a: !sdf.array<?x?xf64> {sdf.intent = "inout", sdf.name = "status"},
    %l: !sdf.array<?xi32> {sdf.intent = "inout", sdf.name = "values", sdf.logical},
    %u0: f32 {sdf.name = "context"}, %u1: f32 {sdf.name = "merge_ctx"},
    %u2: f32 {sdf.name = "names_context"}, %u3: f32 {sdf.name = "double"},
    %u4: f32 {sdf.name = "c_call"}, %u5: f32 {sdf.name = "signature"},
    %u6: f32 {sdf.name = "merge"}, %u7: f32 {sdf.name = "describe_f32_0"},
    %u8: f32 {sdf.name = "the_longest_name_that_fortran_allows_has_sixty_three_characters"}) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %k = arith.index_cast %n : i32 to index
  %i = arith.index_cast %m : i64 to index
  %rows = arith.maxsi %i, %k : index
  %padded = arith.addi %rows, %c1 : index
  sdf.shape %a[%padded, %k] : <?x?xf64>
  scf.if %flag {
    %old = sdf.read %y[] : <f64>
    %sum = arith.addf %x, %old : f64
    sdf.write %sum, %a[%i, %k] : <?x?xf64>
    sdf.write %x, %y[] : <f64>
    %second = sdf.read %l[%c2] : <?xi32>
    %not = arith.xori %second, %one : i32
    sdf.write %not, %l[%c1] : <?xi32>
  }
}
