graupel_compiler_library(graupel_codegen_lowering
  HostBuilder.cpp
  Inline.cpp
  LineTables.cpp
  Reductions.cpp)
target_link_libraries(graupel_codegen_lowering PUBLIC graupel_ir)
