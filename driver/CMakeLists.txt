graupel_compiler_library(graupel_driver
  DataflowView.cpp
  Driver.cpp
  Input.cpp
  Libraries.cpp
  LoopView.cpp
  Transform.cpp)
target_link_libraries(graupel_driver PUBLIC
  graupel_codegen
  graupel_frontend
  graupel_transforms)
