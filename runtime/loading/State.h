// The memory that a kernel works on. It stays in place from one call to the next.
#ifndef GRAUPEL_RUNTIME_LOADING_STATE_H
#define GRAUPEL_RUNTIME_LOADING_STATE_H

#include "runtime/loading/Binding.h"

namespace graupel::runtime {

/// Every argument of a binding, for some columns. Arrays are (width, levels, blocks), as a model
/// holds them; each block is one call, and the last may be narrower.
class State {
public:
  /// Allocates without touching. A width of 0 makes one block.
  State(const Binding &binding, int64_t columns, int64_t width = 0);

  int64_t columns() const { return columnCount; }
  int64_t blocks() const { return (columnCount + width - 1) / width; }

  /// Points `values` at the arguments of one block.
  void describe(int64_t block, std::vector<graupel_value> &values) const;

  /// Fills the arguments with the input's columns from `first` on. For one block only.
  void load(int64_t first);
  void zeroOutputs();

  /// Zeroes the `out` arguments, and calls the kernel. For one block only.
  void step(Context &context);

  /// Repeats the columns of a one-block state cyclically, from the threads that will use them.
  void fillFrom(const State &source, bool writtenOnly);

  /// One argument of a one-block state, as `[level * columns + column]` whatever its type and
  /// order. The result lies in the state itself or in `buffer`.
  std::span<const double> view(size_t argument, std::vector<double> &buffer) const;
  std::vector<double> get(size_t argument) const;
  void set(size_t argument, std::span<const double> values);

private:
  int64_t size(const Argument &argument) const;
  void copyColumns(size_t argument, const State &source, Range range);

  const Binding *binding;
  int64_t columnCount, width;
  std::vector<std::unique_ptr<char, void (*)(void *)>> memory;
};

/// The range in which a field or a result is read and written, given the columns at hand.
Range rangeOf(const Argument &argument, const Layout &layout, Range columns);

} // namespace graupel::runtime

#endif
