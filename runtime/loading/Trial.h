// A library at work on a copy of the data of its own.
#ifndef GRAUPEL_RUNTIME_LOADING_TRIAL_H
#define GRAUPEL_RUNTIME_LOADING_TRIAL_H

#include "runtime/loading/State.h"

namespace graupel::runtime {

using Values = std::vector<double>;

/// Keeps the arguments as they were before the last call, and as they are after it.
class Trial {
public:
  /// `after` is then to be filled with the input. With `phases`, the library is a probe that takes
  /// that many calls for one step.
  Trial(const Library &library, Binding binding, int64_t columns, int phases = 0);
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;

  /// Zeroes the `out` arguments, and makes one time step.
  void step();
  void runPhase(int number);

  std::optional<size_t> find(const std::string &argument) const;
  bool isSingle() const { return library.precision() == "f32"; }
  /// Whether any of its arithmetic is in f32.
  bool roundsToSingle() const { return isSingle() || !library.partsInSingle().empty(); }

  Library library;
  Binding binding;
  State before, after;

private:
  void call(int phase);

  Context context;
  int phases;
};

/// Copies and converts the arguments that two states of as many columns have in the same places.
void copyArguments(const Binding &binding, const State &from, State &to);

} // namespace graupel::runtime

#endif
