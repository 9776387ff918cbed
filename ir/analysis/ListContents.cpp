// A forward dataflow analysis of an index list. Entries may be stored at their points if
//
// - each walk's count is that of the latest fill;
// - no entry is read that was written under an earlier fill, or by code that knows no list;
// - no such code reads what a walk wrote.
//
// An iteration of a walk or a fill touches only its own entry, so their bodies are followed once.
#include "ir/analysis/Dependence.h"
#include "ir/analysis/IndexLists.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
/// The kinds of value that an entry may hold, one bit each. None, if it is undefined.
using Contents = uint32_t;
constexpr Contents kStale = 1;     ///< It would be another if entries were stored at their points.
constexpr Contents kBroadcast = 2; ///< The same at every position.
constexpr Contents kOwn = 4;       ///< Written for this entry.
constexpr Contents kFormula = 8;   ///< This bit and each above: a linear function of its point.
constexpr size_t kMostFormulas = 29;

struct Held {
  Contents now = 0;
  Contents afterFill = 0; ///< What the same storage would be to a new list.
  bool isWrittenByWalk = false;
};

struct State {
  /// The counts of the latest fill, and the conditions that are known if it is not empty.
  DenseMap<Value, bool> facts;
  SmallVector<Held> arrays;

  /// Returns whether this state has changed.
  bool join(const State &other) {
    bool changed = false;
    for (auto [value, holds] : DenseMap<Value, bool>(facts))
      if (auto found = other.facts.find(value);
          found == other.facts.end() || found->second != holds)
        changed |= facts.erase(value);
    for (auto [held, more] : llvm::zip(arrays, other.arrays)) {
      changed |= (more.now & ~held.now) || (more.afterFill & ~held.afterFill) ||
                 (more.isWrittenByWalk && !held.isWrittenByWalk);
      held = {held.now | more.now, held.afterFill | more.afterFill,
              held.isWrittenByWalk || more.isWrittenByWalk};
    }
    return changed;
  }
};

struct Use {
  enum Role : uint8_t { InWalk, InFill, Broadcast, Other };
  Role role;
  unsigned array;
  Access access;
};

class Tracer {
public:
  explicit Tracer(IndexList &list) : list(list) {}
  llvm::SetVector<Operation *> run(Operation *root);

private:
  void addUses(unsigned number, Value container, const ListArray &array);
  void visit(Block &block, State &state);
  void visitUse(const Use &use, Held &held);
  void visitListLoop(Loop loop, State &state);
  void visitBranch(scf::IfOp branch, State &state);
  void visitLoop(Loop loop, State &state);
  void visitWhile(scf::WhileOp loop, State &state);
  void pass(ValueRange inputs, ValueRange targets, State &state) const;
  std::optional<bool> decide(arith::CmpIOp comparison, const State &state) const;
  Contents classify(Value stored);
  void reject(unsigned array);

  IndexList &list;
  DenseMap<Operation *, SmallVector<Use, 1>> uses;
  /// For an operation that overwrites every entry of some arrays, the writes that do it.
  DenseMap<Operation *, SmallVector<Use, 1>> overwrites;
  const ListFill *filling = nullptr; ///< While only its newest entry is followed.
  DenseMap<Operation *, Contents> seen;
  SmallVector<Linear> formulas;
  llvm::SetVector<Operation *> unsuited;
};
} // namespace

/// The one value that `value` is a constant away from, or null.
static Value getBase(const Linear &value) {
  return value.terms.size() == 1 && value.terms.front().second == 1 ? value.terms.front().first
                                                                    : Value();
}

