// Counts the operations, the bytes and the busy lanes of a scheduled program.
//
// The probe runs one iteration at a time. It knows which iterations would share a vector or a warp,
// and a block of code is issued once for all of those that reach it in the same turn of its loops.
#include "codegen/cpu/Prepare.h"
#include "codegen/gpu/Launches.h"
#include "codegen/lowering/Inline.h"
#include "codegen/profile/Instrument.h"
#include "ir/dialect/GpuMapping.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace graupel::profile {

/// The rows of `graupel_work`.
enum Row : uint8_t { Operations = 1, Functions, Bytes, BusyLanes, IssuedLanes };

/// About the length of the polynomial for an exponential or a logarithm. A power is one of each.
static constexpr int64_t kFunctionOperations = 20;
/// Turns of the loops inside a lane that are told apart; a prime, since they are hashed.
static constexpr int64_t kTurns = 4093, kTurnsFactor = 61;

static int64_t countFunctions(Operation *op) {
  if (!isa<math::MathDialect>(op->getDialect()) || !isa<FloatType>(op->getResult(0).getType()) ||
      isa<math::FmaOp, math::SqrtOp, math::RsqrtOp, math::AbsFOp, math::CopySignOp, math::FloorOp,
          math::CeilOp, math::TruncOp, math::RoundOp, math::RoundEvenOp, math::ClampFOp,
          math::FPowIOp>(op))
    return 0;
  return isa<math::PowFOp>(op) ? 2 : 1;
}

static int64_t countOperations(Operation *op) {
  if (auto write = dyn_cast<sdf::WriteOp>(op))
    return write.getReduction() && isa<FloatType>(write.getValue().getType());
  if (isa<math::FmaOp>(op))
    return 2;
  return isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp, math::SqrtOp,
             math::RsqrtOp, math::FPowIOp>(op)
             ? 1
             : kFunctionOperations * countFunctions(op);
}

namespace {

/// An access of an array in main memory. Two that differ only in subscripts that vary are equal,
/// since the one finds its element in the cache after the other.
struct Stream {
  Value container;
  bool writes;
  SmallVector<std::optional<int64_t>> constants;
  bool operator==(const Stream &) const = default;
};

class WorkCounter {
public:
  explicit WorkCounter(sdf::ProgramOp program) : program(program), b(program.getLoc(), program) {}

  LogicalResult findCpuMapping(const Target &target);
  LogicalResult findGpuMapping(const Target &target);
  Work instrument();

private:
  /// What one run of a block does by itself.
  struct Tally {
    Block *block;
    int64_t operations = 0, functions = 0, bytes = 0;
  };

  std::optional<Stream> getStream(Operation *op) const;
  void tally(Block &block, SmallVector<Stream> streams);
  Operation *findAround(Block *block, function_ref<bool(Operation *)> matches) const;
  Value index(int64_t value) { return arith::ConstantIndexOp::create(b, value); }
  Value getTurn(Operation *loop);
  Value isFirstToReach(Block *block, Operation *laneMap, int64_t row);
  void count(const Tally &each, int64_t row);

  sdf::ProgramOp program;
  ImplicitLocOpBuilder b;
  SmallVector<Operation *> kernels;
  llvm::MapVector<Operation *, int64_t> widths; ///< Of the maps whose last index runs in lanes.
  SmallVector<Tally> tallies;
  llvm::DenseMap<Operation *, Value> turnCounters; ///< Of WHILE loops.
  Value work, stamps, group;
};

} // namespace

// The back end may take `threads` and `vector` away, so a copy goes through its preparations.
LogicalResult WorkCounter::findCpuMapping(const Target &target) {
  constexpr StringLiteral kNumberAttr = "sdf.map_number";
  SmallVector<Operation *> maps;
  program.walk<WalkOrder::PreOrder>([&](sdf::MapOp map) {
    map->setAttr(kNumberAttr, b.getIndexAttr(maps.size()));
    maps.push_back(map);
  });
  OwningOpRef<ModuleOp> copy = cast<ModuleOp>(program->getParentOp()).clone();
  sdf::ProgramOp prepared = *copy->getOps<sdf::ProgramOp>().begin();
  if (failed(cpu::prepare(prepared, target)))
    return failure();
  prepared.walk<WalkOrder::PreOrder>([&](sdf::MapOp map) {
    auto number = map->getAttrOfType<IntegerAttr>(kNumberAttr);
    if (number && map.getThreads())
      kernels.push_back(maps[number.getInt()]);
    if (number && map.getVector())
      widths[maps[number.getInt()]] = *map.getVector();
  });
  return success();
}

