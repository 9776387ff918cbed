# Debian's own interpreter comes first, because its packages bring NumPy, netCDF4 and pytest.
find_program(GRAUPEL_PYTHON python3 HINTS /usr/bin REQUIRED)

if(GRAUPEL_ENABLE_COMPILER)
  include(Lit.cmake)
  add_test(NAME fuzz COMMAND ${GRAUPEL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzz.py --count 25)
  add_test(NAME fuzz.grids
           COMMAND ${GRAUPEL_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/fuzz.py --grids --count 10)
  set_tests_properties(fuzz fuzz.grids PROPERTIES ENVIRONMENT
    "GRAUPEL_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};GRAUPEL_LLVM_BIN=${LLVM_TOOLS_BINARY_DIR}")
endif()

add_subdirectory(unit)

# One CTest test for each pytest file. Those of the runner do not need the compiler.
file(GLOB suites CONFIGURE_DEPENDS e2e/test_*.py)
if(NOT GRAUPEL_ENABLE_COMPILER)
  list(FILTER suites INCLUDE REGEX "/test_runner_[^/]*$")
endif()
if(graupel_interpreter AND GRAUPEL_ENABLE_COMPILER)
  file(GLOB python_suites CONFIGURE_DEPENDS python/test_*.py released/test_*.py)
endif()
foreach(suite ${suites} ${python_suites})
  cmake_path(GET suite PARENT_PATH folder)
  cmake_path(GET folder FILENAME area)
  get_filename_component(name ${suite} NAME_WE)
  string(REGEX REPLACE "^test_" "${area}." name ${name})
  set(python ${GRAUPEL_PYTHON})
  if(NOT area STREQUAL "e2e")
    set(python ${graupel_interpreter})
  endif()
  add_test(NAME ${name} COMMAND ${python} -m pytest -q -rs -p no:cacheprovider ${suite})
  set(environment GRAUPEL_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
      GRAUPEL_LLVM_BIN=${LLVM_TOOLS_BINARY_DIR} GRAUPEL_SANITIZED=$<BOOL:${GRAUPEL_SANITIZE}>)
  # A file whose tests were all skipped shows as skipped.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()

# The GPU tests, on a card and on a mock of each driver.
if(GRAUPEL_ENABLE_COMPILER)
  foreach(device card cuda hip)
    add_test(NAME gpu.${device} COMMAND ${GRAUPEL_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
             ${CMAKE_CURRENT_SOURCE_DIR}/gpu)
    set_tests_properties(gpu.${device} PROPERTIES ENVIRONMENT "${environment};GRAUPEL_GPU=${device}"
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
  endforeach()
endif()
