// Moves transients into loops and branches. A transient is private to a loop if no iteration reads
// what another wrote, which holds when they touch different elements, or when each writes before it
// reads. A work array that several loops use in the second way becomes one array for each.
#include "ir/analysis/Coverage.h"
#include "ir/analysis/Dependence.h"
#include "ir/normal/Normalize.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
namespace graupel::sdf {

/// For each block that gets a copy of a transient, the accesses that use the copy.
using Homes = llvm::MapVector<Block *, Accesses>;

namespace {
/// An operation that uses a transient, and the accesses in each of its blocks.
struct User {
  Operation *op;
  Homes blocks;
};

/// Finds the homes of one transient.
class Search {
public:
  Search(Value transient, Predicates &predicates) : transient(transient), predicates(predicates) {}

  /// Places accesses that need nothing from outside one execution of `home`.
  void place(Block *home, ArrayRef<Access> accesses);

  Homes homes;

private:
  Predicates::Function isEverWritten();
  bool writesBeforeReading(ArrayRef<Access> accesses, Block *scope);

  Value transient;
  Predicates &predicates;
  std::optional<Predicates::Function> everWritten;
};
} // namespace

/// A condition without which nothing writes the transient, and any read gives an undefined value.
Predicates::Function Search::isEverWritten() {
  if (everWritten)
    return *everWritten;
  Predicates::Function any = Predicates::kFalse;
  Operation *owner = transient.getParentBlock()->getParentOp();
  for (const Access &access : getAccessesTo(transient)) {
    if (!access.writes)
      continue;
    Operation *outermost = nullptr;
    for (Operation *op = access.op; op != owner; op = op->getParentOp())
      if (isRepetition(op))
        outermost = op;
    any = predicates.either(
        any, predicates.carryOver(predicates.path(access.op->getBlock()), outermost));
  }
  return *(everWritten = any);
}

/// Whether these accesses write each element before they read it, in every execution of `scope`.
bool Search::writesBeforeReading(ArrayRef<Access> accesses, Block *scope) {
  SmallVector<WriteOp> writes;
  for (const Access &access : accesses) {
    if (access.reads && !isa<ReadOp>(access.op))
      return false;
    if (access.writes)
      writes.push_back(cast<WriteOp>(access.op));
  }
  return llvm::all_of(accesses, [&](const Access &access) {
    return !access.reads ||
           isCovered(cast<ReadOp>(access.op), writes, scope, isEverWritten(), predicates);
  });
}

/// Whether no execution of `block` reads what another wrote, within one execution of its parent.
static bool passesNothingOn(Block *block, ArrayRef<Access> accesses) {
  Loop loop = block->getParentOp();
  if (!loop)
    return getBranchCondition(block).has_value();
  if (llvm::any_of(accesses, [](const Access &access) { return access.reads && access.writes; }))
    return false;
  if (loop.isMap())
    return true;
  Accesses writes;
  Accesses reads;
  for (const Access &access : accesses)
    (access.writes ? writes : reads).push_back(access);
  return !findHazard(writes, reads, loop->getBlock(), Order{loop, loop, Order::Later});
}

/// The operations of `home` that hold the accesses, which are in source order.
static SmallVector<User, 0> findUsers(Block *home, ArrayRef<Access> accesses) {
  SmallVector<User, 0> users;
  for (const Access &access : accesses) {
    Operation *op = access.op;
    Block *block = home;
    for (; op->getBlock() != home; op = op->getParentOp())
      block = op->getBlock();
    if (users.empty() || users.back().op != op)
      users.push_back({op, {}});
    users.back().blocks[block].push_back(access);
  }
  return users;
}

static bool isInScan(const Access &access, Operation *around) {
  return llvm::any_of(getEnclosingLoops(access.op, around->getParentOp()),
                      [](Loop loop) { return !loop.isMap(); });
}

void Search::place(Block *home, ArrayRef<Access> accesses) {
  SmallVector<User, 0> users = findUsers(home, accesses);
  if (users.size() == 1 && users.front().blocks.size() == 1)
    if (Block *only = users.front().blocks.front().first;
        only != home && passesNothingOn(only, accesses))
      return place(only, accesses);

  // A user gets copies of its own if it needs nothing from before, and later ones nothing from it.
  Accesses later;
  std::optional<bool> laterIsClosed;
  for (User &user : llvm::reverse(users)) {
    auto isSelfContained = [&](const auto &entry) {
      return entry.first != home && writesBeforeReading(entry.second, entry.first);
    };
    // While others keep the array, a copy is only worth its memory if it can free a scan.
    auto isWorthCopying = [&](const auto &entry) {
      return later.empty() || llvm::any_of(entry.second, [&](const Access &access) {
               return isInScan(access, user.op);
             });
    };
    bool isApart =
        llvm::any_of(user.blocks, isWorthCopying) && llvm::all_of(user.blocks, isSelfContained);
    if (isApart && !laterIsClosed)
      laterIsClosed = writesBeforeReading(later, home);
    if (isApart && laterIsClosed == true) {
      for (auto &[block, own] : user.blocks)
        place(block, own);
      continue;
    }
    for (auto &[block, own] : llvm::reverse(user.blocks))
      later.insert(later.begin(), own.begin(), own.end());
    laterIsClosed.reset();
  }
  if (!later.empty())
    homes[home] = later;
}

bool privatizeTransients(Operation *root) {
  llvm::MapVector<Value, Accesses> transients;
  root->walk([&](Operation *op) {
    if (isa<TransientOp>(op) && llvm::none_of(op->getUsers(), llvm::IsaPred<ExtentOp>))
      transients.insert({op->getResult(0), {}});
    else if (op->getNumRegions() == 0 &&
             llvm::any_of(op->getOperands(), [&](Value used) { return transients.contains(used); }))
      for (const Access &access : getAccesses(op))
        if (auto *known = transients.find(access.container); known != transients.end())
          known->second.push_back(access);
  });

  // The IR must not change while the predicates are in use.
  Predicates predicates(root);
  SmallVector<std::pair<Value, Homes>, 0> moves;
  for (auto &[transient, accesses] : transients) {
    Search search(transient, predicates);
    search.place(transient.getParentBlock(), accesses);
    Homes &homes = search.homes;
    if (homes.size() != 1 || !homes.contains(transient.getParentBlock()))
      moves.emplace_back(transient, std::move(homes));
  }
  for (auto &[transient, homes] : moves) {
    for (auto &[block, accesses] : homes) {
      if (block == transient.getParentBlock())
        continue;
      Operation *copy = OpBuilder::atBlockBegin(block).clone(*transient.getDefiningOp());
      for (const Access &access : accesses)
        access.op->replaceUsesOfWith(transient, copy->getResult(0));
    }
    if (transient.use_empty())
      transient.getDefiningOp()->erase();
  }
  return !moves.empty();
}

} // namespace graupel::sdf
