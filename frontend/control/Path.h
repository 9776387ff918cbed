// What is known on the path of the program that is being lifted.
#ifndef GRAUPEL_FRONTEND_CONTROL_PATH_H
#define GRAUPEL_FRONTEND_CONTROL_PATH_H

#include "frontend/values/Symbols.h"

#include <map>
#include <set>

namespace graupel::frontend {

/// One element of an object.
using Slot = std::pair<Object *, std::vector<int64_t>>;

/// The contents of a slot, and when they were stored.
struct Fact {
  std::shared_ptr<const Symbol> contents;
  unsigned time = 0;

  bool agreesWith(const Fact &other) const;
};

/// What is known, at one point, of integer and logical scalars and of descriptors.
using Facts = std::map<Slot, Fact>;

/// One way out of a piece of code. The conditions of all its ways exclude each other.
struct Exit {
  mlir::Block *target; ///< Null for the end of the region.
  mlir::Value condition;
  Facts facts;
};
/// Empty where every path has failed.
using Exits = llvm::SmallVector<Exit, 2>;

Exit *findExit(Exits &exits, mlir::Block *target);

/// A loop whose body is being run, on the guess that it changes no fact that it uses.
struct LoopAttempt {
  unsigned start = 0;
  bool canUnroll = false;
  bool mustUnroll = false;
  bool mustRetry = false;
  std::set<Slot> used;
  /// For each allocatable, the storage that lasts from one iteration to the next.
  std::map<Slot, llvm::SmallVector<Object *>> kept;
};

class Path {
public:
  explicit Path(FoldingBuilder &emit) : emit(emit) {}

  /// Whether no run gets here.
  bool isDead() const { return dead; }
  /// Ends the path, as a failure does.
  void kill() { dead = true; }
  /// Ends the path with a jump.
  Exits leave(mlir::Block *target);
  /// Continues after the only one of `exits`. With none, the path is dead.
  void resume(Exits exits);
  /// Starts a live path with these facts.
  void start(Facts known);

  void remember(const Slot &slot, Symbol contents);
  void forget(const Slot &slot) { facts.erase(slot); }
  /// Null if nothing is known. The loops around are told that the IR relies on the fact.
  std::shared_ptr<const Symbol> recall(const Slot &slot);
  /// The known value of a scalar, or null. Unlike `recall`, the IR does not come to rely on it.
  mlir::Value peek(Object &object) const;
  const Facts &getFacts() const { return facts; }
  /// A time that is later than all before.
  unsigned tick() { return ++clock; }

  /// A point in the current block, to which both the IR and the facts can be taken back.
  struct Checkpoint {
    mlir::Operation *mark;
    Facts facts;
    bool dead;
  };
  Checkpoint save() { return {emit.mark(), facts, dead}; }
  void restore(Checkpoint checkpoint);

  void enterLoop(LoopAttempt &attempt) { attempts.push_back(&attempt); }
  void leaveLoop() { attempts.pop_back(); }
  /// The storage that the loops around keep for this allocatable.
  llvm::SmallVector<Object *> getKeptObjects(const Slot &slot) const;
  /// Has each loop lifted again that was begun between these times. Returns whether there is one.
  bool retryLoops(unsigned after, unsigned upTo);
  /// Has the innermost short loop of constant length unrolled, if there is one.
  void requestUnrolling();

private:
  FoldingBuilder &emit;
  Facts facts;
  bool dead = false;
  unsigned clock = 0;
  llvm::SmallVector<LoopAttempt *> attempts;
};

} // namespace graupel::frontend

#endif
