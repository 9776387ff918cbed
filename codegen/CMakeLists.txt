add_subdirectory(math)
add_subdirectory(cpu)

graupel_compiler_library(graupel_codegen
  Target.cpp)
target_link_libraries(graupel_codegen PUBLIC graupel_ir)
