graupel_compiler_library(graupel_codegen_cpu
  Arithmetic.cpp
  Avx512Math.cpp
  Builder.cpp
  Containers.cpp
  ControlFlow.cpp
  Divergence.cpp
  Lowering.cpp
  Maps.cpp
  Memory.cpp
  PoolConstants.cpp
  Prefetch.cpp
  Prepare.cpp
  Scratch.cpp
  VectorEmitter.cpp
  WidenMasks.cpp)
target_link_libraries(graupel_codegen_cpu PUBLIC graupel_codegen_lowering graupel_codegen_math graupel_ir)
