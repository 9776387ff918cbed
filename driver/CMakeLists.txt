graupel_compiler_library(graupel_driver
  Driver.cpp
  Input.cpp)
target_link_libraries(graupel_driver PUBLIC
  graupel_ir)
