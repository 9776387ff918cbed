graupel_tablegen(Ops.td
  Dialect.h.inc -gen-dialect-decls  Dialect.cpp.inc -gen-dialect-defs
  Enums.h.inc -gen-enum-decls       Enums.cpp.inc -gen-enum-defs
  Types.h.inc -gen-typedef-decls    Types.cpp.inc -gen-typedef-defs
  Ops.h.inc -gen-op-decls           Ops.cpp.inc -gen-op-defs
  ops.md -gen-dialect-doc)

graupel_compiler_library(graupel_ir
  Bounds.cpp
  Carries.cpp
  Conditions.cpp
  Constraints.cpp
  Dependence.cpp
  Dialect.cpp
  Fingerprint.cpp
  Forward.cpp
  Interface.cpp
  Linear.cpp
  Loop.cpp
  LoopOps.cpp
  Nesting.cpp
  Normalize.cpp
  Ops.cpp
  Privatize.cpp
  ProgramOp.cpp
  Promote.cpp
  Simplify.cpp)
