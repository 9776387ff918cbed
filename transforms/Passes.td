// Every sdf-to-sdf pass. The reference in the docs is generated from this file.
#ifndef GRAUPEL_TRANSFORMS_PASSES_TD
#define GRAUPEL_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

class SdfPass<string flag> : Pass<"sdf-" # flag, "::mlir::ModuleOp">;

def LoopOption : Option<"label", "loop", "std::string", "",
                        "The label of one loop; by default, every loop that qualifies">;

//===----------------------------------------------------------------------===//
// Preparation
//===----------------------------------------------------------------------===//

def InlinePass : SdfPass<"inline"> {
  let summary = "Inline every function";
  let description = [{ Recursion is refused. }];
}

def NormalizePass : SdfPass<"normalize"> {
  let summary = "Bring hand-written IR into the normal form";
  let description = [{
    Privatises transients, turns scalar transients into values, removes what is dead or repeated,
    and turns scans with independent iterations into maps. Every other pass ends with these steps.
  }];
}

def PrecisionPass : SdfPass<"precision"> {
  let summary = "Change the precision of all reals, arguments included";
  let description = [{
    Constants are rounded; `huge`, `tiny` and `epsilon` become those of the new type. A constant
    that would overflow or vanish is refused.
  }];
  let options = [Option<"type", "type", "std::string", "\"f32\"", "f32 or f64">];
}

def NarrowPass : SdfPass<"narrow"> {
  let summary = "Fast math: compute procedures or source lines in f32, between f64 values";
  let description = [{
    It changes results, and no named schedule uses it. It comes before `sdf-inline`. Arrays, and the
    values that enter and leave, stay in f64. Where a value leaves the range of f32, that evaluation
    is repeated in f64. A constant that f32 cannot hold stays in f64, with the operations that use it.
  }];
  let options = [Option<"where", "where", "std::string", "",
                        "A procedure, or FILE:FIRST-LAST; several are joined with +">];
}

def SpecializePass : SdfPass<"specialize"> {
  let summary = "Compile a scalar argument in as a constant";
  let description = [{
    The argument stays in the interface. A call with any other value fails before it does any work.
  }];
  let options = [Option<"argument", "argument", "std::string", "", "The argument's name">,
                 Option<"value", "value", "std::string", "", "A number, true or false">];
}

def SetUpPass : SdfPass<"set-up"> {
  let summary = "Move the initialisers' work into a program that a library runs only once";
  let description = [{
    The *set-up* takes the statements that follow only from constants and from the initialisers'
    inputs. The scalars and arrays that the entry needs from them become its *kept* arguments, which
    callers do not pass. No later pass but `sdf-precision` changes the set-up.

    Integer arithmetic stays in the entry, and so do small constant arrays and short loops, which
    fold. So does the filling of an array that the entry writes too. Run `sdf-inline` first.
  }];
}

def VersionPass : SdfPass<"version"> {
  let summary = "Version the program on the scalar arguments for which columns share a scalar";
  let description = [{
    A scalar that each column sets for itself may be left unset for some values of the scalar
    arguments, as after an `IF (mode == 1) ... ELSE IF (mode == 2)` without an `ELSE`. It then holds
    another column's value, which keeps the column loops sequential. The pass puts the program under
    `if (condition) fallback else program`, where the second branch is free of that value.

    The *fallback* is a function with the source's loops. No later pass but `sdf-precision` changes
    it, and it runs in order on one thread. A remark gives the variable and the condition. Sums,
    flags, conditions on sizes, and loops that run only under the condition are left alone. So is a
    scalar that is only set under the condition, unless its loop is nearly all of the program.
    Run `sdf-inline` first.
  }];
}

def AssumeParallelPass : SdfPass<"assume-parallel"> {
  let summary = "Turn loops that the user declares parallel into maps";
  let description = [{
    The user promises that no iteration needs a value that another has written. Scalars and local
    work arrays become private to each iteration, and sums and extrema become reductions. A variable
    that cannot be kept right in this way is refused. The library records the assumption.
  }];
  let options = [Option<"loopName", "name", "std::string", "",
                        "The variable of the loops, or the label of one">];
}

