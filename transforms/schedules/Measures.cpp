#include "transforms/schedules/Measures.h"

#include "ir/analysis/Dependence.h"
#include "ir/dialect/GpuMapping.h"
#include "ir/dialect/Iterations.h"
#include "transforms/support/Motion.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
/// Computes values of a program again, ahead of its work.
class Copier {
public:
  Copier(OpBuilder &builder, ProgramOp program) : b(program.getLoc(), builder) {
    auto target = builder.getBlock()->getParent()->getParentOfType<ProgramOp>();
    copies.map(program.getArguments(), target.getArguments());
  }

  Value number(int64_t value) { return arith::ConstantIndexOp::create(b, value); }
  Value countIndices(Loop loop) {
    Value span = arith::SubIOp::create(b, copy(loop.upper()), copy(loop.lower()));
    if (loop.constantStep().value_or(1) < 0)
      span = arith::SubIOp::create(b, number(0), span);
    return arith::MaxSIOp::create(b, arith::AddIOp::create(b, span, number(1)), number(0));
  }

  Value copy(Value value) {
    if (!copies.contains(value)) {
      for (Value input : getInputs(value.getDefiningOp()))
        copy(input);
      b.clone(*value.getDefiningOp(), copies);
    }
    return copies.lookup(value);
  }

  ImplicitLocOpBuilder b;
  IRMapping copies;
};
} // namespace

static bool hasKnownRange(Loop loop) {
  return isKnownAtEntry(loop.lower()) && isKnownAtEntry(loop.upper());
}

Loop findColumnLoop(ProgramOp program) {
  Loop columns;
  auto rank = [](Loop loop) {
    return std::pair(runsAlongFirstDimension(loop), estimateTotalCost(loop));
  };
  for (Loop loop : getLoops(program))
    for (unsigned dimension : llvm::seq(loop.rank()))
      if (Loop one(*loop, dimension);
          loop.isMap() && hasKnownRange(one) && (!columns || rank(one) > rank(columns)))
        columns = one;
  return columns;
}

Value buildColumnCount(OpBuilder &builder, ProgramOp program) {
  if (Loop columns = findColumnLoop(program))
    return Copier(builder, program).countIndices(columns);
  emitError(program.getLoc()) << "cannot choose by the number of columns: no parallel loop has a "
                                 "range that follows from the scalar arguments";
  return {};
}

/// Why the guard cannot be evaluated ahead of the work, or "". Gives the arrays that it reads.
static std::string findObstacle(GuardOp guard, llvm::SetVector<Value> &arrays) {
  llvm::SetVector<Value> needed;
  needed.insert(guard.getCondition());
  for (Operation *op = guard->getParentOp(); !isa<ProgramOp>(op); op = op->getParentOp()) {
    Loop loop = op;
    if (isa<scf::IfOp>(op))
      needed.insert(op->getOperand(0));
    else if (!loop || loop.rank() != 1 || !loop.hasUnitStep() || !hasKnownRange(loop))
      return "the range of a loop around it does not follow from the scalar arguments";
  }
  for (unsigned next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    Operation *op = value.getDefiningOp();
    bool isArgument = !op && isa<ProgramOp>(value.getParentBlock()->getParentOp());
    if (isArgument && isa<ArrayType>(value.getType()))
      arrays.insert(value);
    if (isArgument || Loop::ofIndex(value))
      continue;
    if (!op || isa<TransientOp>(op) || !wouldOpBeTriviallyDead(op))
      return "it needs " + (getName(value).empty() ? "a value" : "'" + getName(value).str() + "'") +
             ", which the call computes as it goes";
    needed.insert_range(getInputs(op));
  }
  return "";
}

/// The incoming state may lead to reads that the program never makes.
static void keepReadsInBounds(Operation *root) {
  root->walk([](ReadOp read) {
    ImplicitLocOpBuilder b(read.getLoc(), read);
    for (auto [dimension, use] : llvm::enumerate(read.getIndicesMutable())) {
      Value extent = ExtentOp::create(b, read.getContainer(), dimension);
      Value low = arith::MaxSIOp::create(b, use.get(), arith::ConstantIndexOp::create(b, 1));
      use.set(arith::MinSIOp::create(b, low, extent));
    }
  });
}

