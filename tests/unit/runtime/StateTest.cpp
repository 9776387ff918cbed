#include "runtime/loading/State.h"

#include <gtest/gtest.h>

using namespace graupel::runtime;

namespace {

/// n, a(columns, 2), b(2, columns), and c(columns), which is only read.
Binding threeColumns() {
  Binding binding;
  binding.columns = 3;
  auto add = [&](graupel_type type, graupel_intent intent, std::vector<int64_t> shape, int axis) {
    Argument &argument = binding.arguments.emplace_back(Argument{"", type, intent});
    argument.isColumnCount = shape.empty();
    argument.shape = std::move(shape);
    argument.columnAxis = axis;
  };
  add(GRAUPEL_I32, GRAUPEL_IN, {}, -1);
  add(GRAUPEL_F64, GRAUPEL_INOUT, {3, 2}, 0);
  add(GRAUPEL_F32, GRAUPEL_INOUT, {2, 3}, 1);
  add(GRAUPEL_I64, GRAUPEL_IN, {3}, 0);
  return binding;
}

template <typename T>
T &element(const graupel_value &value, int64_t i, int64_t j = 0) {
  return static_cast<T *>(value.data)[i * value.stride[0] + j * value.stride[1]];
}

class StateTest : public testing::TestWithParam<int64_t> {
protected:
  StateTest() {
    source.set(1, field);
    source.set(2, field);
    source.set(3, std::span(field).first(3));
    state.fillFrom(source, false);
  }

  std::vector<double> field{0, 1, 2, 10, 11, 12};
  Binding binding = threeColumns();
  State source{binding, 3}, state{binding, 11, GetParam()};
  std::vector<graupel_value> values;
};

TEST_P(StateTest, BlocksHoldTheColumnsCyclically) {
  EXPECT_EQ(source.get(2), field);
  int64_t column = 0;
  for (int64_t block = 0; block < state.blocks(); ++block) {
    state.describe(block, values);
    int32_t count = element<int32_t>(values[0], 0);
    ASSERT_EQ(values[1].extent[0], count);
    ASSERT_EQ(values[2].extent[1], count);
    for (int32_t i = 0; i < count; ++i, ++column) {
      EXPECT_EQ(element<double>(values[1], i, 1), 10 + column % 3);
      EXPECT_EQ(element<float>(values[2], 1, i), 10 + column % 3);
      EXPECT_EQ(element<int64_t>(values[3], i), column % 3);
    }
  }
  EXPECT_EQ(column, 11);
}

TEST_P(StateTest, RestoringCopiesOnlyWhatIsWritten) {
  state.describe(0, values);
  element<double>(values[1], 0, 1) = -1;
  element<int64_t>(values[3], 0) = -1;
  state.fillFrom(source, true);
  EXPECT_EQ(element<double>(values[1], 0, 1), 10);
  EXPECT_EQ(element<int64_t>(values[3], 0), -1);
}

INSTANTIATE_TEST_SUITE_P(Widths, StateTest, testing::Values(0, 1, 4, 11, 32));

} // namespace
