graupel_tablegen(Passes.td
  Passes.h.inc -gen-pass-decls
  passes.md -gen-pass-doc)

graupel_compiler_library(graupel_transforms
  Algebra.cpp
  Apply.cpp
  Blend.cpp
  Blocks.cpp
  Carry.cpp
  Collapse.cpp
  Contract.cpp
  Defer.cpp
  Dimensions.cpp
  Estimate.cpp
  Fission.cpp
  Flip.cpp
  Fuse.cpp
  Gather.cpp
  Guard.cpp
  HoistMaps.cpp
  Inline.cpp
  Interchange.cpp
  Logarithms.cpp
  Motion.cpp
  Normalize.cpp
  Pack.cpp
  Peel.cpp
  Powers.cpp
  Precision.cpp
  Prefetch.cpp
  Reciprocals.cpp
  Scalarize.cpp
  ScheduleText.cpp
  Schedules.cpp
  SearchToFlags.cpp
  SearchToReduction.cpp
  Share.cpp
  Shrink.cpp
  SinkMaps.cpp
  Specialize.cpp
  Thread.cpp
  Tile.cpp
  Unroll.cpp
  Vectorize.cpp)
target_link_libraries(graupel_transforms PUBLIC graupel_ir)
