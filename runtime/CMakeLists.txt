include(${PROJECT_SOURCE_DIR}/cmake/Netcdf.cmake)
find_package(nlohmann_json 3.9 REQUIRED)

add_library(graupel_runtime STATIC
  Binding.cpp Clouds.cpp Device.cpp Icon.cpp Input.cpp Library.cpp Results.cpp State.cpp
  Timing.cpp Tolerance.cpp
  commands/Bench.cpp commands/Generate.cpp commands/Info.cpp commands/Run.cpp commands/Verify.cpp
  files/Axes.cpp files/ClassicHeader.cpp files/Field.cpp files/Layout.cpp files/Netcdf.cpp
  files/Units.cpp guest/gpu/driver.c
  support/Machine.cpp support/PendingFile.cpp support/Team.cpp support/Text.cpp)
target_link_libraries(graupel_runtime PRIVATE
  graupel_netcdf nlohmann_json::nlohmann_json gomp ${CMAKE_DL_LIBS})
# Thicknesses and generated clouds must have the same bits on processors with and without FMA.
target_compile_options(graupel_runtime PRIVATE -ffp-contract=off)
# Only the loops over values gain from optimisation; the rest is built quickly instead.
set_source_files_properties(Binding.cpp Device.cpp Input.cpp Library.cpp commands/Bench.cpp
  commands/Run.cpp commands/Verify.cpp files/Axes.cpp files/Netcdf.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
