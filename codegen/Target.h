// The machine that a library is built for.
#ifndef GRAUPEL_CODEGEN_TARGET_H
#define GRAUPEL_CODEGEN_TARGET_H

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Error.h"
#include "llvm/Target/TargetMachine.h"

namespace graupel {

/// An optional part of an instruction set, and where a running library looks for it.
struct ProcessorFeature {
  llvm::StringLiteral name;
  uint32_t word; ///< A graupel_feature_word of runtime/guest/description.h.
  uint32_t bit;
};

struct Target {
  /// Parses the value of --target. An empty text or "cpu" is this processor.
  static llvm::Expected<Target> parse(llvm::StringRef text);

  /// The same, where several processors may follow "cpu:". The least capable comes first.
  static llvm::Expected<std::vector<Target>> parseAll(llvm::StringRef text);

  /// The processor that every other of this architecture extends.
  static Target baseline(const llvm::Triple &triple);

  /// As --target spells it, with the processor resolved.
  std::string name() const;
  bool isGpu() const { return !chip.empty(); }
  bool isHip() const { return llvm::StringRef(chip).starts_with("gfx"); }
  /// Whether the processor has an LLVM feature, such as "avx512f", "fma" or "neon".
  bool has(llvm::StringRef feature) const { return features.contains(feature); }
  /// The width of the widest vector register.
  unsigned vectorBits() const { return has("avx512f") ? 512 : has("avx") ? 256 : 128; }

  /// What a library must find in the processor, most basic first. Code uses nothing else.
  llvm::SmallVector<ProcessorFeature> requirements() const;

  /// Makes `function` use this processor's instructions, tuning and widest vectors.
  void applyTo(llvm::Function &function) const;
  /// Never contracts a multiplication and an addition by itself.
  std::unique_ptr<llvm::TargetMachine> createMachine() const;

  llvm::Triple triple;
  std::string cpu;
  llvm::StringSet<> features;
  /// The GPU, such as "sm_90" or "gfx942", or "". All else describes the processor of its host.
  std::string chip;
};

/// LLVM's code generator for a triple.
const llvm::Target &getBackEnd(const llvm::Triple &triple);

} // namespace graupel

#endif
