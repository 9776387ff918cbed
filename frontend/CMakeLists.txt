# Flang's own CMake package needs Clang's, so its dialects are found directly.
set(flang_libraries)
foreach(name HLFIRDialect FIRDialect CUFAttrs FIRDialectSupport FIRSupport)
  find_library(GRAUPEL_${name}_LIBRARY ${name} PATHS ${LLVM_LIBRARY_DIRS} NO_DEFAULT_PATH)
  if(NOT GRAUPEL_${name}_LIBRARY)
    message(FATAL_ERROR "Flang's library ${name} is not in ${LLVM_LIBRARY_DIRS}. "
                        "On Debian, install libflang-22-dev.")
  endif()
  list(APPEND flang_libraries ${GRAUPEL_${name}_LIBRARY})
endforeach()

add_library(graupel_frontend STATIC
  Frontend.cpp
  Hlfir.cpp
  control/Branches.cpp
  control/FlowGraph.cpp
  control/Loops.cpp
  control/Path.cpp
  intrinsics/Allocations.cpp
  intrinsics/Arithmetic.cpp
  intrinsics/ArrayIntrinsics.cpp
  intrinsics/ComplexArithmetic.cpp
  intrinsics/InputOutput.cpp
  intrinsics/Rearrangements.cpp
  intrinsics/Reductions.cpp
  intrinsics/RuntimeLibrary.cpp
  intrinsics/SpecialFunctions.cpp
  intrinsics/TextIntrinsics.cpp
  lifter/ArrayStatements.cpp
  lifter/Calls.cpp
  lifter/Compilation.cpp
  lifter/Conditions.cpp
  lifter/DeadCode.cpp
  lifter/Designators.cpp
  lifter/Guards.cpp
  lifter/Interpreter.cpp
  lifter/Lifter.cpp
  lifter/Statements.cpp
  memory/Assignments.cpp
  memory/Association.cpp
  memory/Constants.cpp
  memory/Copies.cpp
  memory/Descriptors.cpp
  memory/Memory.cpp
  memory/Overlap.cpp
  memory/Targets.cpp
  memory/Views.cpp
  messages/Comparisons.cpp
  messages/Continuation.cpp
  messages/ErrorCodes.cpp
  messages/ErrorExits.cpp
  messages/ErrorPlan.cpp
  messages/Failures.cpp
  messages/Texts.cpp
  state/Arguments.cpp
  state/AssumedSizes.cpp
  state/Compatibility.cpp
  state/Declarations.cpp
  state/Flattener.cpp
  state/Globals.cpp
  state/Locks.cpp
  state/ModuleVariables.cpp
  state/Scratch.cpp
  state/Shapes.cpp
  state/Uses.cpp
  values/FoldingBuilder.cpp
  values/Refusals.cpp)
add_subdirectory(sources)
target_link_libraries(graupel_frontend PUBLIC graupel_ir PRIVATE ${flang_libraries})
add_dependencies(graupel_frontend graupel_generated)
target_precompile_headers(graupel_frontend PRIVATE Hlfir.h <ir/dialect/Ops.h> <mlir/IR/Dominance.h>
                          <mlir/IR/Matchers.h> <llvm/ADT/TypeSwitch.h>)
