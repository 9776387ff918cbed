graupel_compiler_library(graupel_driver
  DataflowView.cpp
  Driver.cpp
  Input.cpp
  Libraries.cpp
  LoopView.cpp
  Profile.cpp
  Provenance.cpp
  Transform.cpp)
target_link_libraries(graupel_driver PUBLIC
  graupel_codegen
  graupel_frontend
  graupel_transforms)

# Copies the references that TableGen writes into docs/.
add_custom_target(docs
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/ir/ops.md docs/ir-reference.md
  COMMAND ${CMAKE_COMMAND} -E cat transforms/Passes.intro.md
          ${PROJECT_BINARY_DIR}/transforms/passes.md > docs/passes.md
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_dependencies(docs graupel_generated)
