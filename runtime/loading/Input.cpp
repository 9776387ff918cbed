#include "runtime/loading/Input.h"

#include "runtime/capture/Calls.h"
#include "runtime/capture/Capture.h"
#include "runtime/parity/ColumnOrder.h"
#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"
#include "runtime/support/Team.h"

#include <algorithm>

namespace graupel::runtime {

std::vector<std::string> InputOptions::filesAnd(std::vector<std::string> more) const {
  more.push_back(heights);
  for (const std::string &path : paths)
    std::ranges::copy(Calls::filesIn(path), std::back_inserter(more));
  return more;
}

/// Fields from two files are taken to lie on one grid, with their levels in one order.
static void requireSameCoordinates(const Dataset &a, const Dataset &b) {
  auto valuesOf = [](const Variable &variable) {
    variable.file->requirePlausibleSize(variable);
    Layout layout = Layout::flat(variable.dimensions);
    std::vector<double> values(layout.columns());
    layout.read(variable, {0, layout.columns()}, values.data());
    return values;
  };
  for (const Variable &own : a.variables())
    if (auto other = b.find(own.name); other && own.isNumeric() && own.dimensions.size() == 1 &&
                                       own.dimensions[0].name == own.name &&
                                       valuesOf(own) != valuesOf(*other))
      throw Error(a.name(), " and ", b.name(), " differ in their coordinate '", own.name, "'");
}

Input::Input(const InputOptions &options) : chosen(options) {
  const std::vector<std::string> &paths = options.paths;
  auto create = [&](const std::string &name) -> NetcdfFile & {
    data.push_back(std::make_unique<NetcdfFile>(NetcdfFile::Create{"", name}));
    return static_cast<NetcdfFile &>(*data.back());
  };
  if (paths.empty()) {
    requireMemory(80.0 * options.clouds.columns * options.clouds.levels, "the generated field");
    writeClouds(options.clouds, create("the generated field"));
  } else if (std::ranges::any_of(paths, Calls::isCapture)) {
    writeCapture(options, create("the capture " + join(paths)));
  } else {
    for (const std::string &path : paths) {
      auto next = std::make_unique<NetcdfFile>(path, "input");
      for (const auto &earlier : data)
        requireSameCoordinates(*earlier, *next);
      data.push_back(std::move(next));
    }
    if (isCapture() && (paths.size() > 1 || options.time > 0))
      throw Error(file().name(), " is a converted capture, which holds one call and stands alone");
  }
  if (!options.heights.empty())
    heights = std::make_unique<NetcdfFile>(options.heights, "heights file");
}

void Input::share(Team &team) {
  for (const auto &file : data)
    team.together([&] { dynamic_cast<NetcdfFile &>(*file).share(team); });
  if (heights)
    team.together([&] { dynamic_cast<NetcdfFile &>(*heights).share(team); });
}

Input openInput(const InputOptions &options, const BindingOptions &binding,
                const Library &library) {
  Input apart(options);
  if (apart.file().globals().numbers(captureTrialAttribute).empty() ||
      !Calls::isCapture(options.paths.front()))
    return apart;
  InputOptions joining = options;
  joining.joinsAnyCalls = true;
  // The first group decides what --time counts.
  for (int64_t time : {int64_t{0}, options.time}) {
    joining.time = time;
    Input joined(joining);
    // With a number of columns that the user has set, the parts would not be the kernel's.
    Binding bound = bindCapture(library, joined, binding);
    if (setsColumnCount(bound, joined) || !survivesSplitting(library, bound))
      break;
    if (time == options.time)
      return joined;
  }
  return apart;
}

} // namespace graupel::runtime
