# The target cuda-baseline: libcuda_f64.so and libcuda_f32.so. It needs nvcc, but no LLVM.
find_program(GRAUPEL_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
set(GRAUPEL_BASELINE_ARCHITECTURE sm_90 CACHE STRING "The card that the CUDA baseline is built for")
if(NOT GRAUPEL_NVCC)
  add_custom_target(cuda-baseline
    COMMAND ${CMAKE_COMMAND} -E echo "nvcc was not found. Install the CUDA toolkit, and run CMake."
    COMMAND ${CMAKE_COMMAND} -E false VERBATIM)
  return()
endif()

set(guest arguments call context kept overlap packing processor set_up
    gpu/attachment gpu/chunks gpu/copies gpu/driver gpu/entries gpu/launch gpu/resident)
list(TRANSFORM guest REPLACE ".+" "${PROJECT_SOURCE_DIR}/runtime/guest/\\0.c")
add_library(baseline_guest OBJECT EXCLUDE_FROM_ALL ${guest})
target_compile_options(baseline_guest PUBLIC -ffreestanding)
add_custom_target(cuda-baseline)

function(add_baseline name real flags)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${folder}/resources.h
    COMMAND ${CMAKE_COMMAND} -DNVCC=${GRAUPEL_NVCC} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder}
            "-DOPTIONS=${flags} -arch=${GRAUPEL_BASELINE_ARCHITECTURE} -DREAL=${real}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/compile.cmake
    DEPENDS kernels.cu call.h compile.cmake VERBATIM)
  add_library(${name} MODULE EXCLUDE_FROM_ALL library.c ${folder}/resources.h)
  target_include_directories(${name} PRIVATE ${folder})
  target_compile_definitions(${name} PRIVATE
    REAL=${real} NAME="${name}" ARCHITECTURE="${GRAUPEL_BASELINE_ARCHITECTURE}")
  target_link_libraries(${name} PRIVATE baseline_guest ${CMAKE_DL_LIBS} pthread)
  add_dependencies(cuda-baseline ${name})
endfunction()

add_baseline(cuda_f64 double "-O3")
add_baseline(cuda_f32 float "-O3 --use_fast_math")
