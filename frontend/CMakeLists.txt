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
  Arguments.cpp
  Arrays.cpp
  Branches.cpp
  Calls.cpp
  Continuation.cpp
  Copies.cpp
  Emitter.cpp
  ErrorCodes.cpp
  ErrorExits.cpp
  ErrorPlan.cpp
  FlowGraph.cpp
  Frontend.cpp
  Globals.cpp
  Guards.cpp
  Intrinsics.cpp
  Lifter.cpp
  Loops.cpp
  ModuleVariables.cpp
  Overlap.cpp
  Runtime.cpp
  Scalars.cpp
  Texts.cpp
  Variables.cpp
  Views.cpp)
add_subdirectory(sources)
target_link_libraries(graupel_frontend PUBLIC graupel_ir PRIVATE ${flang_libraries})
add_dependencies(graupel_frontend graupel_generated)
target_precompile_headers(graupel_frontend PRIVATE Hlfir.h <ir/dialect/Ops.h> <mlir/IR/Dominance.h>
                          <mlir/IR/Matchers.h> <llvm/ADT/TypeSwitch.h>)
