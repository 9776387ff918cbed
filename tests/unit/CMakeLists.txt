find_package(GTest REQUIRED)

# graupel_unit_test(NAME SOURCES FILE... LIBRARIES TARGET...): one program, and one CTest test.
function(graupel_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(unit-${name} ${arg_SOURCES})
  target_link_libraries(unit-${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  target_compile_options(unit-${name} PRIVATE -O0)
  # GoogleTest's header takes longer to compile than the tests do.
  set_target_properties(unit-${name} PROPERTIES
    UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME unit.${name} COMMAND unit-${name})
endfunction()

graupel_unit_test(runtime LIBRARIES graupel_runtime SOURCES
  runtime/EfficiencyTest.cpp runtime/LayoutTest.cpp runtime/StateTest.cpp runtime/SupportTest.cpp
  runtime/ToleranceTest.cpp runtime/UnitsTest.cpp)
