#include "runtime/loading/Input.h"

#include "runtime/capture/Calls.h"
#include "runtime/capture/Capture.h"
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
static void requireSameCoordinates(const NetcdfFile &a, const NetcdfFile &b) {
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
  if (paths.empty()) {
    requireMemory(80.0 * options.clouds.columns * options.clouds.levels, "the generated field");
    data.push_back(std::make_unique<NetcdfFile>(NetcdfFile::Create{"", "the generated field"}));
    writeClouds(options.clouds, *data.front());
  } else if (std::ranges::any_of(paths, Calls::isCapture)) {
    data.push_back(
        std::make_unique<NetcdfFile>(NetcdfFile::Create{"", "the capture " + join(paths)}));
    writeCapture(options, *data.front());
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

bool Input::isCapture() const { return !file().globals().numbers(captureVersionAttribute).empty(); }

void Input::share(Team &team) {
  for (const auto &file : data)
    team.together([&] { file->share(team); });
  if (heights)
    team.together([&] { heights->share(team); });
}

std::string Input::mapped(const std::string &argument, const Quantity *quantity) const {
  if (auto exact = chosen.names.find(argument); exact != chosen.names.end())
    return exact->second;
  for (const auto &[key, variable] : chosen.names)
    if (quantity && quantity->isCalled(key))
      return variable;
  return "";
}

/// The one variable that `fits`, if there is any.
static std::optional<Variable> findOnly(const NetcdfFile &file, const std::string &argument,
                                        const std::function<bool(const Variable &)> &fits) {
  std::vector<std::string> names;
  for (const Variable &variable : file.variables())
    if (variable.isNumeric() && fits(variable))
      names.push_back(variable.name);
  if (names.size() > 1)
    throw Error(file.name(), " is ambiguous: each of ", join(names), " could be '", argument,
                "'; choose with --map ", argument, "=VARIABLE");
  return names.empty() ? std::nullopt : file.find(names.front());
}

static std::optional<Variable> search(const NetcdfFile &file, const std::string &argument,
                                      const std::string &preferred, const Quantity *quantity) {
  if (auto found = file.find(preferred))
    return found;
  if (auto found = findOnly(file, argument, [&](const Variable &variable) {
        return lowerCase(variable.name) == lowerCase(preferred);
      }))
    return found;
  if (!quantity)
    return std::nullopt;
  if (auto found = file.find(quantity->variable))
    return found;

  bool isHeight = quantity->is(cf::heights);
  if (isHeight) // Half and full levels do not compete: half levels give the exact thickness.
    for (const std::string &name : split(quantity->otherNames, ' '))
      if (auto found = file.find(name))
        return found;
  int usualRank = quantity->rank.value_or(0);
  auto hasRank = [](const Variable &variable, int rank) {
    return std::ssize(variable.dimensions) >= rank;
  };
  if (auto found = findOnly(file, argument, [&](const Variable &variable) {
        return hasRank(variable, usualRank) && quantity->isCalled(lowerCase(variable.name));
      }))
    return found;

  // Heights may be one profile. ICON calls its level numbers "height" too, but gives them no units.
  for (int rank = usualRank; rank >= (isHeight ? std::min(usualRank, 1) : usualRank); --rank)
    if (auto found = findOnly(file, argument, [&](const Variable &variable) {
          return hasRank(variable, rank) &&
                 isAmong(variable.text("standard_name"), quantity->standardNames) &&
                 !(isHeight &&
                   (variable.text("units").empty() || variable.dimensions.back().length < 2));
        }))
      return found;
  return std::nullopt;
}

std::optional<Variable> Input::find(const std::string &argument, const std::string &preferred,
                                    const Quantity *quantity) const {
  std::vector<const NetcdfFile *> files;
  files.reserve(data.size() + 1);
  for (const auto &file : data)
    files.push_back(file.get());
  if (heights && quantity && (quantity->is(cf::heights) || quantity->is(cf::thickness)))
    files = {heights.get()};
  else if (heights)
    files.push_back(heights.get());

  std::string named = mapped(argument, quantity);
  for (const NetcdfFile *file : files)
    if (auto found =
            named.empty() ? search(*file, argument, preferred, quantity) : file->find(named))
      return found;
  if (named.empty())
    return std::nullopt;
  // --map may also give an argument of the manifest, which is then found as usual.
  if (quantity && named == quantity->argument && named != argument)
    return find(*quantity);
  files.front()->refuseLacking(
      concat("variable '", named, "', which --map gives for '", argument, "'"), "name another");
}

std::optional<Variable> Input::find(const Quantity &quantity) const {
  return find(quantity.argument, quantity.variable, &quantity);
}

} // namespace graupel::runtime
