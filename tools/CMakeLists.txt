if(GRAUPEL_ENABLE_COMPILER)
  add_executable(graupel-opt graupel-opt.cpp)
  target_link_libraries(graupel-opt PRIVATE graupel_driver)
endif()

find_package(CLI11 2 REQUIRED)
add_executable(graupel-run graupel-run.cpp ../runtime/bench/Interpose.cpp)
target_link_options(graupel-run PRIVATE LINKER:--export-dynamic-symbol=GOMP_parallel)
target_link_libraries(graupel-run PRIVATE graupel_runtime CLI11::CLI11)
target_compile_options(graupel-run PRIVATE -O0) # CLI11 takes three times as long to optimise.
