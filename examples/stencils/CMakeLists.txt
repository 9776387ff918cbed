# Small periodic drivers of the Burgers and Vlasov kernels, built against an installed graupel:
#   cmake -S examples/stencils -B stencils -DCMAKE_PREFIX_PATH=PREFIX && cmake --build stencils
cmake_minimum_required(VERSION 3.22)
project(stencils LANGUAGES Fortran)

find_package(graupel REQUIRED)
set(TARGET cpu CACHE STRING "As graupel-opt's --target, such as cuda:sm_90")

foreach(kernel burgers vlasov)
  graupel_add_library(${kernel} SOURCES ${graupel_KERNEL_DIR}/${kernel}.f90 OPTIONS --target=${TARGET})
  set_target_properties(${kernel} PROPERTIES Fortran_PREPROCESS ON)
  add_executable(${kernel}_driver ${kernel}_driver.f90)
  target_link_libraries(${kernel}_driver PRIVATE ${kernel})
endforeach()