LogicalResult WorkCounter::findGpuMapping(const Target &target) {
  if (failed(gpu::settleMapping(program)))
    return failure();
  program.walk<WalkOrder::PreOrder>([&](sdf::MapOp map) {
    if (map->hasAttr(sdf::kBlockSizeAttr))
      kernels.push_back(map);
    if (map->hasAttr(sdf::kInBlockAttr))
      widths.erase(kernels.back());
    if (map->hasAttr(sdf::kBlockSizeAttr) || map->hasAttr(sdf::kInBlockAttr))
      widths[map] = target.isHip() ? 64 : 32;
  });
  return success();
}

/// Arrays that belong to one iteration, and elements that never change place, stay in the cache.
std::optional<Stream> WorkCounter::getStream(Operation *op) const {
  auto read = dyn_cast<sdf::ReadOp>(op);
  auto write = dyn_cast<sdf::WriteOp>(op);
  if (!read && !write)
    return std::nullopt;
  Value container = read ? read.getContainer() : write.getContainer();
  ValueRange subscripts = read ? read.getIndices() : write.getIndices();
  Operation *definition = container.getDefiningOp();
  if (llvm::all_of(subscripts, sdf::isKnownAtEntry) ||
      (definition && (isa<sdf::TableOp>(definition) || definition->getParentOfType<sdf::MapOp>())))
    return std::nullopt;
  return Stream{container, !read,
                llvm::map_to_vector(subscripts, [](Value v) { return getConstantIntValue(v); })};
}

/// `streams` are those that the blocks around it have paid for, in the same turn of a loop.
void WorkCounter::tally(Block &block, SmallVector<Stream> streams) {
  Tally own{&block};
  for (Operation &op : block) {
    own.operations += countOperations(&op);
    own.functions += countFunctions(&op);
    if (std::optional<Stream> stream = getStream(&op);
        stream && !llvm::is_contained(streams, *stream)) {
      Type element = sdf::getArrayType(stream->container).getElementType();
      own.bytes += element.isIndex() ? 8 : llvm::divideCeil(element.getIntOrFloatBitWidth(), 8);
      streams.push_back(*stream);
    }
  }
  if (own.operations != 0 || own.bytes != 0)
    tallies.push_back(own);
  for (Operation &op : block)
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        tally(inner, sdf::Loop(&op) ? SmallVector<Stream>() : streams);
}

Operation *WorkCounter::findAround(Block *block, function_ref<bool(Operation *)> matches) const {
  Operation *op = block->getParentOp();
  while (op != program && !matches(op))
    op = op->getParentOp();
  return op == program ? nullptr : op;
}

/// How many iterations of a loop's last index came before this one.
Value WorkCounter::getTurn(Operation *op) {
  if (sdf::Loop any = op) {
    sdf::Loop loop(op, any.rank() - 1);
    return arith::DivSIOp::create(b, arith::SubIOp::create(b, loop.index(), loop.lower()),
                                  loop.step());
  }
  Value &counter = turnCounters[op];
  if (!counter) {
    OpBuilder::InsertionGuard restore(b);
    b.setInsertionPoint(op);
    counter = sdf::TransientOp::create(b, sdf::ArrayType::get(b.getContext(), {}, b.getIndexType()),
                                       "turn", ValueRange());
    sdf::WriteOp::create(b, index(0), counter, ValueRange());
    b.setInsertionPoint(cast<scf::WhileOp>(op).getYieldOp());
    sdf::WriteOp::create(b, index(1), counter, ValueRange()).setReduction(sdf::Reduction::Add);
  }
  return sdf::ReadOp::create(b, b.getIndexType(), counter, ValueRange());
}

