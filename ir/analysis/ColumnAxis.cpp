#include "ir/analysis/ColumnAxis.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
/// A subscript that is a loop's index plus `rest`, which does not change in that loop.
struct Subscript {
  Loop loop;
  Value container;
  unsigned position;
  Linear rest;
};
} // namespace

/// Writes come first, since a neighbour is more often read than written.
static SmallVector<Subscript, 0> findSubscripts(Operation *root) {
  SmallVector<Subscript, 0> written, read;
  root->walk([&](Operation *op) {
    if (!isa<ReadOp, WriteOp>(op))
      return;
    Access access = getAccesses(op).front();
    for (auto [position, value] : llvm::enumerate(*access.indices)) {
      Linear linear = Linear::of(value);
      for (auto [term, multiple] : linear.terms) {
        Loop loop = Loop::ofIndex(term);
        if (!loop || multiple != 1 || loop.defines(access.container))
          continue;
        Linear rest = linear.without(term);
        if (llvm::none_of(llvm::make_first_range(rest.terms), Loop::ofIndex) &&
            llvm::none_of(llvm::make_first_range(rest.terms), [&](Value other) {
              return loop.defines(other) && !isKnownAtEntry(other);
            }))
          (access.writes ? written : read)
              .push_back({loop, access.container, unsigned(position), rest});
      }
    }
  });
  written.append(read);
  return written;
}

ColumnAxis::ColumnAxis(Operation *root, Loop model)
    : range{Linear::of(model.lower()), Linear::of(model.upper())} {
  SmallVector<Subscript, 0> subscripts = findSubscripts(root);
  unsigned position = UINT_MAX;
  for (const Subscript &subscript : subscripts)
    if (subscript.loop == model)
      position = std::min(position, subscript.position);

  // Column loops do not nest.
  DenseSet<Operation *> around;
  auto addLoop = [&](Loop loop, const Linear &shift) {
    SmallVector<Loop> outer = getEnclosingLoops(*loop);
    if (around.contains(*loop) || isColumnLoop(*loop) ||
        llvm::any_of(outer, [&](Loop other) { return isColumnLoop(*other); }))
      return false;
    for (Loop other : outer)
      around.insert(*other);
    shifts[*loop] = shift;
    return true;
  };
  auto spread = [&] {
    for (bool grew = true; std::exchange(grew, false);) {
      for (const Subscript &one : subscripts)
        if (isColumnLoop(*one.loop))
          dimensions.try_emplace(one.container,
                                 Dimension{one.position, getShift(one.loop) + one.rest});
      for (const Subscript &one : subscripts)
        if (const Dimension *known = getDimension(one.container);
            known && known->position == one.position && !isColumnLoop(*one.loop))
          grew |= addLoop(one.loop, known->offset - one.rest);
    }
  };
  addLoop(model, 0);
  for (bool isShifted : {false, true}) {
    for (const Subscript &one : subscripts) {
      if (one.position != position || isColumnLoop(*one.loop))
        continue;
      Linear shift = Linear::of(one.loop.lower()) - range.first;
      if ((isShifted || shift == 0) && Linear::of(one.loop.upper()) - range.last == shift)
        addLoop(one.loop, shift);
    }
    spread();
  }

  for (Loop loop : getLoops(root))
    if (around.contains(*loop) ||
        llvm::any_of(getEnclosingLoops(*loop), [&](Loop outer) { return isColumnLoop(*outer); }))
      for (Value bound : {loop.lower(), loop.upper()})
        crossingBounds.insert_range(llvm::make_first_range(Linear::of(bound).terms));
}

ColumnAxis::Range ColumnAxis::getRange(Loop loop) const {
  return {Linear::of(loop.lower()) - getShift(loop), Linear::of(loop.upper()) - getShift(loop)};
}

const ColumnAxis::Dimension *ColumnAxis::getDimension(Value container) const {
  auto found = dimensions.find(container);
  return found == dimensions.end() ? nullptr : &found->second;
}

bool ColumnAxis::isContiguous() const {
  int balance = 0;
  for (const auto &[container, dimension] : dimensions)
    if (getArrayType(container).getRank() > 1)
      balance += dimension.position == 0 ? 1 : -1;
  return balance >= 0;
}

bool ColumnAxis::isCrossing(Loop loop) const {
  return llvm::all_of(std::array{loop.lower(), loop.upper()}, [&](Value bound) {
    return llvm::all_of(Linear::of(bound).terms, [&](const Linear::Term &term) {
      return crossingBounds.contains(term.first) || Loop::ofIndex(term.first);
    });
  });
}

static std::string atLine(Operation *op) {
  auto line = op->getLoc()->findInstanceOf<FileLineColLoc>();
  return line ? " at line " + std::to_string(line.getLine()) : "";
}

static std::string quote(Value container) { return "'" + getName(container).str() + "'"; }

static std::string explainConflict(Value container, const ColumnUses::Use &use) {
  using enum ColumnUses::Kind;
  if ((use.kinds & OwnWrite) != 0 && (use.kinds & ~(OwnRead | OwnWrite)) != 0)
    return quote(container) + " is written by each column" + atLine(use.writer) +
           ", and is used for another column" + atLine(use.stranger);
  if ((use.kinds & Reduce) != 0 && use.kinds != Reduce)
    return quote(container) + " is combined over all columns" + atLine(use.writer) +
           ", and is needed before they end";
  return "";
}