def GuardPass : SdfPass<"guard"> {
  let summary = "Choose how a named guard is used";
  let description = [{
    - `branch` skips the guarded work, as the source does.
    - `off` makes the guard true at every use (false, if it was named with `!`). This may change
      results, and the library records it.
    - `gather` lists the iterations of a map at which the guard holds, and runs the guarded work
      over that list. The branch must stand directly in a map, and have no ELSE and no results.
  }];
  let options = [Option<"guardName", "name", "std::string", "", "The guard's name">,
                 Option<"mode", "mode", "std::string", "\"branch\"", "branch, off or gather">,
                 Option<"fingerprint", "fingerprint", "std::string", "",
                        "Refuse a guard with another condition; saved schedules have it set">];
}

//===----------------------------------------------------------------------===//
// Loops
//===----------------------------------------------------------------------===//

def UnrollPass : SdfPass<"unroll"> {
  let summary = "Unroll loops with a constant number of iterations";
  let options = [LoopOption,
                 Option<"most", "most", "int64_t", "8",
                        "Without a label, the most iterations to unroll">];
}

def UnswitchPass : SdfPass<"unswitch"> {
  let summary = "Unswitch loops on conditions that select their arrays or subscripts";
  let description = [{
    A *switch* is a condition on the scalar arguments. The pass takes one that chooses between two
    arrays in a loop, as a pointer with two targets does, between subscripts such as `k` and
    `m + 1 - k`, or between the steps of a loop. The statements from the first such use to the last
    are copied into both sides of one branch.
  }];
  let options = [Option<"most", "most", "int64_t", "6000", "The most operations to add in all">];
}

def PeelPass : SdfPass<"peel"> {
  let summary = "Move initialisation out of a scan's first iteration";
  let description = [{
    A carried value that the first iteration replaces with an invariant starts with it instead.
  }];
  let options = [LoopOption];
}

def FlipPass : SdfPass<"flip"> {
  let summary = "FLIP: interchange the last sequential loop that encloses a map with that map";
  let description = [{
    In column physics this interchanges the level and column loops of the last sweep, so that each
    thread walks down one column. Array elements that the scan then updates in every iteration become
    carried values. Refused if iterations of the map depend on each other across iterations of the scan.
  }];
}

def InterchangePass : SdfPass<"interchange"> {
  let summary = "Interchange a loop with the loop directly inside it";
  let description = [{
    What stands before or after the inner loop is split off first. Refused if a dependence would
    be reversed, or if the inner range depends on the outer index.
  }];
  let options = [LoopOption];
}

def ColumnsPass : SdfPass<"columns"> {
  let summary = "Wrap sequences of statements in one parallel loop over the columns";
  let description = [{
    The columns are the range of the maps that do the most work along a first dimension. A sequence
    may contain level loops, IFs, sub-step and retry loops, and error checks. Its own column loops are
    removed, and the transients that only it uses lose their column dimension. Loops over other
    columns, such as `z(:) = 0`, may be part of it. It ends where one column needs a value of another.
    A sequence with no scan, WHILE or nested error check keeps the source's order.
  }];
}

def ReduceInPlacePass : SdfPass<"reduce-in-place"> {
  let summary = "Turn flags, counts and integer extrema over the columns into reductions";
  let description = [{
    Their order does not matter, so the column loops that carried them become maps. A flag is a
    logical or an integer that the loops only ever set to one value.
  }];
}

def HoistMapsPass : SdfPass<"hoist-maps"> {
  let summary = "Make the maps over columns outermost";
  let description = [{
    It moves one map at a time, by fission and interchange; `sdf-columns` is the general way.
    A map over columns runs along the first dimension of its containers, over a range that some
    such map inside a scan has too.
  }];
  let options = [Option<"fromScans", "from-scans", "bool", "false",
                        "Instead, move every map out of the scans around it, and no further">];
}

def SinkMapsPass : SdfPass<"sink-maps"> {
  let summary = "Make a map along the first dimension innermost";
  let description = [{
    Moves the map into each loop that it holds. Carried values become arrays over the map's range,
    so tile the map first; an array is then written only where its value changes.
  }];
  let options = [LoopOption];
}

def TilePass : SdfPass<"tile"> {
  let summary = "Split a loop into tiles and the iterations of a tile";
  let description = [{
    The outer loop's label ends in `.tile`. Without a label, this tiles each outermost map that runs
    along the first dimension and holds other loops.
  }];
  let options = [LoopOption, Option<"size", "size", "int64_t", "256", "Iterations in a tile">];
}