/// The operation in which `write` reaches all elements of its entry, and nothing else touches them.
/// For a broadcast that includes the loop over the `positions`. Null if there is none.
static Operation *findOverwrite(WriteOp write, unsigned along, Loop positions,
                                const IndexList &list) {
  SmallPtrSet<Operation *, 4> needed;
  if (positions)
    needed.insert(*positions);
  for (auto [dimension, index] : llvm::enumerate(write.getIndices())) {
    if (dimension == along)
      continue;
    Loop loop = Loop::ofIndex(index);
    std::optional<Linear> extent = getTransientExtent(write.getContainer(), dimension);
    if (!loop || !extent || loop.constantStep() != 1 || Linear::of(loop.lower()) != 1 ||
        Linear::of(loop.upper()) != *extent || !needed.insert(*loop).second)
      return nullptr;
  }
  Operation *top = write;
  while (!needed.empty())
    if (top = top->getParentOp(); !needed.erase(top) && !list.walks.contains(top))
      return nullptr;
  bool isAlone = llvm::all_of(getAccessesTo(write.getContainer()), [&](const Access &other) {
    return other.op == write || !top->isAncestor(other.op);
  });
  return isAlone ? top : nullptr;
}

/// Whether an iteration of the fill is done with `old` before it reaches `newest`. A fill that is
/// also a walk sometimes has both at one position.
static bool isDoneBefore(Operation *old, Operation *newest, const ListFill &fill) {
  while (!newest->getBlock()->findAncestorOpInBlock(*old))
    newest = newest->getParentOp();
  Region *common = newest->getParentRegion();
  old = common->front().findAncestorOpInBlock(*old);
  bool runsOnce = llvm::any_of(
      fill.counting, [&](Block *block) { return common->isAncestor(block->getParent()); });
  return runsOnce && (old == newest ? isa<scf::IfOp>(old) : old->isBeforeInBlock(newest));
}

void Tracer::reject(unsigned array) {
  for (Operation *access : (list.arrays.begin() + array)->second.inWalks)
    for (Loop loop : getEnclosingLoops(access))
      if (list.walks.contains(*loop))
        unsuited.insert(*loop);
}

void Tracer::addUses(unsigned number, Value container, const ListArray &array) {
  DenseMap<Operation *, SmallVector<Use>> byLoop;
  for (const Access &access : getAccessesTo(container)) {
    const auto *broadcast = llvm::find_if(array.broadcasts, [&](const ListArray::Broadcast &each) {
      return each.write == access.op;
    });
    Loop positions = broadcast == array.broadcasts.end() ? Loop() : broadcast->positions;
    Use use{array.inWalks.contains(access.op)   ? Use::InWalk
            : array.inFills.contains(access.op) ? Use::InFill
            : positions                         ? Use::Broadcast
                                                : Use::Other,
            number, access};
    uses[access.op].push_back(use);
    if (use.role != Use::Other && !access.reads)
      if (Operation *top =
              findOverwrite(cast<WriteOp>(access.op), array.dimension, positions, list))
        overwrites[top].push_back(use);
    for (Loop loop : getEnclosingLoops(access.op))
      if (list.walks.contains(*loop) || list.getFill(*loop))
        byLoop[*loop].push_back(use);
  }
  for (const auto &[loop, inside] : byLoop)
    for (const Use &a : inside)
      for (const Use &b : inside)
        if ((a.role == Use::Other && b.role != Use::Other) ||
            (a.role == Use::InWalk && b.role == Use::InFill &&
             !isDoneBefore(a.access.op, b.access.op, *list.getFill(loop))))
          return reject(number);
}

Contents Tracer::classify(Value stored) {
  Linear value = Linear::of(stored);
  if (Value base = getBase(value); base && value.constant == 0)
    if (auto copied = seen.find(base.getDefiningOp()); copied != seen.end())
      return copied->second >= kFormula ? copied->second : kOwn;
  if (!filling || list.walks.contains(*filling->nest.front()))
    return kOwn;
  bool varies = false;
  for (auto &[term, multiple] : value.terms) {
    const auto *loop = llvm::find(filling->nest, Loop::ofIndex(term));
    if (loop != filling->nest.end()) {
      term = list.getNest()[loop - filling->nest.begin()].index();
      varies = true;
    } else if (!isDefinedBefore(term, list.anchor)) {
      return kOwn;
    }
  }
  size_t number = llvm::find(formulas, value) - formulas.begin();
  if (!varies || number == kMostFormulas)
    return kOwn;
  if (number == formulas.size())
    formulas.push_back(value);
  return kFormula << number;
}

