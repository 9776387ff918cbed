graupel_tablegen(dialect/Ops.td
  Dialect.h.inc -gen-dialect-decls  Dialect.cpp.inc -gen-dialect-defs
  Enums.h.inc -gen-enum-decls       Enums.cpp.inc -gen-enum-defs
  Types.h.inc -gen-typedef-decls    Types.cpp.inc -gen-typedef-defs
  Ops.h.inc -gen-op-decls           Ops.cpp.inc -gen-op-defs
  ops.md -gen-dialect-doc)

graupel_compiler_library(graupel_ir
  analysis/Bounds.cpp
  analysis/ColumnAxis.cpp
  analysis/Conditions.cpp
  analysis/Constraints.cpp
  analysis/Corners.cpp
  analysis/Coverage.cpp
  analysis/DecisionDiagram.cpp
  analysis/Demand.cpp
  analysis/Dependence.cpp
  analysis/Footprint.cpp
  analysis/IndexLists.cpp
  analysis/Intervals.cpp
  analysis/Joins.cpp
  analysis/Linear.cpp
  analysis/ListContents.cpp
  analysis/Predicates.cpp
  analysis/Premises.cpp
  analysis/Progress.cpp
  analysis/Reach.cpp
  analysis/Resources.cpp
  analysis/Sensitivity.cpp
  analysis/Settling.cpp
  analysis/Slice.cpp
  analysis/Streams.cpp
  analysis/ValueNumbers.cpp
  analysis/Votes.cpp
  dialect/Dialect.cpp
  dialect/Interface.cpp
  dialect/Loop.cpp
  dialect/LoopOps.cpp
  dialect/Nesting.cpp
  dialect/Ops.cpp
  dialect/ProgramOp.cpp
  dialect/SetUp.cpp
  normal/Carries.cpp
  normal/Confine.cpp
  normal/DissolveLists.cpp
  normal/Fingerprint.cpp
  normal/Forward.cpp
  normal/Inline.cpp
  normal/Normalize.cpp
  normal/Privatize.cpp
  normal/Promote.cpp
  normal/Simplify.cpp
  support/Installation.cpp
  support/Workshop.cpp)