def CollapsePass : SdfPass<"collapse"> {
  let summary = "Join directly nested maps into one map of higher rank";
  let options = [LoopOption];
}

def FissionPass : SdfPass<"fission"> {
  let summary = "Loop fission: split a loop in two";
  let description = [{
    Values that cross the split are recomputed or kept in new transients. A scan is refused if its
    second part feeds a later iteration of its first.
  }];
  let options = [LoopOption,
                 Option<"after", "after", "unsigned", "1",
                        "How many of the body's writing statements go into the first loop">,
                 Option<"aroundMaps", "around-maps", "bool", "false",
                        "Split before and after each inner map instead, so that it stands alone">];
}

def DistributePass : SdfPass<"distribute"> {
  let summary = "Split the outer maps of a nest, so that each inner nest of maps is perfect";
  let description = [{
    `sdf-blocks` can then collapse each nest into one launch. What stands inside a map along the
    first dimension is one thread's work and stays together, unless that map is the only one.
  }];
  let options = [LoopOption];
}

def FusePass : SdfPass<"fuse"> {
  let summary = "Fuse a loop with the next one over the same range";
  let description = [{
    If the second loop needs what the first produces a few iterations later, it lags by the
    smallest shift that is legal. Ranges may differ by constants. Fusion may turn a map into a scan.
    Without a label, it does so only inside another map, and never along the first dimension.
  }];
  let options = [LoopOption, Option<"mostShift", "most-shift", "int64_t", "2", "The largest lag">,
                 Option<"wholeNests", "whole-nests", "bool", "false",
                        "Fuse maps only if all the maps inside them fuse too, and stay maps">];
}

def FuseLevelsPass : SdfPass<"fuse-levels"> {
  let summary = "Fuse the loops inside a map over columns, whatever their ranges";
  let description = [{
    Fusion starts at the costliest level loop, and adds its neighbours. Each is shifted by the smallest lead or lag
    that is legal, and runs under a test of its own range. The ranges must share an end, and may
    otherwise differ by any value that is the same for all columns.
  }];
  let options = [Option<"mostShift", "most-shift", "int64_t", "2",
                        "The largest lag of a loop behind one that it depends on">];
}

def SearchToFlagsPass : SdfPass<"search-to-flags"> {
  let summary = "Turn a search for the first index into a carried flag";
  let description = [{
    If a scan finds the lowest index at which a condition holds, and that index is only ever tested
    by `k >= first`, the scan records "seen so far" at each index instead. It then runs upwards, and
    can be fused with its consumer. Likewise for the highest index and `k <= last`.
  }];
  let options = [LoopOption];
}

def SearchToReductionPass : SdfPass<"search-to-reduction"> {
  let summary = "Turn a search for the first or last index into a minimum or a maximum";
  let description = [{
    The scan becomes a map, so a GPU can give its iterations to different threads. Refused if
    anything else keeps it sequential, or if the index does not start beyond the end of the range.
  }];
  let options = [LoopOption];
}

def ReducePass : SdfPass<"reduce"> {
  let summary = "Parallelise a sum or an extremum through partial results";
  let description = [{
    A scalar or an array element qualifies if the nest only adds to it, or only takes minima, maxima,
    `.and.` or `.or.` with it. The loop along the first dimension and the outermost others get a
    partial result for each iteration; a nest with too few loops is tiled. New loops then combine the
    partial results in a fixed order, so the bits do not depend on the threads.

    Strict math splits no sum of reals, and splits their extrema only into consecutive runs.
  }];
  let options = [LoopOption,
                 Option<"outer", "outer", "int64_t", "1",
                        "The most outer loops that are to be parallel, with the maps around the nest">,
                 Option<"fanIn", "fan-in", "int64_t", "0",
                        "First combine runs of so many partial results, in parallel">];
}

//===----------------------------------------------------------------------===//
// Storage
//===----------------------------------------------------------------------===//

def ScalarizePass : SdfPass<"scalarize"> {
  let summary = "Split transients along dimensions that have only constant subscripts";
  let description = [{
    A small array becomes scalars. Its structural zeros then propagate; in fast math the sums and
    products that they enter go too. With `cases`, a subscript may also come from the data: the
    statements that use it are repeated for each of its values, under a test.
  }];
  let options = [Option<"cases", "cases", "int64_t", "0",
                        "The largest extent for which a subscript may come from the data">];
}

