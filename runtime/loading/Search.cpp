// Finds the variable for an argument, in files or in a Python caller's dataset.
#include "runtime/capture/Capture.h"
#include "runtime/support/Error.h"

#include <algorithm>

namespace graupel::runtime {

std::string InputOptions::howToMap(const std::string &argument) const {
  return inPlace ? concat("names {'", argument, "': VARIABLE}")
                 : concat("--map ", argument, "=VARIABLE");
}

std::string InputOptions::howToSet(const std::string &argument) const {
  return concat(inPlace ? "the keyword " : "--set ", argument, "=VALUE");
}

Input::Input(InputOptions options, std::unique_ptr<Dataset> dataset) : chosen(std::move(options)) {
  data.push_back(std::move(dataset));
}

bool Input::isCapture() const { return !file().globals().numbers(captureVersionAttribute).empty(); }

std::string Input::mapped(const std::string &argument, const Quantity *quantity) const {
  if (auto exact = chosen.names.find(argument); exact != chosen.names.end())
    return exact->second;
  for (const auto &[key, variable] : chosen.names)
    if (quantity && quantity->isCalled(key))
      return variable;
  return "";
}

/// The one variable that `fits`, if there is any.
static std::optional<Variable> findOnly(const InputOptions &options, const Dataset &file,
                                        const std::string &argument,
                                        const std::function<bool(const Variable &)> &fits) {
  std::vector<std::string> names;
  for (const Variable &variable : file.variables())
    if (variable.isNumeric() && fits(variable))
      names.push_back(variable.name);
  if (names.size() > 1)
    throw Error(file.name(), " is ambiguous: each of ", join(names), " could be '", argument,
                "'; choose with ", options.howToMap(argument));
  return names.empty() ? std::nullopt : file.find(names.front());
}

static std::optional<Variable> search(const InputOptions &options, const Dataset &file,
                                      const std::string &argument, const std::string &preferred,
                                      const Quantity *quantity) {
  if (auto found = file.find(preferred))
    return found;
  if (auto found = findOnly(options, file, argument, [&](const Variable &variable) {
        return lowerCase(variable.name) == lowerCase(preferred);
      }))
    return found;
  if (!quantity)
    return std::nullopt;
  if (auto found = file.find(quantity->variable))
    return found;

  // Half and full levels do not compete: half levels give the exact thickness. Python takes the
  // first name for any quantity.
  bool isHeight = quantity->is(cf::heights);
  if (isHeight || options.inPlace)
    for (const std::string &name :
         split((options.inPlace ? argument + " " : "") + quantity->otherNames, ' '))
      if (auto found = file.find(name))
        return found;
  int usualRank = quantity->rank.value_or(0);
  auto hasRank = [](const Variable &variable, int rank) {
    return std::ssize(variable.dimensions) >= rank;
  };
  if (auto found = findOnly(options, file, argument, [&](const Variable &variable) {
        return hasRank(variable, usualRank) && quantity->isCalled(lowerCase(variable.name));
      }))
    return found;

  // Heights may be one profile. ICON calls its level numbers "height" too, but gives them no units.
  for (int rank = usualRank; rank >= (isHeight ? std::min(usualRank, 1) : usualRank); --rank)
    if (auto found = findOnly(options, file, argument, [&](const Variable &variable) {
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
  std::vector<const Dataset *> files;
  files.reserve(data.size() + 1);
  for (const auto &file : data)
    files.push_back(file.get());
  if (heights && quantity && (quantity->is(cf::heights) || quantity->is(cf::thickness)))
    files = {heights.get()};
  else if (heights)
    files.push_back(heights.get());

  std::string named = mapped(argument, quantity);
  for (const Dataset *file : files)
    if (auto found = named.empty() ? search(chosen, *file, argument, preferred, quantity)
                                   : file->find(named))
      return found;
  if (named.empty())
    return std::nullopt;
  // --map may also give an argument of the manifest, which is then found as usual.
  if (quantity && named == quantity->argument && named != argument)
    return find(*quantity);
  files.front()->refuseLacking(concat("variable '", named, "', which ",
                                      chosen.inPlace ? "names" : "--map", " gives for '", argument,
                                      "'"),
                               "name another");
}

std::optional<Variable> Input::find(const Quantity &quantity) const {
  return find(quantity.argument, quantity.variable, &quantity);
}

} // namespace graupel::runtime
