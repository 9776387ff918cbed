// The columns are the range of the loops that reach the most arguments along their first dimension.
// ColumnAxis follows that range to the other loops and arrays. What is left to do is to find the
// scalars that must change when a call gets another number of columns.
#include "codegen/library/ColumnLayout.h"

#include "codegen/library/Signature.h"
#include "ir/analysis/ColumnAxis.h"

using namespace mlir;
using namespace graupel;
using sdf::ColumnAxis;
using sdf::Linear;
using sdf::Loop;

static bool isArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  return argument && isa<sdf::ProgramOp>(argument.getOwner()->getParentOp());
}

/// The number that an extent or a bound is, where it is not negative.
static Linear unclamped(Value value) { return Linear::of(stripClamp(value)); }

static Value asTerm(const Linear &linear) {
  bool isTerm = linear.constant == 0 && linear.terms.size() == 1 && linear.terms[0].second == 1;
  return isTerm ? linear.terms[0].first : Value();
}

/// Whether it is only assigned as a whole, as in `a = 0`. Any number of columns then suits it.
static bool isOnlyFilled(Value argument) {
  auto type = dyn_cast<sdf::ArrayType>(argument.getType());
  sdf::Accesses accesses =
      type && type.getRank() > 0 ? sdf::getAccessesTo(argument) : sdf::Accesses();
  return !accesses.empty() && llvm::all_of(accesses, [&](const sdf::Access &access) {
    Loop loop = access.writes && access.indices ? Loop::ofIndex(access.indices->front()) : Loop();
    auto extent = loop ? stripClamp(loop.upper()).getDefiningOp<sdf::ExtentOp>() : nullptr;
    return extent && extent.getContainer() == argument && extent.getDimension() == 0;
  });
}

namespace {

class Locator {
public:
  Locator(sdf::ProgramOp program, Loop model)
      : program(program), axis(program, model), first(Linear::of(model.lower())),
        last(unclamped(model.upper())) {}

  Columns locate() {
    for (Value argument : program.getArguments())
      if (const ColumnAxis::Dimension *dimension = axis.getDimension(argument))
        if (!addArray(argument, dimension->position, dimension->offset))
          return {};
    findCounts();
    // An array that no loop reaches may still be declared with the columns.
    for (auto shape : program.getOps<sdf::ShapeOp>())
      for (auto [position, extent] : llvm::enumerate(shape.getExtents()))
        if (Linear size = unclamped(extent); counts.contains(asTerm(size)))
          addArray(shape.getContainer(), position, 0);
        else if (size == last - first + 1)
          addArray(shape.getContainer(), position, Linear(1) - first);
    for (Value argument : program.getArguments())
      if (isOnlyFilled(argument) && !arrays.empty())
        addArray(argument, 0, arrays.front().second.offset);
    return counts.contains(asTerm(first)) ? Columns() : describe();
  }

private:
  /// An array starts at column 1, or at the first column of the call.
  bool addArray(Value argument, unsigned position, const Linear &offset) {
    if (!(offset == 0 || offset == Linear(1) - first) ||
        !ShapedType::isDynamic(sdf::getArrayType(argument).getShape()[position]))
      return false;
    arrays.insert({argument, {position, offset}});
    return true;
  }

  void findCounts() {
    auto add = [&](const Linear &number) {
      if (Value term = asTerm(number); term && isArgument(stripClamp(term)))
        counts.insert(stripClamp(term));
    };
    add(last);
    program.walk([&](Operation *op) {
      if (axis.isColumnLoop(op))
        add(axis.getRange(Loop(op)).last);
      if (auto shape = dyn_cast<sdf::ShapeOp>(op); shape && arrays.contains(shape.getContainer()))
        add(unclamped(shape.getExtents()[arrays[shape.getContainer()].position]));
      auto transient = dyn_cast<sdf::TransientOp>(op);
      const ColumnAxis::Dimension *dimension = transient ? axis.getDimension(transient) : nullptr;
      if (!dimension)
        return;
      ArrayRef<int64_t> extents = transient.getType().getShape();
      if (ShapedType::isDynamic(extents[dimension->position]))
        add(unclamped(transient.getExtents()[llvm::count_if(extents.take_front(dimension->position),
                                                            ShapedType::isDynamic)]));
      else
        hasFixedArrays = true;
    });
  }

