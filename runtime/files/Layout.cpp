#include "runtime/files/Layout.h"

#include "runtime/support/Text.h"

#include <algorithm>

namespace graupel::runtime {
namespace {

/// The longest run of columns from the start of a range that is one hyperslab.
class Piece {
public:
  /// `rowLength` is the distance between levels in memory.
  Piece(const Layout &layout, Range range, int64_t rowLength) {
    size_t rank = layout.dimensions.size();
    box = {std::vector<size_t>(rank, 0), std::vector<size_t>(rank, 1)};
    strides.resize(rank);
    if (layout.timeAxis >= 0)
      box.start[layout.timeAxis] = layout.time;
    if (layout.levelAxis >= 0) {
      int64_t levels = layout.dimensions[layout.levelAxis].length;
      box.count[layout.levelAxis] = levels;
      strides[layout.levelAxis] = layout.bottomUp ? -rowLength : rowLength;
      origin = layout.bottomUp ? (levels - 1) * rowLength : 0;
      rowLength *= levels;
    }
    for (size_t i = layout.speciesAxes.size(); i-- > 0;) {
      int axis = layout.speciesAxes[i];
      box.count[axis] = layout.dimensions[axis].length;
      strides[axis] = rowLength;
      rowLength *= layout.dimensions[axis].length;
    }
    int64_t stride = 1;
    for (size_t i = layout.columnAxes.size(); i-- > 0;) {
      int axis = layout.columnAxes[i];
      int64_t length = layout.dimensions[axis].length, start = range.first / stride % length;
      box.start[axis] = start;
      strides[axis] = stride;
      if (columns == stride) { // The faster axes are whole.
        box.count[axis] = std::min(length - start, range.count / stride);
        columns *= box.count[axis];
      }
      stride *= length;
    }
    size = columns * layout.levels();
  }

  /// Whether the file and memory hold the piece in the same order, without gaps.
  bool isDirect() const {
    int64_t expected = 1;
    for (size_t axis = strides.size(); axis-- > 0; expected *= box.count[axis])
      if (box.count[axis] > 1 && strides[axis] != expected)
        return false;
    return true;
  }

  /// Calls `visit` with each value's offset in memory, in the file's order.
  template <typename Visit>
  void walk(Visit visit) const {
    walk(0, origin, visit);
  }

  Box box;
  int64_t columns = 1, size;

private:
  template <typename Visit>
  void walk(size_t axis, int64_t offset, Visit &visit) const {
    for (size_t i = 0; i < box.count[axis]; ++i, offset += strides[axis]) {
      if (axis + 1 == strides.size())
        visit(offset);
      else
        walk(axis + 1, offset, visit);
    }
  }

  std::vector<int64_t> strides;
  int64_t origin = 0;
};

} // namespace

Layout Layout::flat(std::vector<Dimension> dimensions, int timeAxis, int64_t time) {
  Layout layout{std::move(dimensions), {}, -1, timeAxis, time};
  for (int axis = 0; axis < std::ssize(layout.dimensions); ++axis)
    if (axis != timeAxis)
      layout.columnAxes.push_back(axis);
  return layout;
}

Layout Layout::without(int axis) const {
  Layout result = *this;
  result.dimensions.erase(result.dimensions.begin() + axis);
  auto renumber = [&](int &other) { other = other == axis ? -1 : other - (other > axis); };
  std::ranges::for_each(result.columnAxes, renumber);
  std::ranges::for_each(result.speciesAxes, renumber);
  renumber(result.levelAxis);
  renumber(result.timeAxis);
  return result;
}

int64_t Layout::columns() const {
  int64_t count = 1;
  for (int axis : columnAxes)
    count *= dimensions[axis].length;
  return count;
}

int64_t Layout::levels() const {
  int64_t count = levelAxis < 0 ? 1 : dimensions[levelAxis].length;
  for (int axis : speciesAxes)
    count *= dimensions[axis].length;
  return count;
}

std::vector<int64_t> Layout::fortranShape() const {
  std::vector<int64_t> shape;
  for (int axis : columnAxes)
    shape.insert(shape.begin(), dimensions[axis].length);
  return shape;
}

std::string Layout::position(int64_t level, int64_t column) const {
  Box box = Piece(*this, {column, 1}, 1).box;
  auto takeIndex = [&](int axis) {
    int64_t length = dimensions[axis].length, index = level % length;
    level /= length;
    box.start[axis] = bottomUp && axis == levelAxis ? length - 1 - index : index;
  };
  if (levelAxis >= 0)
    takeIndex(levelAxis);
  std::for_each(speciesAxes.rbegin(), speciesAxes.rend(), takeIndex);
  std::vector<std::string> parts;
  parts.reserve(dimensions.size());
  for (size_t axis = 0; axis < dimensions.size(); ++axis)
    parts.push_back(concat(dimensions[axis].name, "=", box.start[axis]));
  return join(parts);
}

void Layout::read(const Variable &variable, Range range, double *values) const {
  for (int64_t done = 0; done < range.count;) {
    Piece piece(*this, {range.first + done, range.count - done}, range.count);
    if (piece.isDirect()) {
      variable.read(piece.box, values + done);
    } else {
      std::vector<double> stored(piece.size);
      variable.read(piece.box, stored.data());
      const double *next = stored.data();
      piece.walk([&](int64_t offset) { values[done + offset] = *next++; });
    }
    done += piece.columns;
  }
}

void Layout::write(const Variable &variable, Range range, const double *values) const {
  for (int64_t done = 0; done < range.count;) {
    Piece piece(*this, {range.first + done, range.count - done}, range.count);
    if (piece.isDirect()) {
      variable.write(piece.box, values + done);
    } else {
      std::vector<double> stored(piece.size);
      double *next = stored.data();
      piece.walk([&](int64_t offset) { *next++ = values[done + offset]; });
      variable.write(piece.box, stored.data());
    }
    done += piece.columns;
  }
}

void Layout::copy(const Variable &from, const Variable &to) const {
  constexpr int64_t most = 1 << 20;
  for (int64_t done = 0; done < columns();) {
    Range range{done, std::min(most, columns() - done)};
    Piece piece(*this, range, range.count);
    from.copy(piece.box, to, Piece(withoutTime(), range, range.count).box);
    done += piece.columns;
  }
}

} // namespace graupel::runtime
