// A guard's fingerprint: a hash of the expression that computes it. It ignores source lines, the
// names of locals and the precision, and sees operations, constants and the containers read.
#include "ir/normal/Normalize.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
class Hasher {
public:
  uint64_t hash(Value value) {
    // A value met again on the way to itself, through recursion, counts as 0.
    if (auto [known, isNew] = hashes.try_emplace(value, 0); !isNew)
      return known->second;
    std::string text;
    llvm::raw_string_ostream out(text);
    describe(value, out);
    return hashes[value] = llvm::xxh3_64bits(text);
  }

private:
  void describe(Value value, raw_ostream &out) {
    Operation *op = value.getDefiningOp();
    if (isa<ArrayType>(value.getType()) || (!op && isKnownAtEntry(value))) {
      out << getName(value);
      return;
    }
    if (!op) {
      out << "argument " << cast<BlockArgument>(value).getArgNumber();
      return;
    }
    unsigned position = cast<OpResult>(value).getResultNumber();
    out << (isa<MapOp>(op) ? ScanOp::getOperationName() : op->getName().getStringRef());
    if (auto number = op->getAttrOfType<FloatAttr>("value"))
      out << llvm::format(" %.5g", number.getValueAsDouble());
    for (StringRef name : {"value", "predicate"})
      if (auto number = op->getAttrOfType<IntegerAttr>(name))
        out << ' ' << number.getValue();
    for (Value operand : op->getOperands())
      out << ' ' << hash(operand);
    if (auto call = dyn_cast<func::CallOp>(op))
      op = SymbolTable::lookupNearestSymbolFrom(call, call.getCalleeAttr());
    for (Region &region : op->getRegions())
      if (!region.empty() && position < region.back().back().getNumOperands())
        out << ' ' << hash(region.back().back().getOperand(position));
  }

  DenseMap<Value, uint64_t> hashes;
};
} // namespace

void fingerprintGuards(ModuleOp module) {
  module.walk([](GuardOp guard) {
    if (guard.getFingerprint())
      return;
    std::string text;
    auto hash = static_cast<uint32_t>(Hasher().hash(guard.getCondition()) + guard.getNegated());
    llvm::raw_string_ostream(text) << llvm::format_hex_no_prefix(hash, 8);
    guard.setFingerprint(text);
  });
}

} // namespace graupel::sdf
