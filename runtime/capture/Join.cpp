// Calls on independent columns that agree in all else are one call on all their columns.
#include "runtime/capture/Calls.h"
#include "runtime/capture/Capture.h"
#include "runtime/graupel_capture.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graupel::runtime {

namespace {

/// An array as `[outer][column][inner]`.
struct Slices {
  Slices(const Snapshot &array, int dimension)
      : inner(product(array.extents.begin(), array.extents.begin() + dimension)),
        columns(array.extents[dimension]),
        outer(product(array.extents.begin() + dimension + 1, array.extents.end())) {}

  static int64_t product(auto first, auto last) {
    return std::reduce(first, last, int64_t{1}, std::multiplies());
  }

  int64_t inner, columns, outer;
};

/// One call, and where its arguments have their columns.
struct Member {
  /// The call's columns in this array.
  Range rangeIn(size_t index) const {
    Range range = columns.value_or(Range{});
    return {arguments[index].startsAtFirst ? 0 : range.first, range.count};
  }

  const Call *call;
  std::vector<Notes::Argument> arguments;
  std::optional<Range> columns = {}; ///< Those that it worked on, if it can be joined with others.
};

} // namespace

/// Decides what the notes leave to each call. An empty array, such as an absent one, has no
/// columns. An unused one has them if it is as wide as another. Returns false if an array that the
/// compiler saw no columns in is as wide too: it may have some, and a joined call would run past
/// its end.
static bool resolveArrays(Member &member, bool areProved) {
  std::map<int64_t, bool> widths; // And whether such an array starts at the first column.
  for (size_t i = 0; i < member.arguments.size(); ++i) {
    const std::vector<int64_t> &extents = member.call->before[i].extents;
    if (Notes::Argument &argument = member.arguments[i]; std::ranges::count(extents, 0) > 0)
      argument.role = GRAUPEL_WHOLE;
    else if (argument.hasColumns())
      widths.emplace(extents[argument.columnDimension], argument.startsAtFirst);
  }
  for (size_t i = 0; i < member.arguments.size(); ++i) {
    Notes::Argument &argument = member.arguments[i];
    const std::vector<int64_t> &extents = member.call->before[i].extents;
    if (argument.hasColumns() || extents.empty() || std::ranges::count(extents, 0) > 0 ||
        !widths.contains(extents.front()))
      continue;
    if (argument.isUnused) {
      argument.role = GRAUPEL_CUT;
      argument.columnDimension = 0;
      argument.startsAtFirst = widths[extents.front()];
    } else if (!areProved && argument.extents.empty() && extents.front() > 1) {
      return false;
    }
  }
  return true;
}

/// Nothing if some array lacks one of them, or has them in the middle of its dimensions.
static std::optional<Range> findColumns(const Notes &notes, Member &member) {
  const std::vector<Snapshot> &values = member.call->before;
  auto valueOf = [&](size_t i) {
    const Notes::Argument &argument = notes.arguments[i];
    return argument.rank > 0 ? values[i].extents[argument.columnDimension]
                             : static_cast<int64_t>(values[i].at(argument.type, 0));
  };
  int64_t first = 1, last = valueOf(notes.lastColumn);
  for (size_t i = 0; i < notes.arguments.size(); ++i)
    if (notes.arguments[i].role == GRAUPEL_FIRST)
      first = valueOf(i);
  if (!resolveArrays(member, notes.independentColumns))
    return std::nullopt;
  for (size_t i = 0; i < notes.arguments.size() && first <= last; ++i) {
    const Notes::Argument &argument = member.arguments[i];
    if (!argument.hasColumns())
      continue;
    int64_t skipped = argument.startsAtFirst ? first - 1 : 0;
    if ((argument.columnDimension != 0 && argument.columnDimension != argument.rank - 1) ||
        first <= skipped || valueOf(i) + skipped < (argument.role == GRAUPEL_CUT ? last : first))
      return std::nullopt;
  }
  return Range{first - 1, std::max<int64_t>(last - first + 1, 0)};
}

/// Appends the elements of `range` in one outer slice. Of an array whose first column stands for
/// all, that column is repeated.
static void appendColumns(const Notes::Argument &argument, const Snapshot &array, int64_t outer,
                          Range range, std::vector<double> &values) {
  Slices slices(array, argument.columnDimension);
  for (int64_t i = 0; i < range.count; ++i) {
    int64_t column = range.first + (argument.role == GRAUPEL_LEADING ? 0 : i);
    for (int64_t inner = 0; inner < slices.inner; ++inner)
      values.push_back(
          array.at(argument.type, (outer * slices.columns + column) * slices.inner + inner));
  }
}

