#include "frontend/messages/ErrorCodes.h"

#include "ir/analysis/Dependence.h"
#include "ir/analysis/Linear.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// Whether each iteration works on its own elements of the arguments, unlike one that converges.
static bool runsOverElements(Operation *loop) {
  auto scan = dyn_cast_if_present<sdf::ScanOp>(loop);
  if (!scan)
    return false;
  auto followsIndex = [&](const sdf::Access &access) {
    return access.indices && llvm::any_of(*access.indices, [&](Value subscript) {
             return sdf::Linear::of(subscript).coefficient(scan.getIndex()) != 0;
           });
  };
  sdf::Accesses accesses = sdf::getAccesses(scan);
  return llvm::any_of(accesses, followsIndex) &&
         llvm::all_of(accesses, [&](const sdf::Access &access) {
           sdf::ArrayType type = sdf::getArrayType(access.container);
           return !access.writes || !isa<BlockArgument>(access.container) || followsIndex(access) ||
                  (type.getRank() == 0 && !isa<FloatType>(type.getElementType()));
         });
}

namespace {
/// Follows an integer back to all the variables that it is computed from.
class Origins {
public:
  explicit Origins(ArrayRef<BlockEnd> ends) : ends(ends) {}

  /// Whether all that the variable gets could be a code.
  bool admit(Value container) {
    if (!variables.insert(container))
      return !refused.contains(container);
    open.push_back(container);
    bool admitted = llvm::all_of(container.getUsers(), [&](Operation *user) {
      auto write = dyn_cast<sdf::WriteOp>(user);
      return !write || admit(write);
    });
    open.pop_back();
    if (!admitted)
      refused.insert(container);
    return admitted;
  }

  llvm::SetVector<Value> variables;
  bool hasZero = false;

private:
  bool admit(sdf::WriteOp write) {
    hasZero |= getConstant(write.getValue()) == 0;
    isCount = false;
    if (isMadeOf(write.getValue(), /*positions=*/false, /*isCopy=*/true))
      return true;
    if (isCount || !endsInExit(write))
      return false;
    return runsOverElements(write->getParentOfType<LoopLikeOpInterface>()) ||
           isMadeOf(write.getValue(), /*positions=*/true, /*isCopy=*/true);
  }

  bool endsInExit(Operation *op) const {
    return llvm::any_of(ends, [&](const BlockEnd &end) {
      return end.marker->getBlock() == op->getBlock() && (end.jumps || end.hasMessage);
    });
  }

  /// Whether it follows from constants, inputs and admitted variables, and perhaps from the indices
  /// of loops over elements.
  bool isMadeOf(Value value, bool positions, bool isCopy, unsigned depth = 0) {
    constexpr unsigned kMostDepth = 12;
    Operation *op = value.getDefiningOp();
    if (!op)
      return positions && runsOverElements(value.getParentBlock()->getParentOp());
    if (auto read = dyn_cast<sdf::ReadOp>(op)) {
      if (!llvm::is_contained(open, read.getContainer()))
        return read.getIndices().empty() && admit(read.getContainer());
      isCount |= !isCopy;
      return isCopy;
    }
    if (isa<arith::ConstantOp, sdf::ExtentOp>(op))
      return true;
    if (depth > kMostDepth || !isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
      return false;
    bool selects = isa<arith::SelectOp>(op);
    return llvm::all_of(op->getOperands().drop_front(selects ? 1 : 0), [&](Value operand) {
      return operand.getType().isIntOrIndex() &&
             isMadeOf(operand, positions, isCopy && (selects || isa<CastOpInterface>(op)),
                      depth + 1);
    });
  }

  ArrayRef<BlockEnd> ends;
  SmallVector<Value> open;
  DenseSet<Value> refused;
  bool isCount = false;
};
} // namespace

bool frontend::isErrorCode(Value container, ArrayRef<BlockEnd> ends) {
  Origins origins(ends);
  if (!origins.admit(container))
    return false;
  bool isBesideMessage = false;
  for (const BlockEnd &end : ends) {
    if (!end.hasMessage)
      continue;
    bool isSet = llvm::any_of(end.integers, [&](Object *object) {
      return origins.variables.contains(object->container);
    });
    // This is how the procedure ends when all is well.
    if (isSet && end.isTail && end.works)
      return false;
    if (isSet) {
      isBesideMessage |= origins.hasZero || end.jumps || end.isTail;
    } else if (Value held = end.known.lookup(container); held && !getConstant(held)) {
      // As in `if (code /= 0) message = ...`.
      isBesideMessage |= origins.hasZero && Continuation(end.marker, end.known).isNonZero(held);
    }
  }
  return isBesideMessage;
}
