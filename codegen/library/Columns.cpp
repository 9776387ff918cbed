// A call on columns first..last equals calls on chunks of them, each renumbered from 1, if
//  - maps over that range reach a container with columns at their own index only, and write
//    nothing else that outlives an iteration, and
//  - the numbers of the columns, and how many there are, reach no result.
#include "codegen/library/Columns.h"

#include "codegen/FailureSite.h"
#include "codegen/library/ColumnLayout.h"
#include "codegen/library/Signature.h"
#include "ir/analysis/Dependence.h"
#include "ir/dialect/SetUp.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace graupel;
using sdf::Loop;

namespace {

class Cutter {
public:
  Cutter(sdf::ProgramOp program, Loop model)
      : program(program), first(stripCasts(model.lower())), last(stripClamp(model.upper())) {}

  Columns cut() {
    if (!(isOneInteger(first) || isArgument(first)) || first == last || !addCount(last) ||
        !findContainers() || counts.contains(first) || !checkWrites())
      return {};
    for (auto [container, dimension] : dimensions)
      if (!checkContainer(container, dimension))
        return {};
    SmallVector<Value> numbers(counts.begin(), counts.end());
    if (isArgument(first))
      numbers.push_back(first);
    for (Loop loop : loops)
      numbers.push_back(loop.index());
    program.walk([&](sdf::ExtentOp extent) {
      if (isColumnDimension(extent.getContainer(), extent.getDimension()))
        numbers.push_back(extent);
    });
    return llvm::all_of(numbers, [&](Value number) { return staysHidden(number); }) ? describe()
                                                                                    : Columns();
  }

  /// The runtime adds a chunk's offset to the column that a failure names.
  void markFailures() {
    program.walk([&](sdf::FailOp fail) {
      for (auto [place, index] : llvm::enumerate(fail.getValues().take_back(fail.getNumIndices())))
        if (stripCasts(index) == getColumn(fail))
          fail->setAttr(kColumnAttr, Builder(fail).getI64IntegerAttr(place));
    });
  }

private:
  bool isArgument(Value value) const {
    auto argument = dyn_cast<BlockArgument>(value);
    return argument && argument.getOwner()->getParentOp() == program;
  }

  bool isColumnDimension(Value container, unsigned dimension) const {
    auto found = dimensions.find(container);
    return found != dimensions.end() && found->second == dimension;
  }

  bool addDimension(Value container, unsigned dimension) {
    return dimensions.insert({container, dimension}).first->second == dimension;
  }

  /// Takes a number as one that a chunk replaces with its width.
  bool addCount(Value number) {
    number = stripClamp(number);
    if (auto extent = number.getDefiningOp<sdf::ExtentOp>())
      return isArgument(extent.getContainer()) &&
             addDimension(extent.getContainer(), extent.getDimension());
    if (isArgument(number))
      counts.insert(number);
    return isArgument(number);
  }

  bool isCount(Value number) const {
    number = stripClamp(number);
    auto extent = number.getDefiningOp<sdf::ExtentOp>();
    return extent ? isColumnDimension(extent.getContainer(), extent.getDimension())
                  : counts.contains(number);
  }

  bool hasRange(Loop loop) const {
    Value lower = stripCasts(loop.lower());
    return (lower == first || (isOneInteger(lower) && isOneInteger(first))) &&
           stripClamp(loop.upper()) == last;
  }

  /// The index of the loop over columns around `op`, if there is one.
  Value getColumn(Operation *op) const {
    const Loop *found = llvm::find_if(loops, [&](Loop loop) { return loop->isProperAncestor(op); });
    return found == loops.end() ? Value() : found->index();
  }

  /// Loops over all columns count too, where they only prepare transients.
  bool addLoop(Loop loop) {
    if (llvm::is_contained(loops, loop) || !loop.isMap() || loop.constantStep() != 1)
      return true;
    sdf::Accesses accesses = sdf::getAccesses(*loop);
    if (!hasRange(loop) &&
        (!isOneInteger(loop.lower()) || !isCount(loop.upper()) || sdf::mayFail(*loop) ||
         llvm::any_of(accesses, [&](auto &each) { return isArgument(each.container); })))
      return true;
    if (llvm::any_of(loops, [&](Loop other) {
          return other->isAncestor(*loop) || loop->isAncestor(*other);
        }))
      return false;
    loops.push_back(loop);
    for (const sdf::Access &access : accesses)
      for (unsigned d = 0; access.indices && d < access.indices->size(); ++d)
        if (stripCasts((*access.indices)[d]) == loop.index() && !addDimension(access.container, d))
          return false;
    return true;
  }

  /// Relates a container's columns to the number that its declaration gives for them.
  bool addDeclared(Value container, ValueRange extents) {
    for (auto [dimension, extent] : llvm::enumerate(extents))
      if (extent && (isColumnDimension(container, dimension)
                         ? !addCount(extent)
                         : isCount(extent) && !addDimension(container, dimension)))
        return false;
    return true;
  }

