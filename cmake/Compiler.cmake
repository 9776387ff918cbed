# Finds LLVM and MLIR 22, and defines how the compiler's libraries are built.

set(GRAUPEL_LLVM_PREFIX /usr/lib/llvm-22 CACHE PATH "Where LLVM, MLIR and Flang 22 are installed")
list(PREPEND CMAKE_PREFIX_PATH ${GRAUPEL_LLVM_PREFIX})
find_package(MLIR CONFIG QUIET)
if(NOT MLIR_FOUND OR NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "MLIR 22 was not found under ${GRAUPEL_LLVM_PREFIX}. Set GRAUPEL_LLVM_PREFIX, "
                      "or build only the runtime with -DGRAUPEL_ENABLE_COMPILER=OFF.")
endif()

set(GRAUPEL_COMPILER_OPTIMIZATION -O1 CACHE STRING
    "For the compiler's own code, whose run time is mostly spent inside LLVM")

add_library(graupel_mlir INTERFACE)
target_include_directories(graupel_mlir SYSTEM INTERFACE
  ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS} ${PROJECT_BINARY_DIR})
target_compile_definitions(graupel_mlir INTERFACE GRAUPEL_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}")
# LLVM's packages have assertions off; those in its headers and in our code stay on.
target_compile_options(graupel_mlir INTERFACE ${GRAUPEL_COMPILER_OPTIMIZATION} -UNDEBUG)
target_link_libraries(graupel_mlir INTERFACE MLIR LLVM)

# GCC and Clang spell the names of MLIR's traits differently; ir/dialect/TypeNames.cpp bridges that.
set(register_type _ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9StringRefE)
add_library(graupel_type_names STATIC ${PROJECT_SOURCE_DIR}/ir/dialect/TypeNames.cpp)
target_include_directories(graupel_type_names SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_compile_definitions(graupel_type_names PRIVATE GRAUPEL_REGISTER_TYPE="${register_type}")
target_link_libraries(graupel_type_names PRIVATE MLIR LLVM)
target_link_options(graupel_type_names INTERFACE LINKER:--wrap=${register_type})
get_target_property(mlir_library MLIR LOCATION)
execute_process(COMMAND grep -qF "OpTrait::IsTerminator<Empty>" ${mlir_library}
                RESULT_VARIABLE lacks_clangs_names)
if(NOT lacks_clangs_names)
  target_link_libraries(graupel_mlir INTERFACE graupel_type_names)
endif()

add_custom_target(graupel_generated)

# One precompiled header serves every compiler library.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pch.cpp CONTENT "")
add_library(graupel_pch OBJECT ${PROJECT_BINARY_DIR}/pch.cpp)
target_link_libraries(graupel_pch PRIVATE graupel_mlir)
target_precompile_headers(graupel_pch PRIVATE
  <mlir/Dialect/Arith/IR/Arith.h> <mlir/Dialect/Func/IR/FuncOps.h> <mlir/Dialect/Math/IR/Math.h>
  <mlir/Dialect/SCF/IR/SCF.h> <mlir/Dialect/UB/IR/UBOps.h> <mlir/IR/IRMapping.h>
  <mlir/IR/Matchers.h> <mlir/IR/PatternMatch.h> <mlir/Pass/Pass.h> <mlir/Pass/PassManager.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h> <llvm/ADT/TypeSwitch.h> <ir/dialect/Ops.h>)
add_dependencies(graupel_pch graupel_generated)

# graupel_tablegen(INPUT OUTPUT GENERATOR [OUTPUT GENERATOR]...)
function(graupel_tablegen input)
  set(outputs)
  while(ARGN)
    list(POP_FRONT ARGN output generator)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${output})
    add_custom_command(OUTPUT ${output}
      COMMAND mlir-tblgen ${generator} -I ${PROJECT_SOURCE_DIR} "-I$<JOIN:${MLIR_INCLUDE_DIRS},;-I>"
              ${CMAKE_CURRENT_SOURCE_DIR}/${input} --write-if-changed -o ${output} -d ${output}.d
      DEPENDS ${input} DEPFILE ${output}.d COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND outputs ${output})
  endwhile()
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_custom_target(graupel_generated_${folder} DEPENDS ${outputs})
  add_dependencies(graupel_generated graupel_generated_${folder})
endfunction()

# graupel_compiler_library(NAME SOURCE...)
function(graupel_compiler_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC graupel_mlir)
  target_precompile_headers(${name} REUSE_FROM graupel_pch)
  add_dependencies(${name} graupel_generated)
endfunction()
