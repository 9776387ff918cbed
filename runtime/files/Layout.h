// Where the columns and levels of a variable lie in its file, and the copy to and from memory.
#ifndef GRAUPEL_RUNTIME_FILES_LAYOUT_H
#define GRAUPEL_RUNTIME_FILES_LAYOUT_H

#include "runtime/files/Netcdf.h"

namespace graupel::runtime {

/// Columns `first` to `first + count - 1`, from 0.
struct Range {
  int64_t first = 0, count = 0;
};

/// In memory, a range of columns is `values[level * count + column]`, with level 0 at the top.
/// A variable that is not on the grid is one long level, with each of its axes a column axis.
struct Layout {
  std::vector<Dimension> dimensions; ///< Slowest first.
  std::vector<int> columnAxes;       ///< Numbered together, slowest first.
  int levelAxis = -1, timeAxis = -1;
  int64_t time = 0;
  bool bottomUp = false;
  std::vector<int> speciesAxes = {}; ///< Slower than the levels in memory; the slowest comes first.

  static Layout flat(std::vector<Dimension> dimensions, int timeAxis = -1, int64_t time = 0);
  /// Drops the time or the level axis.
  Layout without(int axis) const;
  Layout withoutTime() const { return timeAxis < 0 ? *this : without(timeAxis); }

  int64_t columns() const;
  /// Those of all species together.
  int64_t levels() const;
  /// The lengths of the column axes, fastest first.
  std::vector<int64_t> fortranShape() const;
  int64_t times() const { return timeAxis < 0 ? 1 : dimensions[timeAxis].length; }

  /// "height=3, ncells=17": the indices in the file, from 0.
  std::string position(int64_t level, int64_t column) const;

  void read(const Variable &variable, Range range, double *values) const;
  void write(const Variable &variable, Range range, const double *values) const;
  /// Copies a flat layout's values as they are stored, into a variable that lacks the time axis.
  void copy(const Variable &from, const Variable &to) const;
};

/// Calls `visit` on consecutive ranges of at most `width` that cover `0..total-1`.
template <typename Visit>
void forEachRange(int64_t total, int64_t width, Visit visit) {
  for (int64_t first = 0; first < total; first += width)
    visit(Range{first, std::min(width, total - first)});
}

} // namespace graupel::runtime

#endif