/// Fills the body of a map over samples, and counts those at which the guard holds.
static void buildSample(Copier &copier, GuardOp guard, Value sample, Value count) {
  // Multiples of these, in 16 bits, spread evenly over up to three dimensions.
  constexpr std::array<int64_t, 3> kStrides = {53685, 43977, 36025};
  constexpr int64_t kOne = 1 << 16;
  ImplicitLocOpBuilder &b = copier.b;
  for (auto [depth, loop] : llvm::enumerate(getEnclosingLoops(guard))) {
    Value turns =
        arith::MulIOp::create(b, sample, copier.number(kStrides[depth % kStrides.size()]));
    Value fraction = arith::RemUIOp::create(b, turns, copier.number(kOne));
    Value offset = arith::DivUIOp::create(
        b, arith::MulIOp::create(b, fraction, copier.countIndices(loop)), copier.number(kOne));
    Value first = copier.copy(loop.constantStep() == 1 ? loop.lower() : loop.upper());
    copier.copies.map(loop.index(), arith::AddIOp::create(b, first, offset));
  }
  SmallVector<Region *> path;
  for (Region *side = guard->getParentRegion(); side; side = side->getParentRegion())
    if (isa<scf::IfOp>(side->getParentOp()))
      path.push_back(side);
  auto enter = [&](Value condition, unsigned side) {
    auto branch = scf::IfOp::create(b, copier.copy(condition), /*withElseRegion=*/true);
    b.setInsertionPointToStart(&branch->getRegion(side).front());
  };
  for (Region *side : llvm::reverse(path))
    enter(side->getParentOp()->getOperand(0), side->getRegionNumber());
  enter(guard.getCondition(), 0);
  WriteOp::create(b, copier.number(1), count, ValueRange()).setReduction(Reduction::Add);
}

Value buildGuardShare(OpBuilder &builder, ProgramOp program, StringRef name, bool isGpu) {
  constexpr int64_t kPointsPerSample = 512, kFewestSamples = 8, kMostSamples = 512;
  GuardOp guard;
  program.walk([&](GuardOp any) {
    if (!guard && any.getName().equals_insensitive(name))
      guard = any;
  });
  llvm::SetVector<Value> arrays;
  std::string obstacle = guard ? findObstacle(guard, arrays)
                               : "the program has no such guard, or it is off or not yet inlined";
  if (!obstacle.empty()) {
    emitError(guard ? guard.getLoc() : program.getLoc())
        << "cannot choose by how often '" << name << "' holds: " << obstacle;
    return {};
  }

  Copier copier(builder, program);
  ImplicitLocOpBuilder &b = copier.b;
  Value one = copier.number(1), points = one;
  for (Loop loop : getEnclosingLoops(guard))
    points = arith::MulIOp::create(b, points, copier.countIndices(loop));
  Value samples = arith::DivUIOp::create(b, points, copier.number(kPointsPerSample));
  samples = arith::MaxSIOp::create(b, samples, copier.number(kFewestSamples));
  samples = arith::MinSIOp::create(b, samples, copier.number(kMostSamples));
  // With an empty range or array there is nothing to look at.
  Value any = arith::MinSIOp::create(b, points, one);
  for (Value array : arrays)
    for (int64_t dimension : llvm::seq(getArrayType(array).getRank()))
      any = arith::MinSIOp::create(b, any, ExtentOp::create(b, copier.copy(array), dimension));

  Value count = TransientOp::create(b, ArrayType::get(b.getContext(), {}, b.getIndexType()),
                                    "sampled", ValueRange());
  WriteOp::create(b, copier.number(0), count, ValueRange());
  auto map =
      MapOp::create(b, "samples", one, ValueRange(arith::MulIOp::create(b, samples, any)), one);
  if (isGpu)
    map->setAttr(kBlockSizeAttr, b.getI64IntegerAttr(128));
  b.setInsertionPointToStart(map.getBody());
  buildSample(copier, guard, map.getIndices().front(), count);
  keepReadsInBounds(map);
  b.setInsertionPointAfter(map);
  Value hundredfold =
      arith::MulIOp::create(b, ReadOp::create(b, count, ValueRange()), copier.number(100));
  return arith::DivUIOp::create(b, hundredfold, samples);
}

} // namespace graupel::sdf
