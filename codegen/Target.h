// The machine that a library is built for.
#ifndef GRAUPEL_CODEGEN_TARGET_H
#define GRAUPEL_CODEGEN_TARGET_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace graupel {

struct Target {
  /// Parses the value of --target. An empty text or "cpu" is this processor.
  static llvm::Expected<Target> parse(llvm::StringRef text);

  /// As --target spells it, with the processor resolved.
  std::string name() const { return "cpu:" + cpu; }
  /// Whether the processor has an LLVM feature, such as "avx512f", "fma" or "neon".
  bool has(llvm::StringRef feature) const { return features.contains(feature); }
  /// The width of the widest vector register.
  unsigned vectorBits() const { return has("avx512f") ? 512 : has("avx") ? 256 : 128; }

  /// Never contracts a multiplication and an addition by itself.
  std::unique_ptr<llvm::TargetMachine> createMachine() const;

  llvm::Triple triple;
  std::string cpu;
  llvm::StringSet<> features;
};

} // namespace graupel

#endif
