graupel_compiler_library(graupel_codegen_math
  Elementary.cpp
  Series.cpp)