def ShrinkPass : SdfPass<"shrink"> {
  let summary = "Array contraction: reduce a transient's dimension to one element or a rolling window";
  let description = [{
    The window of a vector becomes scalars. That of a larger array becomes a ring of rows or planes.
  }];
  let options = [Option<"mostWindow", "most-window", "int64_t", "4", "The widest rolling window">];
}

def RecomputePass : SdfPass<"recompute"> {
  let summary = "Remove a transient by recomputing its elements where they are read";
  let description = [{
    A read at any subscripts becomes the assignments that may have set its element, under their
    conditions. Refused if anything that they read changes in between, if they depend on an earlier
    iteration, or if the transient is read before the last of them is done.
  }];
  let options = [Option<"array", "array", "std::string", "",
                        "The name of one transient; by default, every one that qualifies">,
                 Option<"most", "most", "int64_t", "512",
                        "Without a name, the most multiplications to add for each element">];
}

def CarryPass : SdfPass<"carry"> {
  let summary = "Keep array elements that a scan updates in registers, as loop-carried values";
  let options = [LoopOption];
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

def AlgebraPass : SdfPass<"algebra"> {
  let summary = "Fast math: remove zeros and merge constants";
  let description = [{ `max(a, b) > c` becomes two tests if the program already makes one of them. }];
}

def PowersPass : SdfPass<"powers"> {
  let summary = "Fast math: compute powers through shared logarithms";
  let description = [{
    `x**b` becomes `exp2(b*log2(x))`. Logarithms are taken through products, quotients, minima,
    maxima and branches of values that are positive by construction, and such values are computed
    in the logarithm's domain where that saves an exponential.
  }];
}

def ReciprocalsPass : SdfPass<"reciprocals"> {
  let summary = "Fast math: multiply by the reciprocal of a constant, invariant or shared divisor";
  let description = [{
    A quotient that feeds a subtraction, a rounding or a test against a constant stays exact.
  }];
}

def ContractPass : SdfPass<"contract"> {
  let summary = "Fast math: fuse multiplications with additions";
}

def SharePass : SdfPass<"share"> {
  let summary = "Hoist a costly expression that several branches have in common";
  let description = [{ It is computed ahead of them, and only if one of them may be taken. }];
}

def DeferPass : SdfPass<"defer"> {
  let summary = "Sink computations into the branches that need them";
  let description = [{ A costly operand of `.and.` or `.or.` gets a branch of its own. }];
}

def BlendPass : SdfPass<"blend"> {
  let summary = "If-conversion: replace cheap branches with selects";
  let description = [{ A branch on a guard is kept. }];
  let options = [Option<"most", "most", "int64_t", "12",
                        "The most that both sides may cost, in multiplications">];
}

//===----------------------------------------------------------------------===//
// Mapping to a CPU
//===----------------------------------------------------------------------===//

def VectorizePass : SdfPass<"vectorize"> {
  let summary = "Run the iterations of a map in SIMD lanes";
  let description = [{
    Without a label, one map of each nest is chosen, along the first dimension if possible. A nest
    that already has a vector map is left as it is.
  }];
  let options = [LoopOption, Option<"width", "width", "int64_t", "8", "Lanes: 1, 2, 4 ... 64">];
}

def CompactPass : SdfPass<"compact"> {
  let summary = "Compact the columns that take a costly branch into full SIMD vectors";
  let description = [{
    It follows `sdf-vectorize` and `sdf-thread`, and takes the vector maps that one thread runs, such
    as the rows of a tile. A vector in which few lanes take the branch only lists them, and the branch
    then runs over that list. Any other vector runs it in place. The branch has no ELSE.
  }];
  let options = [LoopOption,
                 Option<"percent", "percent", "int64_t", "50",
                        "The most lanes of a vector, in percent, that are listed">,
                 Option<"width", "width", "int64_t", "0",
                        "Lanes over the list; by default, those of the map">,
                 Option<"least", "least", "int64_t", "200",
                        "The least cost of the branch, in multiplications; 0 takes any">];
}

def ThreadPass : SdfPass<"thread"> {
  let summary = "Run a map in parallel on OpenMP threads, with dynamic scheduling";
  let description = [{ Without a label, the outermost map of each nest is chosen. }];
  let options = [LoopOption,
                 Option<"grain", "grain", "int64_t", "0",
                        "The fewest iterations that a thread takes at once; by default, from their cost">];
}

//===----------------------------------------------------------------------===//
// Mapping to a GPU
//===----------------------------------------------------------------------===//

def PackPass : SdfPass<"pack"> {
  let summary = "Compact the points of a tile that take a costly branch into full warps";
  let description = [{
    The branch has no ELSE, and stands in a loop over levels directly inside a map over columns.
    A tile of columns goes through the levels a few at a time: it lists the points that take the
    branch, runs the branch over the list, and then runs the rest of those levels in order. On a
    GPU the list fills whole warps. Refused if the branch needs the result of an earlier level.
  }];
  let options = [LoopOption, Option<"columns", "columns", "int64_t", "64", "Columns in a tile">,
                 Option<"levels", "levels", "int64_t", "8", "Levels listed at once">];
}

def EstimatePass : SdfPass<"estimate"> {
  let summary = "Fast math: let a GPU divide by multiplying with an estimated reciprocal";
  let description = [{
    Such a quotient is marked `fastmath<arcp>`, and may be 2 units in the last place off. Those
    that `sdf-reciprocals` keeps exact are left alone. A CPU ignores the mark.
  }];
}

def BlocksPass : SdfPass<"blocks"> {
  let summary = "Make a map a GPU kernel";
  let description = [{
    Without a label, the outermost map of each nest is chosen. Directly nested maps are joined, and
    each iteration gets a thread. If only maps further in run along the first dimension, as in a
    tile, each iteration gets a block instead, and the block's threads share those maps.
  }];
  let options = [LoopOption,
                 Option<"size", "size", "int64_t", "0",
                        "Threads in a block; by default, the columns of a tile, or 128">,
                 Option<"registers", "registers", "int64_t", "0",
                        "The most registers for each thread; by default, the assembler chooses">,
                 Option<"tileRegisters", "tile-registers", "int64_t", "0",
                        "The same where each iteration gets a block; by default, `registers`">];
}

def CoarsenPass : SdfPass<"coarsen"> {
  let summary = "Thread coarsening: give a GPU thread several iterations that have work in common";
  let description = [{
    It follows `sdf-blocks`. The thread does once what does not depend on one of the kernel's
    indices, and then goes through a run of that index. The shared work must be a quarter of all.
  }];
  let options = [Option<"size", "size", "int64_t", "8",
                        "Iterations in a run; a constant range of fewer than twice as many is one run">];
}

def SpeculatePass : SdfPass<"speculate"> {
  let summary = "Speculate the reads and arithmetic of the inner branches of a level loop";
  let description = [{
    With few resident warps, nothing hides the latency of each branch. The pass keeps the
    outermost branches on data of each innermost scan. Inside them it does all reads first, if their
    elements are known to exist. It also computes both sides of the inner branches, so that their
    instructions can overlap; only their writes stay conditional.
  }];
  let options = [Option<"most", "most", "int64_t", "0",
                        "The most that an inner branch may cost, in multiplications">];
}

def SkipIdlePass : SdfPass<"skip-idle"> {
  let summary = "Start a warp's level loop at the first level where one of its threads has work";
  let description = [{
    It follows `sdf-blocks`, and takes the scans that are one `if (k >= first)`. The threads of a warp
    start together, so that their accesses stay in one row. AMD's chips ignore it.
  }];
}

def PrefetchPass : SdfPass<"prefetch"> {
  let summary = "Prefetch the levels that a thread or a SIMD vector will read next";
  let description = [{
    It follows `sdf-blocks` or `sdf-vectorize`. On a GPU it leaves out a kernel whose block takes its
    tile through a scan; AMD's chips have no such instruction. On a CPU, a vector that goes through a
    short scan by itself looks up to 16 times as far.
  }];
  let options = [Option<"distance", "distance", "int64_t", "2", "How many levels ahead">,
                 Option<"near", "near", "bool", "false",
                        "Fetch into a GPU's first-level cache, where each column has a thread">];
}

#endif