  bool addDimensionsOf(Operation *op) {
    if (auto shape = dyn_cast<sdf::ShapeOp>(op))
      return addDeclared(shape.getContainer(), shape.getExtents());
    if (auto transient = dyn_cast<sdf::TransientOp>(op); transient && !getColumn(op)) {
      SmallVector<Value> extents;
      auto given = transient.getExtents().begin();
      for (int64_t extent : transient.getType().getShape())
        extents.push_back(ShapedType::isDynamic(extent) ? *given++ : Value());
      return addDeclared(transient, extents);
    }
    if (auto read = dyn_cast<sdf::ReadOp>(op); read && isArgument(first))
      for (auto [dimension, index] : llvm::enumerate(read.getIndices()))
        if (stripCasts(index) == first && !addDimension(read.getContainer(), dimension))
          return false;
    for (unsigned d = 0; Loop(op) && d < Loop(op).rank(); ++d)
      if (!addLoop(Loop(op, d)))
        return false;
    return true;
  }

  bool findContainers() {
    for (size_t known = 0; known != loops.size() + counts.size() + dimensions.size();) {
      known = loops.size() + counts.size() + dimensions.size();
      if (program
              .walk([&](Operation *op) {
                return addDimensionsOf(op) ? WalkResult::advance() : WalkResult::interrupt();
              })
              .wasInterrupted())
        return false;
    }
    return true;
  }

  bool checkWrites() const {
    auto keepsToColumns = [&](const sdf::Access &access) {
      return !access.writes || dimensions.contains(access.container);
    };
    return llvm::all_of(
               loops, [&](Loop loop) { return all_of(sdf::getAccesses(*loop), keepsToColumns); }) &&
           llvm::all_of(sdf::ProgramOp(program).getArguments(), [&](Value argument) {
             return !isa<sdf::ArrayType>(argument.getType()) ||
                    llvm::all_of(sdf::getAccessesTo(argument), keepsToColumns);
           });
  }

  bool checkContainer(Value container, unsigned dimension) {
    if (!ShapedType::isDynamic(cast<sdf::ArrayType>(container.getType()).getShape()[dimension]))
      return false;
    sdf::Accesses accesses = sdf::getAccessesTo(container);
    auto allAt = [&](function_ref<Value(const sdf::Access &)> place) {
      return llvm::all_of(accesses, [&](const sdf::Access &access) {
        return access.indices && stripCasts((*access.indices)[dimension]) == place(access);
      });
    };
    if (allAt([&](const sdf::Access &access) { return getColumn(access.op); }))
      return true;
    leading.insert(container);
    return isArgument(container) &&
           sdf::ProgramOp(program).getIntent(cast<BlockArgument>(container).getArgNumber()) ==
               sdf::Intent::In &&
           allAt([&](const sdf::Access &) { return first; });
  }

  /// Whether there are any columns, which is as true of a chunk as of the call.
  bool testsForColumns(Operation *op) const {
    auto compare = dyn_cast<arith::CmpIOp>(op);
    if (!compare)
      return false;
    auto isFirst = [&](Value value) {
      return stripCasts(value) == first || (isOneInteger(value) && isOneInteger(first));
    };
    using enum arith::CmpIPredicate;
    Value left = compare.getLhs(), right = compare.getRhs();
    if (compare.getPredicate() == sge || compare.getPredicate() == slt)
      std::swap(left, right);
    else if (compare.getPredicate() != sle && compare.getPredicate() != sgt)
      return false;
    return (isFirst(left) && stripClamp(right) == last) || (isCount(left) && isZeroInteger(right));
  }

  /// A check of the arguments, which the library makes on the whole call beforehand.
  bool isCheck(Operation *op) const {
    auto branch = dyn_cast<scf::IfOp>(op);
    return isa<sdf::ExpectOp>(op) ||
           (branch && op->getParentOp() == program && !branch.elseBlock() &&
            isa<sdf::FailOp>(branch.thenBlock()->front()));
  }

  /// Whether the operand is one of those that the search for containers has accounted for.
  bool isAccountedFor(OpOperand &use) const {
    Operation *op = use.getOwner();
    unsigned place = use.getOperandNumber();
    if (auto map = dyn_cast<sdf::MapOp>(op))
      return llvm::is_contained(loops, Loop(op, place % map.getRank()));
    if (isa<sdf::ReadOp, sdf::ShapeOp>(op))
      return isColumnDimension(op->getOperand(0), place - 1);
    if (auto fail = dyn_cast<sdf::FailOp>(op))
      return place >= fail.getReply().size() && stripCasts(use.get()) == getColumn(op);
    if (auto write = dyn_cast<sdf::WriteOp>(op))
      return place > 1 && isColumnDimension(write.getContainer(), place - 2);
    return isa<sdf::TransientOp>(op) && dimensions.contains(op->getResult(0)) && isCount(use.get());
  }

