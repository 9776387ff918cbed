// Exponentials and logarithms for fast math with AVX-512, whose tables fit in registers and whose
// instructions for exponents deal with the special operands. Their contract is that of
// codegen/math/Elementary.h.
#ifndef GRAUPEL_CODEGEN_CPU_AVX512MATH_H
#define GRAUPEL_CODEGEN_CPU_AVX512MATH_H

#include "codegen/cpu/Builder.h"
#include "codegen/math/Series.h"

namespace graupel::cpu {

inline bool hasAvx512Math(const Target &target) { return target.has("avx512dq"); }

/// `x` is a scalar or a vector of any width.
llvm::Value *emitAvx512Exp(Builder &builder, Base base, llvm::Value *x);
llvm::Value *emitAvx512Log(Builder &builder, Base base, llvm::Value *x);

} // namespace graupel::cpu

#endif
