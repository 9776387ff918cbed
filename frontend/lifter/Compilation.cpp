#include "frontend/lifter/Compilation.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static bool isNamed(ArrayRef<std::string> names, StringRef name) {
  return llvm::any_of(names, [&](StringRef given) { return given.equals_insensitive(name); });
}

bool Compilation::ignores(StringRef name) const { return isNamed(options.ignoredCalls, name); }

bool Compilation::failsAt(StringRef name) const { return isNamed(options.failingCalls, name); }