void Tracer::visitUse(const Use &use, Held &held) {
  const Access &access = use.access;
  if (use.role == Use::Other || use.role == Use::Broadcast) {
    if (access.reads && held.isWrittenByWalk)
      reject(use.array);
    Contents written = !access.writes ? 0 : use.role == Use::Other ? kStale : kBroadcast;
    held.now |= written;
    held.afterFill |= written;
    return;
  }
  if (access.reads) {
    seen[access.op] |= held.now;
    if (held.now & kStale)
      reject(use.array);
  }
  if (access.writes) {
    held.now |= access.reads ? kOwn : classify(cast<WriteOp>(access.op).getValue());
    held.afterFill |= kStale;
    held.isWrittenByWalk |= use.role == Use::InWalk;
  }
}

/// The outcome of a comparison of a count, if it is the same for all lists that are not empty.
std::optional<bool> Tracer::decide(arith::CmpIOp comparison, const State &state) const {
  using Predicate = arith::CmpIPredicate;
  Linear excess = Linear::of(comparison.getLhs()) - Linear::of(comparison.getRhs());
  Value count = getBase(excess);
  if (!count || !list.counts.contains(count) || !state.facts.contains(count))
    return std::nullopt;
  int64_t least = 1 + list.counts.lookup(count) + excess.constant;
  Predicate predicate = comparison.getPredicate();
  bool allowsZero = predicate == Predicate::sge || predicate == Predicate::slt;
  if (predicate > Predicate::sge || least < (allowsZero ? 0 : 1))
    return std::nullopt;
  return predicate == Predicate::ne || predicate == Predicate::sgt || predicate == Predicate::sge;
}

void Tracer::pass(ValueRange inputs, ValueRange targets, State &state) const {
  SmallVector<std::pair<Value, bool>> passed;
  for (auto [input, target] : llvm::zip_equal(inputs, targets)) {
    if (list.counts.contains(target)) {
      Value base = getBase(Linear::of(input));
      if (!base || input.getDefiningOp<ub::PoisonOp>() || state.facts.contains(base))
        passed.emplace_back(target, true);
    } else if (!target.getType().isInteger(1)) {
      continue;
    } else if (APInt constant; matchPattern(input, m_ConstantInt(&constant))) {
      passed.emplace_back(target, constant.getBoolValue());
    } else if (auto known = state.facts.find(input); known != state.facts.end()) {
      passed.emplace_back(target, known->second);
    }
  }
  for (Value target : targets)
    state.facts.erase(target);
  state.facts.insert(passed.begin(), passed.end());
}

void Tracer::visitListLoop(Loop loop, State &state) {
  if (list.walks.contains(*loop) && !state.facts.contains(getBase(Linear::of(loop.upper()))))
    unsuited.insert(*loop);
  const ListFill *fill = list.getFill(*loop);
  if (fill)
    state.facts.clear();
  visit(*loop.body(), state);
  if (!fill)
    return;

  for (Held &held : state.arrays)
    held.now = held.afterFill;
  State before = state;
  filling = fill;
  for (Block *block : fill->counting) {
    State after = before;
    visit(*block, after);
    if (block == fill->counting.front())
      state = after;
    state.join(after);
  }
  filling = nullptr;
  state.facts[fill->count] = true;
}

void Tracer::visitBranch(scf::IfOp branch, State &state) {
  State other = state;
  auto known = state.facts.find(branch.getCondition());
  std::optional<bool> holds;
  if (known != state.facts.end())
    holds = known->second;
  for (auto [side, own] : {std::pair(true, &state), std::pair(false, &other)}) {
    Block *block = side ? branch.thenBlock() : branch.elseBlock();
    if (!block)
      continue;
    // A later visit knows no more than an earlier one.
    if (holds == side)
      list.unlessEmpty.insert(block);
    else
      list.unlessEmpty.remove(block);
    visit(*block, *own);
    pass(block->back().getOperands(), branch.getResults(), *own);
  }
  state.join(other);
}

