#include "runtime/loading/State.h"

#include "runtime/support/Machine.h"

#include <algorithm>
#include <cstring>
#include <sys/mman.h>
#include <unistd.h>

namespace graupel::runtime {

/// Calls `body` with `data` as a pointer to the element type.
template <typename Body>
static void withElements(graupel_type type, void *data, Body body) {
  if (type == GRAUPEL_F64)
    body(static_cast<double *>(data));
  else if (type == GRAUPEL_F32)
    body(static_cast<float *>(data));
  else if (type == GRAUPEL_I64)
    body(static_cast<int64_t *>(data));
  else
    body(static_cast<int32_t *>(data));
}

/// Converts `rows` rows of values, and transposes them unless there is just one.
template <typename From, typename To>
static void convert(const From *from, To *to, int64_t size, int64_t rows) {
  int64_t length = size / rows;
  if (rows == 1)
    std::transform(from, from + size, to, [](From value) { return static_cast<To>(value); });
  else
    for (int64_t row = 0; row < rows; ++row)
      for (int64_t i = 0; i < length; ++i)
        to[i * rows + row] = static_cast<To>(from[row * length + i]);
}

static bool isPlain(const Argument &argument) {
  return argument.type == GRAUPEL_F64 && argument.columnAxis < 1;
}

Range rangeOf(const Argument &argument, const Layout &layout, Range columns) {
  return argument.columnAxis < 0 ? Range{0, layout.columns()} : columns;
}

/// Memory that was used before still lies on the NUMA node of the thread that touched it then.
static void forgetPages(char *data, int64_t bytes) {
  int64_t page = sysconf(_SC_PAGESIZE);
  auto skipped = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(data) % page);
  if (bytes - skipped >= page)
    madvise(data + skipped, (bytes - skipped) / page * page, MADV_DONTNEED);
}

State::State(const Binding &binding, int64_t columns, int64_t blockWidth)
    : binding(&binding), columnCount(columns),
      width(std::max<int64_t>(1, blockWidth > 0 ? std::min(blockWidth, columns) : columns)) {
  requireMemory(binding.bytes(columns), "the kernel's data");
  for (const Argument &argument : binding.arguments) {
    constexpr int64_t line = 64;
    int64_t bytes = (size(argument) * argument.elementBytes() / line + 1) * line;
    memory.emplace_back(static_cast<char *>(std::aligned_alloc(line, bytes)), std::free);
    if (!memory.back())
      throw std::bad_alloc();
    forgetPages(memory.back().get(), bytes);
    if (argument.isColumnCount) // For a full block, and for the last.
      withElements(argument.type, memory.back().get(), [&](auto *counts) {
        int64_t widths[] = {width, columns - (blocks() - 1) * width};
        convert(widths, counts, 2, 1);
      });
  }
}

int64_t State::size(const Argument &argument) const {
  return argument.valuesPerColumn() * (argument.columnAxis < 0 ? 1 : columnCount);
}

void State::describe(int64_t block, std::vector<graupel_value> &values) const {
  values.resize(memory.size());
  int64_t first = block * width, count = std::min(width, columnCount - first);
  for (size_t i = 0; i < memory.size(); ++i) {
    const Argument &argument = binding->arguments[i];
    int64_t offset = argument.isColumnCount && count < width ? 1 : 0;
    if (argument.columnAxis >= 0)
      offset = first * argument.valuesPerColumn();
    values[i].data = memory[i].get() + offset * argument.elementBytes();
    argument.describeShape(count, values[i]);
  }
}

void State::load(int64_t first) {
  std::vector<double> buffer;
  for (size_t i = 0; i < memory.size(); ++i) {
    const Argument &argument = binding->arguments[i];
    if (const auto &field = argument.field) {
      Range range = rangeOf(argument, field->layout, {first, columnCount});
      if (isPlain(argument)) {
        field->read(range, reinterpret_cast<double *>(memory[i].get()));
      } else {
        buffer.resize(size(argument));
        field->read(range, buffer.data());
        set(i, buffer);
      }
    } else if (!argument.isColumnCount) {
      withElements(argument.type, memory[i].get(), [&]<typename T>(T *data) {
        std::fill_n(data, size(argument), static_cast<T>(argument.constant));
      });
    }
  }
}

void State::zeroOutputs() {
  for (size_t i = 0; i < memory.size(); ++i)
    if (const Argument &argument = binding->arguments[i]; argument.startsAsZero())
      std::memset(memory[i].get(), 0, size(argument) * argument.elementBytes());
}

void State::step(Context &context) {
  std::vector<graupel_value> values;
  describe(0, values);
  zeroOutputs();
  context.call(values);
}

void State::copyColumns(size_t index, const State &source, Range range) {
  const Argument &argument = binding->arguments[index];
  int64_t perColumn = argument.valuesPerColumn(), bytes = argument.elementBytes();
  int64_t rows = argument.columnAxis == 0 ? perColumn : 1;
  int64_t cell = argument.columnAxis == 0 ? bytes : perColumn * bytes;
  for (int64_t column = range.first, end = column + range.count; column < end;) {
    int64_t blockStart = column / width * width, from = column % source.columnCount;
    int64_t blockWidth = std::min(width, columnCount - blockStart);
    int64_t count =
        std::min({end - column, blockStart + blockWidth - column, source.columnCount - from});
    char *block = memory[index].get() + blockStart * perColumn * bytes;
    for (int64_t row = 0; row < rows; ++row)
      std::memcpy(block + (row * blockWidth + column - blockStart) * cell,
                  source.memory[index].get() + (row * source.columnCount + from) * cell,
                  count * cell);
    column += count;
  }
}

void State::fillFrom(const State &source, bool writtenOnly) {
  onEachThread([&](int thread, int threads) {
    auto share = [&](int64_t total) {
      int64_t first = total * thread / threads;
      return Range{first, total * (thread + 1) / threads - first};
    };
    for (size_t i = 0; i < memory.size(); ++i) {
      const Argument &argument = binding->arguments[i];
      if (argument.isColumnCount || (writtenOnly && !argument.isWritten()))
        continue;
      if (argument.columnAxis >= 0) {
        copyColumns(i, source, share(columnCount));
      } else {
        auto [first, count] = share(size(argument) * argument.elementBytes());
        std::memcpy(memory[i].get() + first, source.memory[i].get() + first, count);
      }
    }
  });
}

std::span<const double> State::view(size_t index, std::vector<double> &buffer) const {
  const Argument &argument = binding->arguments[index];
  int64_t count = size(argument);
  if (isPlain(argument))
    return {reinterpret_cast<double *>(memory[index].get()), static_cast<size_t>(count)};
  buffer.resize(count);
  withElements(argument.type, memory[index].get(), [&](auto *data) {
    convert(data, buffer.data(), count, argument.columnAxis > 0 ? columnCount : 1);
  });
  return buffer;
}

std::vector<double> State::get(size_t index) const {
  std::vector<double> buffer;
  std::span<const double> values = view(index, buffer);
  return {values.begin(), values.end()};
}

void State::set(size_t index, std::span<const double> values) {
  const Argument &argument = binding->arguments[index];
  int64_t rows = argument.columnAxis > 0 ? std::max<int64_t>(argument.valuesPerColumn(), 1) : 1;
  withElements(argument.type, memory[index].get(),
               [&](auto *data) { convert(values.data(), data, size(argument), rows); });
}

} // namespace graupel::runtime
