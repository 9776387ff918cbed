include(${PROJECT_SOURCE_DIR}/cmake/Netcdf.cmake)
find_package(nlohmann_json 3.9 REQUIRED)
find_path(UDUNITS_INCLUDE_DIR udunits2.h PATH_SUFFIXES udunits2)
find_library(UDUNITS_LIBRARY udunits2)
if(NOT UDUNITS_INCLUDE_DIR OR NOT UDUNITS_LIBRARY)
  message(FATAL_ERROR "UDUNITS-2 was not found. Install libudunits2-dev, or add its folder to "
                      "CMAKE_PREFIX_PATH.")
endif()

# Graupel's manifest applies to every build of it, also from ICON's sources or by an older release.
set(manifest ${PROJECT_SOURCE_DIR}/kernels/graupel.manifest.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manifest})
file(READ ${manifest} manifest_text)
file(CONFIGURE OUTPUT ShippedManifest.inc CONTENT "R\"json(@manifest_text@)json\"" @ONLY)

add_library(graupel_runtime STATIC
  files/Dataset.cpp loading/GridFitter.cpp loading/Search.cpp
  capture/Calls.cpp capture/Join.cpp capture/Replay.cpp commands/Convert.cpp
  loading/Binder.cpp loading/Declared.cpp loading/Manifest.cpp loading/Notes.cpp
  parity/Budgets.cpp support/Formula.cpp
  loading/Binding.cpp icon/Clouds.cpp loading/Device.cpp icon/Icon.cpp loading/Input.cpp loading/Library.cpp bench/Profile.cpp files/Record.cpp
  files/Results.cpp loading/State.cpp loading/Trial.cpp
  bench/Counters.cpp bench/Efficiency.cpp bench/Explain.cpp bench/Measurement.cpp
  bench/Placement.cpp bench/Records.cpp bench/Roofs.cpp bench/Sweep.cpp bench/Tables.cpp
  bench/Timing.cpp bench/Trace.cpp
  commands/Bench.cpp commands/Generate.cpp commands/Info.cpp commands/Run.cpp commands/Verify.cpp
  files/Axes.cpp files/ClassicHeader.cpp files/Encoding.cpp files/Field.cpp files/Layout.cpp
  files/Netcdf.cpp files/Units.cpp guest/gpu/driver.c
  parity/ColumnOrder.cpp parity/Evidence.cpp parity/Phases.cpp parity/Standard.cpp parity/Tolerance.cpp
  support/Machine.cpp support/PendingFile.cpp support/Team.cpp support/Text.cpp)
target_link_libraries(graupel_runtime PRIVATE
  graupel_netcdf ${UDUNITS_LIBRARY} gomp ${CMAKE_DL_LIBS} PUBLIC nlohmann_json::nlohmann_json)
target_include_directories(graupel_runtime SYSTEM PRIVATE ${UDUNITS_INCLUDE_DIR} ${PROJECT_BINARY_DIR})
# Thicknesses and generated clouds must have the same bits on processors with and without FMA.
target_compile_options(graupel_runtime PRIVATE -ffp-contract=off)
# Only the loops over values gain from optimisation; the rest is built quickly instead.
set_source_files_properties(loading/Binding.cpp loading/Device.cpp loading/Input.cpp loading/Library.cpp bench/Profile.cpp files/Record.cpp
  loading/Trial.cpp bench/Explain.cpp bench/Measurement.cpp bench/Placement.cpp bench/Records.cpp
  bench/Sweep.cpp bench/Tables.cpp commands/Bench.cpp commands/Run.cpp commands/Verify.cpp
  files/Axes.cpp files/Netcdf.cpp files/Units.cpp parity/Evidence.cpp parity/Phases.cpp
  loading/GridFitter.cpp loading/Search.cpp capture/Replay.cpp loading/Binder.cpp loading/Declared.cpp loading/Manifest.cpp loading/Notes.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
# A roof is the best that the machine can do, in any type of build.
set_source_files_properties(bench/Roofs.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