/// Each block and turn has a stamp: the number of the last group of lanes that came by.
Value WorkCounter::isFirstToReach(Block *block, Operation *laneMap, int64_t row) {
  Value key = index(0);
  int64_t factor = 1;
  for (Operation *op = block->getParentOp(); op != laneMap; op = op->getParentOp()) {
    if (isa<scf::IfOp>(op))
      continue;
    key = arith::AddIOp::create(b, key, arith::MulIOp::create(b, getTurn(op), index(factor)));
    factor = factor * kTurnsFactor % kTurns;
  }
  Value turn = arith::AddIOp::create(b, arith::RemUIOp::create(b, key, index(kTurns)), index(1));
  SmallVector<Value> place = {index(row), turn};
  Value current = sdf::ReadOp::create(b, b.getI32Type(), group, ValueRange());
  Value last = sdf::ReadOp::create(b, b.getI32Type(), stamps, place);
  sdf::WriteOp::create(b, current, stamps, place);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::ne, current, last);
}

void WorkCounter::count(const Tally &each, int64_t row) {
  Operation *kernel =
      findAround(each.block, [&](Operation *op) { return llvm::is_contained(kernels, op); });
  Operation *laneMap = findAround(each.block, [&](Operation *op) { return widths.contains(op); });
  int64_t column = llvm::find(kernels, kernel) - kernels.begin() + 1;
  // At the end, where a map has already started its group of lanes.
  if (each.block == program.getBody())
    b.setInsertionPointToEnd(each.block);
  else
    b.setInsertionPoint(each.block->getTerminator());
  auto add = [&](Row what, Value amount) {
    sdf::WriteOp::create(b, arith::IndexCastOp::create(b, b.getI64Type(), amount), work,
                         ValueRange{index(what), index(column)})
        .setReduction(sdf::Reduction::Add);
  };
  add(Operations, index(each.operations));
  add(Functions, index(each.functions));
  add(Bytes, index(each.bytes));
  if (!laneMap || each.operations == 0)
    return;
  add(BusyLanes, index(each.operations));
  add(IssuedLanes, arith::SelectOp::create(b, isFirstToReach(each.block, laneMap, row),
                                           index(each.operations * widths[laneMap]), index(0)));
}

Work WorkCounter::instrument() {
  tally(*program.getBody(), {});
  work = addArray(program, "graupel_work", {IssuedLanes, std::ssize(kernels) + 1}, b.getI64Type());
  stamps = addArray(program, "graupel_stamps", {ShapedType::kDynamic, kTurns}, b.getI32Type());
  group = addArray(program, "graupel_group", {}, b.getI32Type());
  for (auto [map, width] : widths) {
    b.setInsertionPointToStart(sdf::Loop(map).body());
    Value lane = arith::RemUIOp::create(b, getTurn(map), index(width));
    Value starts = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, lane, index(0));
    sdf::WriteOp::create(b, arith::ExtUIOp::create(b, b.getI32Type(), starts), group, ValueRange())
        .setReduction(sdf::Reduction::Add);
  }
  for (auto [row, each] : llvm::enumerate(tallies))
    count(each, row + 1);

  Work notes{llvm::json::Array(), llvm::json::Array{std::ssize(tallies), kTurns}};
  for (Operation *kernel : kernels) {
    int64_t lanes = 1;
    for (auto [map, width] : widths)
      lanes = std::max(lanes, kernel->isAncestor(map) ? width : 1);
    notes.kernels.push_back(llvm::json::Object{{"name", asText(sdf::Loop(kernel).label())},
                                               {"place", getPlace(kernel)},
                                               {"lanes", lanes}});
  }
  program.walk([](sdf::MapOp map) {
    map.removeThreadsAttr();
    map.removeVectorAttr();
  });
  return notes;
}

FailureOr<Work> countWork(sdf::ProgramOp program, const Target &target) {
  WorkCounter counter(program);
  if (failed(lowering::inlineAndCheck(program)) ||
      failed(target.isGpu() ? counter.findGpuMapping(target) : counter.findCpuMapping(target)))
    return failure();
  return counter.instrument();
}

} // namespace graupel::profile
