graupel_compiler_library(graupel_driver
  Driver.cpp
  Input.cpp
  Libraries.cpp)
target_link_libraries(graupel_driver PUBLIC
  graupel_codegen
  graupel_frontend
  graupel_ir)