static bool agree(const Member &a, const Member &b) {
  if (!a.columns || !b.columns || a.arguments != b.arguments)
    return false;
  for (size_t i = 0; i < a.arguments.size(); ++i) {
    const Notes::Argument &argument = a.arguments[i];
    if (argument.isUnused && !argument.hasColumns())
      continue;
    Snapshot x = a.call->before[i], y = b.call->before[i];
    if (argument.role == GRAUPEL_WHOLE && argument.intent != GRAUPEL_OUT && x != y)
      return false;
    if (argument.role == GRAUPEL_WHOLE && a.call->after[i] != b.call->after[i])
      return false;
    if (!argument.hasColumns())
      continue;
    std::vector<double> xs, ys;
    Slices slices(x, argument.columnDimension);
    y.extents[argument.columnDimension] = slices.columns;
    if (x.extents != y.extents)
      return false;
    for (int64_t outer = 0; argument.role == GRAUPEL_LEADING && outer < slices.outer; ++outer) {
      appendColumns(argument, x, outer, {a.rangeIn(i).first, 1}, xs);
      appendColumns(argument, b.call->before[i], outer, {b.rangeIn(i).first, 1}, ys);
    }
    if (xs != ys)
      return false;
  }
  return true;
}

namespace {

class Writer {
public:
  Writer(const std::vector<Member> &group, NetcdfFile &file)
      : arguments(group.front().arguments), group(group), file(file),
        isJoined(group.front().columns) {
    for (const Member &member : group)
      columns += member.columns.value_or(Range{}).count;
  }

  void write() {
    for (size_t i = 0; i < arguments.size(); ++i) {
      write(i, arguments[i].name, &Call::before);
      if (arguments[i].intent != GRAUPEL_IN)
        write(i, arguments[i].name + captureResultSuffix, &Call::after);
    }
  }

private:
  using Moment = std::vector<Snapshot> Call::*;

  std::vector<double> collect(size_t index, Moment moment) const {
    const Notes::Argument &argument = arguments[index];
    const Snapshot &model = (group.front().call->*moment)[index];
    std::vector<double> values;
    if (!isJoined || argument.role == GRAUPEL_WHOLE) {
      int64_t size = Slices::product(model.extents.begin(), model.extents.end());
      for (int64_t i = 0; i < size; ++i)
        values.push_back(model.at(argument.type, i));
    } else if (!argument.hasColumns()) {
      values.push_back(argument.role == GRAUPEL_FIRST ? 1 : static_cast<double>(columns));
    } else {
      for (int64_t outer = 0; outer < Slices(model, argument.columnDimension).outer; ++outer)
        for (const Member &member : group)
          appendColumns(argument, (member.call->*moment)[index], outer, member.rangeIn(index),
                        values);
    }
    return values;
  }

  void write(size_t index, const std::string &name, Moment moment) {
    const Notes::Argument &argument = arguments[index];
    std::vector<Dimension> dimensions;
    for (int axis = argument.rank - 1; axis >= 0; --axis) {
      int64_t extent = group.front().call->before[index].extents[axis];
      if (isJoined && argument.hasColumns() && axis == argument.columnDimension)
        dimensions.push_back({captureColumnDimension, columns});
      else
        dimensions.push_back({concat("dim", axis + 1, "_", extent), extent});
    }
    std::vector<double> values = collect(index, moment);
    if (argument.type == GRAUPEL_I64 && argument.intent != GRAUPEL_OUT &&
        std::ranges::any_of(values,
                            [](double x) { return std::abs(x) >= largestValue(GRAUPEL_I64); }))
      throw Error("the captured '", name, "' holds integers beyond 2^53, which cannot be replayed");
    Variable variable = file.define(name, argument.type, dimensions);
    if (isJoined && argument.role == GRAUPEL_COUNT)
      variable.set(captureCountAttribute, 1);
    Layout::flat(dimensions).write(variable, {0, std::ssize(values)}, values.data());
  }

  const std::vector<Notes::Argument> &arguments;
  const std::vector<Member> &group;
  NetcdfFile &file;
  bool isJoined;
  int64_t columns = 0;
};

} // namespace

void writeCapture(const InputOptions &options, NetcdfFile &file) {
  Calls calls(options.paths);
  const Notes &notes = calls.notes;
  bool joins = notes.lastColumn >= 0 && (notes.independentColumns || options.joinsAnyCalls);
  std::vector<std::vector<Member>> groups;
  for (const Call &call : calls.all) {
    Member member{&call, notes.arguments};
    if (joins)
      member.columns = findColumns(notes, member);
    if (member.columns && member.columns->count == 0)
      continue;
    auto group =
        std::ranges::find_if(groups, [&](auto &each) { return agree(each.front(), member); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(member);
  }
  if (groups.empty())
    throw Error("none of the calls in ", join(options.paths), " has any column");
  if (options.time >= std::ssize(groups))
    throw Error("time index ", options.time, " is out of range: ", join(options.paths), " has ",
                groups.size(), " groups of calls, and --time counts from 0");

  const std::vector<Member> &group = groups[options.time];
  std::string title =
      concat(group.size(), " of ", calls.all.size(), " captured calls of ", notes.entry);
  if (groups.size() > 1)
    title +=
        concat("; --time 0 to ", groups.size() - 1, " chooses among those that ",
               joins ? "differ in more than their columns" : "have no provably independent columns",
               !joins && notes.lastColumn >= 0 ? ", and --independent-columns joins them" : "");
  Variable globals = file.globals();
  globals.set("title", title);
  globals.set("source", "graupel " GRAUPEL_VERSION);
  globals.set(captureVersionAttribute, GRAUPEL_CAPTURE_VERSION);
  if (!joins && notes.plainColumns)
    globals.set(captureTrialAttribute, 1);
  Writer(group, file).write();
}

} // namespace graupel::runtime
