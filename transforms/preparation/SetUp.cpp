// Moves what is the same in every call into a program of its own, which a library runs once.
//
//     program fade(x, w)               program set_up(x, out strength)
//       strength = series(x)     =>      strength = series(x)
//       w = w * strength               program fade(x, w, kept strength)
//                                        w = w * strength
#include "ir/dialect/SetUp.h"
#include "ir/analysis/Bounds.h"
#include "transforms/support/Apply.h"
#include "transforms/support/Invariants.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/StringSet.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SETUPPASS
#include "transforms/Passes.h.inc"

/// Finding the kept values costs a call as much as some arithmetic does.
static bool isWorthKeeping(const Invariants &invariants) {
  auto isCostly = [](Operation *op) {
    return WalkResult(
        failure(isa<LoopLikeOpInterface, WriteOp>(op) || isa<math::MathDialect>(op->getDialect())));
  };
  return llvm::any_of(invariants.once, [&](Operation *op) {
    return !invariants.everyCall.contains(op) && op->walk(isCostly).wasInterrupted();
  });
}

/// The type of an argument that can hold such a scalar.
static Type widen(Type type) {
  if (isa<FloatType>(type))
    return type;
  bool isLong = type.isIndex() || type.getIntOrFloatBitWidth() > 32;
  return IntegerType::get(type.getContext(), isLong ? 64 : 32);
}

/// Extends by the sign, which keeps sums, minima and maxima right.
static Value convert(OpBuilder &builder, Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  if (from.isIndex() || type.isIndex())
    return arith::IndexCastOp::create(builder, value.getLoc(), type, value);
  if (from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtSIOp::create(builder, value.getLoc(), type, value);
  return arith::TruncIOp::create(builder, value.getLoc(), type, value);
}

/// The elements of `argument` may be wider than those of `container`.
static void replaceContainer(Value container, Value argument) {
  Type stored = getArrayType(argument).getElementType();
  for (Operation *user : container.getUsers()) {
    OpBuilder builder(user);
    if (auto write = dyn_cast<WriteOp>(user))
      write.getValueMutable().set(convert(builder, write.getValue(), stored));
    if (auto read = dyn_cast<ReadOp>(user); read && read.getType() != stored) {
      Type type = read.getType();
      read.getResult().setType(stored);
      builder.setInsertionPointAfter(read);
      Value narrow = convert(builder, read, type);
      read.getResult().replaceAllUsesExcept(narrow, narrow.getDefiningOp());
    }
  }
  container.replaceAllUsesWith(argument);
}

namespace {
class Outliner {
public:
  Outliner(ProgramOp entry, const Invariants &invariants)
      : entry(entry), invariants(invariants), builder(OpBuilder::atBlockEnd(entry->getBlock())) {}

  void run() {
    auto module = ModuleOp::create(builder, entry.getLoc(), kSetUpModule);
    builder.setInsertionPointToStart(module.getBody());
    setUp = ProgramOp::create(builder, entry.getLoc(), kSetUpModule);
    copyOperations();
    for (Value argument : entry.getArguments())
      names.insert(getName(argument));
    SmallVector<unsigned> keptArguments;
    for (Value value : invariants.kept)
      keptArguments.push_back(keep(value).getArgNumber());
    for (unsigned index : keptArguments)
      entry.setArgAttr(index, kKeptAttr, builder.getUnitAttr());
    for (Operation *op : llvm::reverse(invariants.once))
      if (!invariants.everyCall.contains(op))
        op->erase();
    tidySetUp(module);
  }

private:
  void copyOperations() {
    for (Value argument : getSteadyArguments(entry))
      copies.map(argument, setUp.addArgument(getName(argument), argument.getType(), Intent::In,
                                             argument.getLoc()));
    builder.setInsertionPointToStart(setUp.getBody());
    for (Operation *op : invariants.once)
      builder.clone(*op, copies);
  }

  std::string chooseName(Value value) {
    Value named = value;
    if (auto scan = value.getDefiningOp<ScanOp>())
      named = scan.getCarried()[cast<OpResult>(value).getResultNumber()];
    std::string stem = getName(named).empty() ? "kept" : getName(named).str();
    std::string name = stem;
    for (unsigned number = 2; !names.insert(name).second; ++number)
      name = stem + "." + std::to_string(number);
    return name;
  }

  /// Makes the set-up write the value, and returns the entry's argument that replaces it.
  BlockArgument keep(Value value) {
    std::string name = chooseName(value);
    Location loc = value.getLoc();
    auto array = dyn_cast<ArrayType>(value.getType());
    Type element = widen(array ? array.getElementType() : value.getType());
    auto type =
        ArrayType::get(entry.getContext(), array ? array.getShape() : ArrayRef<int64_t>(), element);
    Value output = setUp.addArgument(name, type, Intent::Out, loc);
    builder.setInsertionPointToEnd(setUp.getBody());
    if (array) {
      tables.emplace_back(copies.lookup(value).getDefiningOp<TransientOp>(), output);
      BlockArgument input = entry.addArgument(name, type, Intent::In, loc);
      replaceContainer(value, input);
      return input;
    }
    WriteOp::create(builder, loc, convert(builder, copies.lookup(value), element), output, {});
    BlockArgument input = entry.addArgument(
        name, value.getType().isInteger(1) ? value.getType() : element, Intent::In, loc);
    builder.setInsertionPointToStart(entry.getBody());
    value.replaceAllUsesWith(convert(builder, input, value.getType()));
    return input;
  }

  void tidySetUp(ModuleOp module) {
    for (auto [transient, output] : tables) {
      builder.setInsertionPoint(transient);
      SmallVector<Value> extents;
      auto dynamic = transient.getExtents().begin();
      for (int64_t extent : transient.getType().getShape())
        extents.push_back(ShapedType::isStatic(extent)
                              ? arith::ConstantIndexOp::create(builder, transient.getLoc(), extent)
                              : *dynamic++);
      ShapeOp::create(builder, transient.getLoc(), output, extents);
      replaceContainer(transient, output);
    }
    // A schedule may have mapped these loops already. The set-up runs on one thread of the host.
    setUp.walk([](MapOp map) {
      map.removeThreadsAttr();
      map.removeVectorAttr();
      map->setDiscardableAttrs(ArrayRef<NamedAttribute>());
    });
    normalize(module);
    BitVector unused(setUp.getNumArguments());
    for (BlockArgument argument : setUp.getArguments())
      unused[argument.getArgNumber()] =
          argument.use_empty() && setUp.getIntent(argument.getArgNumber()) == Intent::In;
    (void)setUp.eraseArguments(unused);
    declareBounds(setUp);
  }

  ProgramOp entry, setUp;
  const Invariants &invariants;
  OpBuilder builder;
  IRMapping copies;
  llvm::StringSet<> names;
  SmallVector<std::pair<TransientOp, Value>> tables;
};

struct SetUp : impl::SetUpPassBase<SetUp> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!mayNeedSetUp(module))
      return finishPass(module, false, getArgument(), "the program runs no initialiser");
    FailureOr<ProgramOp> program = getProgram(module);
    if (failed(program))
      return signalPassFailure();
    Invariants invariants = findInvariants(*program);
    bool changes = isWorthKeeping(invariants);
    if (changes)
      Outliner(*program, invariants).run();
    HiddenSetUp hidden(module);
    finishPass(module, changes, getArgument(), "nothing that is the same in every call is costly");
  }
};
} // namespace

} // namespace graupel::sdf
