#include "runtime/files/Axes.h"
#include "runtime/files/Field.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <numeric>

using namespace graupel::runtime;

namespace {

class LayoutTest : public testing::Test {
protected:
  Variable store(const std::vector<Dimension> &dimensions, const std::vector<double> &values) {
    Variable variable = file.define(concat("v", ++count), GRAUPEL_F64, dimensions);
    Layout::flat(dimensions).write(variable, {0, std::ssize(values)}, values.data());
    return variable;
  }

  NetcdfFile file{NetcdfFile::Create{"", "test"}};
  int count = 0;
};

TEST_F(LayoutTest, EveryRangeInEveryOrderOfAxes) {
  const Dimension axes[] = {{"lev", 2}, {"y", 3}, {"x", 2}, {"tile", 2}};
  std::vector<double> offsets(24);
  std::iota(offsets.begin(), offsets.end(), 0);

  std::vector<int> order{0, 1, 2, 3};
  do {
    Layout layout{std::vector<Dimension>(4), {order[1], order[2], order[3]}, order[0]};
    layout.bottomUp = order[1] % 2 == 1;
    for (int i = 0; i < 4; ++i)
      layout.dimensions[order[i]] = axes[i];
    auto offsetOf = [&](int64_t level, int64_t column) {
      int64_t index[4], offset = 0;
      index[order[0]] = layout.bottomUp ? 1 - level : level;
      index[order[1]] = column / 4;
      index[order[2]] = column / 2 % 2;
      index[order[3]] = column % 2;
      for (int axis = 0; axis < 4; ++axis)
        offset = offset * layout.dimensions[axis].length + index[axis];
      return offset;
    };

    Variable source = store(layout.dimensions, offsets);
    Variable copy = store(layout.dimensions, std::vector<double>(24, -1));
    for (int64_t first = 0; first < 12; ++first) {
      for (int64_t columns = 1; first + columns <= 12; ++columns) {
        std::vector<double> values(2 * columns);
        layout.read(source, {first, columns}, values.data());
        for (int64_t i = 0; i < 2 * columns; ++i)
          ASSERT_EQ(values[i], offsetOf(i / columns, first + i % columns));
        if (first % 5 == 0 && columns == std::min<int64_t>(5, 12 - first))
          layout.write(copy, {first, columns}, values.data());
      }
    }
    std::vector<double> written(24);
    Layout::flat(layout.dimensions).read(copy, {0, 24}, written.data());
    EXPECT_EQ(written, offsets);
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(LayoutTest, PositionsAreThoseOfTheFile) {
  Layout layout{{{"time", 5}, {"lat", 3}, {"lon", 4}, {"lev", 10}}, {1, 2}, 3, 0, 4, true};
  EXPECT_EQ(layout.position(2, 7), "time=4, lat=1, lon=3, lev=7");
  EXPECT_EQ(layout.withoutTime().position(2, 7), "lat=1, lon=3, lev=7");
}

TEST_F(LayoutTest, ThicknessIsBuiltFromTheBottomUp) {
  // The half levels are 0, 20, 40 and 160.
  Variable heights = store({{"height", 3}, {"ncells", 1}}, {100, 30, 10});
  Field field{heights, findGrid(heights, "", {}, 0)};
  field.kind = Field::Kind::FullLevelHeights;
  std::vector<double> dz(3);
  field.read({0, 1}, dz.data());
  EXPECT_EQ(dz, (std::vector<double>{120, 20, 20}));

  field.kind = Field::Kind::HalfLevelHeights;
  dz.resize(field.levels());
  field.read({0, 1}, dz.data());
  EXPECT_EQ(dz, (std::vector<double>{70, 20}));

  field.layout.bottomUp = true;
  EXPECT_THROW(field.read({0, 1}, dz.data()), Error);
}

TEST_F(LayoutTest, ASquareVariableIsFittedByItsNames) {
  std::vector<double> values(4);
  Layout grid = findGrid(store({{"height", 2}, {"ncells", 2}}, values), "", {}, 0);
  auto levelAxis = [&](const char *slow, const char *fast) {
    return fitColumns(store({{slow, 2}, {fast, 2}}, values), grid, true, 0).value().levelAxis;
  };
  EXPECT_EQ(levelAxis("ncells", "other"), 1);
  EXPECT_EQ(levelAxis("lev", "other"), 0);
  EXPECT_THROW(levelAxis("one", "other"), Error);
}

} // namespace