  bool staysHidden(Value number) {
    if (!visited.insert(number).second)
      return true;
    return llvm::all_of(number.getUses(), [&](OpOperand &use) {
      Operation *op = use.getOwner();
      if (isCheck(op) || isAccountedFor(use) || testsForColumns(op))
        return true;
      return isa<arith::ArithDialect>(op->getDialect()) &&
             llvm::all_of(op->getResults(), [&](Value result) { return staysHidden(result); });
    });
  }

  Columns describe() {
    Columns columns;
    columns.areIndependent = columns.arePlain = true;
    for (Value argument : program.getArguments()) {
      graupel_role role = argument == first               ? GRAUPEL_FIRST
                          : counts.contains(argument)     ? GRAUPEL_COUNT
                          : leading.contains(argument)    ? GRAUPEL_LEADING
                          : dimensions.contains(argument) ? GRAUPEL_CUT
                                                          : GRAUPEL_WHOLE;
      columns.cuts.push_back({role, static_cast<int32_t>(dimensions.lookup(argument))});
    }
    auto extent = last.getDefiningOp<sdf::ExtentOp>();
    columns.last = cast<BlockArgument>(extent ? extent.getContainer() : last).getArgNumber();
    return columns;
  }

  sdf::ProgramOp program;
  Value first, last;
  SmallVector<Loop> loops;                     ///< Over columns.
  llvm::MapVector<Value, unsigned> dimensions; ///< Where each container has its columns.
  llvm::SetVector<Value> counts;               ///< Scalar arguments.
  DenseSet<Value> leading, visited;
};

} // namespace

Columns graupel::findColumns(sdf::ProgramOp program, bool marksFailures) {
  // Levels may be independent too, but there are few of them: prefer the first dimension.
  SmallVector<std::pair<unsigned, Loop>> models;
  DenseSet<std::pair<Value, Value>> tried;
  program.walk([&](sdf::WriteOp write) {
    for (auto [dimension, index] : llvm::enumerate(write.getIndices()))
      if (Loop loop = Loop::ofIndex(stripCasts(index));
          loop && isa<BlockArgument>(write.getContainer()) &&
          tried.insert({loop.lower(), loop.upper()}).second)
        models.emplace_back(dimension, loop);
  });
  SmallVector<Loop> ordered;
  for (unsigned wanted = 0; wanted < GRAUPEL_MAX_RANK; ++wanted)
    for (auto [dimension, loop] : models)
      if (dimension == wanted)
        ordered.push_back(loop);
  for (Loop loop : ordered) {
    Cutter cutter(program, loop);
    if (Columns columns = cutter.cut(); columns.areIndependent) {
      if (marksFailures)
        cutter.markFailures();
      return columns;
    }
  }
  return {};
}

/// In kColumnsAttr, these follow the roles of the ABI.
static constexpr int32_t kCutFromFirst = GRAUPEL_COUNT + 1, kUnused = GRAUPEL_COUNT + 2;

void graupel::recordColumns(ModuleOp module) {
  if (module->hasAttr(kColumnsAttr))
    return;
  sdf::ProgramOp program = *module.getOps<sdf::ProgramOp>().begin();
  Columns columns = findColumns(program, /*marksFailures=*/false);
  if (!columns.areIndependent)
    columns = locateColumns(program);
  SmallVector<int32_t> numbers = {static_cast<int32_t>(columns.last), columns.areIndependent,
                                  columns.arePlain};
  for (auto [cut, argument] : llvm::zip(columns.cuts, program.getArguments())) {
    int32_t role =
        columns.startAtFirst.contains(argument.getArgNumber()) ? kCutFromFirst : cut.role;
    llvm::append_values(numbers, argument.use_empty() ? kUnused : role, cut.dimension);
  }
  module->setAttr(kColumnsAttr, DenseI32ArrayAttr::get(module.getContext(), numbers));
}

Columns graupel::getRecordedColumns(sdf::ProgramOp program) {
  constexpr size_t kHead = 3;
  auto numbers = program->getParentOp()->getAttrOfType<DenseI32ArrayAttr>(kColumnsAttr);
  size_t passed = sdf::getPassedArguments(program).size();
  if (!numbers || std::cmp_less(numbers.size(), kHead + 2 * passed) ||
      llvm::any_of(numbers.asArrayRef(), [](int32_t number) { return number < 0; }))
    return {};
  Columns columns{{}, static_cast<unsigned>(numbers[0]), numbers[1] != 0, numbers[2] != 0};
  for (size_t at = kHead; columns.cuts.size() < passed; at += 2) {
    int32_t role = std::min(numbers[at], kUnused);
    if (role > GRAUPEL_COUNT) {
      (role == kUnused ? columns.unused : columns.startAtFirst).insert(columns.cuts.size());
      role = role == kUnused ? GRAUPEL_WHOLE : GRAUPEL_CUT;
    }
    columns.cuts.push_back({role, numbers[at + 1]});
  }
  return columns;
}