static void merge(ColumnUses::Use &use, const ColumnUses::Use &other) {
  // Two kinds of reduction do not commute.
  if (use.reduction && other.reduction && use.reduction != other.reduction)
    use.kinds |= ColumnUses::OtherRead;
  use.kinds |= other.kinds;
  use.reduction = use.reduction ? use.reduction : other.reduction;
  use.writer = use.writer ? use.writer : other.writer;
  use.stranger = use.stranger ? use.stranger : other.stranger;
}

/// Column by column, another failure may come first than in the source's order. That will do for a
/// STOP, but an error that the entry returns must have the source's text and code.
static std::string explainReordering(ArrayRef<FailOp> failures) {
  const FailOp *returned =
      llvm::find_if(failures, [](FailOp op) { return !op.getReply().empty(); });
  if (returned == failures.end())
    return "";
  auto isSameConstant = [](Value left, Value right) {
    return getConstantIntValue(left) && getConstantIntValue(left) == getConstantIntValue(right);
  };
  for (FailOp other : failures)
    if (!llvm::equal(other.getReply(), FailOp(*returned).getReply(), isSameConstant))
      return "the error" + atLine(other) + " must be the one that the source finds first";
  return "";
}

ColumnUses::ColumnUses(const ColumnAxis &axis, Operation *statement, ValueRange owned) {
  visit(axis, statement, Loop());
  for (Value container : owned)
    containers.erase(container);
  for (const auto &[container, use] : containers)
    refuse(explainConflict(container, use));
  if (failsInColumns && !axis.isColumnLoop(statement))
    refuse(explainReordering(failures));
}

void ColumnUses::refuse(const Twine &reason) {
  if (obstacle.empty())
    obstacle = reason.str();
}

void ColumnUses::visit(const ColumnAxis &axis, Operation *op, Loop column) {
  if (Loop loop = op; loop && !column) {
    if (axis.isColumnLoop(op)) {
      columnLoops.push_back(column = loop);
      if (!loop.isMap() || loop.constantStep() != 1)
        refuse("the loop over columns" + atLine(op) + " is sequential, or has a stride");
    } else if (!axis.isCrossing(loop)) {
      refuse("each column would repeat the loop" + atLine(op));
    }
  }
  if (auto fail = dyn_cast<FailOp>(op)) {
    failures.push_back(fail);
    failsInColumns |= static_cast<bool>(column);
  }
  if (op->getNumRegions() == 0)
    for (const Access &access : getAccesses(op))
      if (!column || !column.defines(access.container))
        record(axis, access, column);
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      visit(axis, &inner, column);
}

void ColumnUses::record(const ColumnAxis &axis, const Access &access, Loop column) {
  Value container = access.container;
  const ColumnAxis::Dimension *dimension = axis.getDimension(container);
  ArrayType type = getArrayType(container);
  if (!access.indices)
    return refuse(quote(container) + " is used as a whole" + atLine(access.op));
  Use use;
  if (!column) {
    use = {(access.reads ? UniformRead : 0U) | (access.writes ? UniformWrite : 0U), std::nullopt,
           nullptr, access.op};
    // Each column gets a copy of what uniform code writes.
    constexpr int64_t kMostCopied = 256;
    bool isSmall =
        type.getRank() <= 1 || (ShapedType::isStaticShape(type.getShape()) &&
                                ShapedType::getNumElements(type.getShape()) <= kMostCopied);
    if (access.writes && (dimension || !isSmall))
      refuse(quote(container) + " is written outside the loops over columns" + atLine(access.op));
  } else if (dimension && Linear::of((*access.indices)[dimension->position]) - dimension->offset ==
                              Linear::of(column.index()) - axis.getShift(column)) {
    use = {access.writes ? OwnWrite : OwnRead, std::nullopt, access.writes ? access.op : nullptr};
  } else if (!access.writes) {
    use = {OtherRead, std::nullopt, nullptr, access.op};
  } else if (access.reads && !isa<FloatType>(type.getElementType()) &&
             isAtLoopIndices(access, *column)) {
    use = {Reduce, cast<WriteOp>(access.op).getReduction(), access.op, access.op};
  } else {
    refuse(quote(container) + " is written at a place that other columns may use" +
           atLine(access.op));
  }
  merge(containers[container], use);
}

std::string ColumnUses::findObstacle(const ColumnUses &later) const {
  for (auto [container, use] : later.containers) {
    merge(use, containers.lookup(container));
    if (std::string reason = explainConflict(container, use); !reason.empty())
      return reason;
  }
  if (!failsInColumns || later.failures.empty())
    return "";
  return explainReordering(llvm::to_vector(llvm::concat<const FailOp>(failures, later.failures)));
}

void ColumnUses::add(const ColumnUses &later) {
  failures.append(later.failures);
  failsInColumns |= later.failsInColumns;
  columnLoops.append(later.columnLoops);
  for (const auto &[container, use] : later.containers)
    merge(containers[container], use);
}

} // namespace graupel::sdf
