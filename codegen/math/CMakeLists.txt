graupel_compiler_library(graupel_codegen_math
  Accurate.cpp
  Elementary.cpp
  Series.cpp Shortcuts.cpp)
target_link_libraries(graupel_codegen_math PUBLIC graupel_ir)
