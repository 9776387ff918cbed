# A host model built against an installed graupel:
#   cmake -S examples/blocks -B blocks -DCMAKE_PREFIX_PATH=PREFIX && cmake --build blocks
cmake_minimum_required(VERSION 3.22)
project(blocks LANGUAGES Fortran)

find_package(graupel REQUIRED)
find_package(OpenMP)

graupel_add_library(microphysics SOURCES ${graupel_KERNEL_DIR}/graupel.f90 ENTRY graupel_run)

add_executable(model model.F90)
target_link_libraries(model PRIVATE microphysics $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_Fortran>)

# The same model on the Fortran itself, for comparison.
add_executable(original model.F90 ${graupel_KERNEL_DIR}/graupel.f90)
target_compile_definitions(original PRIVATE ORIGINAL)
set_target_properties(original PROPERTIES Fortran_PREPROCESS ON)
target_link_libraries(original PRIVATE $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_Fortran>)