  bool hasPlainSubscripts(Value argument, unsigned position) const {
    return llvm::all_of(sdf::getAccessesTo(argument), [&](const sdf::Access &access) {
      return access.indices && llvm::all_of(Linear::of((*access.indices)[position]).terms,
                                            [](const Linear::Term &term) {
                                              return Loop::ofIndex(term.first) ||
                                                     isArgument(term.first);
                                            });
    });
  }

  Columns describe() {
    Columns columns;
    columns.arePlain = !hasFixedArrays;
    for (BlockArgument argument : program.getArguments()) {
      graupel_cut &cut = columns.cuts.emplace_back(graupel_cut{GRAUPEL_WHOLE, 0});
      if (const auto *found = arrays.find(argument); found != arrays.end()) {
        auto [position, offset] = found->second;
        cut = {GRAUPEL_CUT, static_cast<int32_t>(position)};
        columns.arePlain &= hasPlainSubscripts(argument, position);
        if (offset != 0)
          columns.startAtFirst.insert(argument.getArgNumber());
      } else if (argument == asTerm(first) || counts.contains(argument)) {
        cut.role = argument == asTerm(first) ? GRAUPEL_FIRST : GRAUPEL_COUNT;
      } else if (auto type = dyn_cast<sdf::ArrayType>(argument.getType());
                 type && type.getRank() > 0 &&
                 llvm::any_of(sdf::getAccessesTo(argument),
                              [](auto &each) { return each.writes; })) {
        return {};
      }
    }
    Value number = asTerm(last);
    if (auto extent = number.getDefiningOp<sdf::ExtentOp>()) {
      number = extent.getContainer();
      if (!arrays.contains(number) || arrays[number].position != extent.getDimension())
        return {};
    }
    columns.last = cast<BlockArgument>(number).getArgNumber();
    return columns;
  }

  sdf::ProgramOp program;
  ColumnAxis axis;
  Linear first, last;
  llvm::MapVector<Value, ColumnAxis::Dimension> arrays; ///< Arguments.
  llvm::SetVector<Value> counts;                        ///< Scalar arguments.
  bool hasFixedArrays = false; ///< A local array has room for a constant number of columns.
};

/// The loops over one range, and the arguments that they reach.
struct Candidate {
  Loop model;
  DenseSet<Value> leading, all; ///< Along the first of several dimensions, and along any.
};

} // namespace

/// Whether a call's arguments state this range.
static bool isStated(Loop loop) {
  Value first = asTerm(Linear::of(loop.lower())), last = asTerm(unclamped(loop.upper()));
  if (auto extent = last ? last.getDefiningOp<sdf::ExtentOp>() : nullptr)
    last = extent.getContainer();
  return loop.constantStep() == 1 && last && isArgument(last) &&
         (first ? isArgument(first) : Linear::of(loop.lower()) == 1);
}

Columns graupel::locateColumns(sdf::ProgramOp program) {
  if (llvm::any_of(sdf::getLoops(program), [](Loop loop) { return loop.rank() != 1; }))
    return {};
  llvm::MapVector<std::pair<Value, Value>, Candidate> ranges;
  sdf::Accesses accesses;
  for (Value argument : program.getArguments())
    if (isa<sdf::ArrayType>(argument.getType()))
      accesses.append(sdf::getAccessesTo(argument));
  for (const sdf::Access &access : accesses) {
    if (!access.indices)
      continue;
    for (auto [position, subscript] : llvm::enumerate(*access.indices))
      for (const Linear::Term &term : Linear::of(subscript).terms)
        if (Loop loop = Loop::ofIndex(term.first); loop && isStated(loop)) {
          Candidate &candidate =
              ranges[{asTerm(Linear::of(loop.lower())), asTerm(unclamped(loop.upper()))}];
          candidate.model = candidate.model ? candidate.model : loop;
          candidate.all.insert(access.container);
          if (position == 0 && access.indices->size() > 1)
            candidate.leading.insert(access.container);
        }
  }
  // Where the levels come first, they usually miss an output that has a value for each column.
  constexpr int kMostTried = 3;
  for (int tried = 0; tried < kMostTried && !ranges.empty(); ++tried) {
    auto *best = llvm::max_element(ranges, [](const auto &a, const auto &b) {
      return std::pair(a.second.leading.size(), a.second.all.size()) <
             std::pair(b.second.leading.size(), b.second.all.size());
    });
    if (Columns columns = Locator(program, best->second.model).locate(); !columns.cuts.empty())
      return columns;
    ranges.erase(best);
  }
  return {};
}
