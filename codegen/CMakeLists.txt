add_subdirectory(lowering)
add_subdirectory(math)
add_subdirectory(cpu)

# The guest runtime, as one relocatable object for each architecture that a library may run on.
find_program(GRAUPEL_CLANG NAMES clang clang-22 HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
find_program(GRAUPEL_LLD NAMES ld.lld ld.lld-22 HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(guest ${PROJECT_SOURCE_DIR}/runtime/guest)
set(embedded ${PROJECT_SOURCE_DIR}/runtime/graupel_abi.h)
foreach(architecture x86_64 aarch64)
  set(objects)
  foreach(part arguments call capture context kept module observer openmp overlap packing processor set_up
               threads gpu/attachment gpu/chunks gpu/copies gpu/driver gpu/entries gpu/launch
               gpu/offload gpu/resident)
    string(REPLACE / - object ${part}-${architecture}.o)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${object})
    add_custom_command(OUTPUT ${object}
      COMMAND ${GRAUPEL_CLANG} --target=${architecture}-linux-gnu -std=c11 -O2 -Wall -Wextra
              -ffreestanding -nostdlibinc -fPIC -ffunction-sections -fdata-sections
              -fasynchronous-unwind-tables -fno-stack-protector
              $<$<STREQUAL:${architecture},aarch64>:-mno-outline-atomics>
              -I${PROJECT_SOURCE_DIR} -MD -MF ${object}.d -c ${guest}/${part}.c -o ${object}
      DEPENDS ${guest}/${part}.c DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  set(object ${CMAKE_CURRENT_BINARY_DIR}/guest-${architecture}.o)
  add_custom_command(OUTPUT ${object} COMMAND ${GRAUPEL_LLD} -r --unique ${objects} -o ${object}
                     DEPENDS ${objects} VERBATIM)
  list(APPEND embedded ${object})
endforeach()
# A compiler cache sees what the preprocessor reads, and not what the assembler does.
set(checksums ${CMAKE_CURRENT_BINARY_DIR}/EmbeddedChecksums.inc)
add_custom_command(OUTPUT ${checksums}
  COMMAND ${CMAKE_COMMAND} -E sha256sum ${embedded} | sed "s|^|// |" > ${checksums}
  DEPENDS ${embedded} VERBATIM)
set_source_files_properties(library/Embedded.cpp PROPERTIES
  OBJECT_DEPENDS ${checksums} INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
  SKIP_PRECOMPILE_HEADERS ON)

graupel_compiler_library(graupel_codegen
  MachineCode.cpp
  Target.cpp
  gpu/Arithmetic.cpp
  gpu/Capacities.cpp
  gpu/Containers.cpp
  gpu/Device.cpp
  gpu/HostValues.cpp
  gpu/Images.cpp
  gpu/KernelEmitter.cpp
  gpu/LaunchWriter.cpp
  gpu/Launches.cpp
  gpu/Lowering.cpp
  gpu/Mapping.cpp
  gpu/Parameters.cpp
  gpu/Prefetch.cpp
  gpu/Ptx.cpp
  gpu/Starts.cpp
  gpu/Strides.cpp
  gpu/Translate.cpp
  library/BaselineWrapper.cpp
  library/CHeader.cpp
  library/ColumnLayout.cpp
  library/Columns.cpp
  library/Description.cpp
  library/Dispatch.cpp
  library/Embedded.cpp
  library/FortranArguments.cpp
  library/FortranBuild.cpp
  library/FortranDescribers.cpp
  library/FortranGpu.cpp
  library/FortranInitializers.cpp
  library/FortranLinks.cpp
  library/FortranModule.cpp
  library/FortranParts.cpp
  library/FortranResults.cpp
  library/FortranShapes.cpp
  library/FortranText.cpp
  library/Library.cpp
  library/Linker.cpp
  library/Notes.cpp
  library/Outputs.cpp
  library/SetUp.cpp
  library/Signature.cpp
  profile/Branches.cpp
  profile/Instrument.cpp
  profile/Phases.cpp
  profile/Work.cpp)
target_link_libraries(graupel_codegen PUBLIC graupel_codegen_cpu graupel_ir)