void Tracer::visitLoop(Loop loop, State &state) {
  State head = state;
  pass(loop.initial(), loop.carried(), head);
  pass(loop.initial(), loop->getResults(), state);
  for (bool changed = true; changed;) {
    State end = head;
    visit(*loop.body(), end);
    State exit = end;
    pass(loop.yielded(), loop->getResults(), exit);
    state.join(exit);
    pass(loop.yielded(), loop.carried(), end);
    changed = head.join(end);
  }
}

void Tracer::visitWhile(scf::WhileOp loop, State &state) {
  State head = state;
  pass(loop.getInits(), loop.getBeforeArguments(), head);
  for (bool changed = true; changed;) {
    State end = head;
    visit(*loop.getBeforeBody(), end);
    state = end;
    pass(loop.getConditionOp().getArgs(), loop.getResults(), state);
    pass(loop.getConditionOp().getArgs(), loop.getAfterArguments(), end);
    visit(*loop.getAfterBody(), end);
    pass(loop.getYieldOp().getOperands(), loop.getBeforeArguments(), end);
    changed = head.join(end);
  }
}

void Tracer::visit(Block &block, State &state) {
  auto isFollowed = [&](const Use &use) {
    return (use.role == Use::InFill) == (filling != nullptr);
  };
  for (Operation &op : block) {
    if (list.resets.contains(&op)) {
      state.facts.clear();
      for (Held &held : state.arrays)
        held.now = 0;
    }
    for (const Use &use : overwrites.lookup(&op))
      if (isFollowed(use) && use.role == Use::Broadcast)
        state.arrays[use.array] = {};
      else if (isFollowed(use))
        state.arrays[use.array].now = 0;
    for (const Use &use : uses.lookup(&op))
      if (isFollowed(use))
        visitUse(use, state.arrays[use.array]);

    if (auto transient = dyn_cast<TransientOp>(op)) {
      if (auto *array = list.arrays.find(transient); array != list.arrays.end())
        state.arrays[array - list.arrays.begin()] = {};
    } else if (auto comparison = dyn_cast<arith::CmpIOp>(op)) {
      state.facts.erase(comparison);
      if (std::optional<bool> holds = decide(comparison, state))
        state.facts[comparison] = *holds;
    } else if (list.walks.contains(&op) || list.getFill(&op)) {
      visitListLoop(&op, state);
    } else if (auto branch = dyn_cast<scf::IfOp>(op)) {
      visitBranch(branch, state);
    } else if (auto repeat = dyn_cast<scf::WhileOp>(op)) {
      visitWhile(repeat, state);
    } else if (Loop loop = &op) {
      visitLoop(loop, state);
    }
  }
}

llvm::SetVector<Operation *> Tracer::run(Operation *root) {
  State state;
  for (const auto &[container, array] : list.arrays) {
    addUses(state.arrays.size(), container, array);
    state.arrays.push_back({kStale, kStale, false});
  }
  visit(root->getRegion(0).front(), state);

  for (auto [number, entry] : llvm::enumerate(list.arrays)) {
    auto &[container, array] = entry;
    // The caller reads an argument.
    if (isa<BlockArgument>(container) && state.arrays[number].isWrittenByWalk)
      reject(number);
    Contents all = 0;
    for (Operation *access : llvm::concat<Operation *const>(array.inWalks, array.inFills)) {
      Contents contents = seen.lookup(access);
      all |= contents;
      if (isa<ReadOp>(access) && array.inWalks.contains(access) && contents >= kFormula &&
          llvm::has_single_bit(contents))
        list.knownReads[access] = formulas[llvm::countr_zero(contents / kFormula)];
    }
    if (!(all & kBroadcast))
      array.broadcasts.clear();
  }
  return unsuited;
}

llvm::SetVector<Operation *> traceListContents(IndexList &list, Operation *root) {
  return Tracer(list).run(root);
}

} // namespace graupel::sdf
