#include "runtime/loading/Input.h"

#include "runtime/support/Error.h"
#include "runtime/support/Machine.h"
#include "runtime/support/Team.h"

namespace graupel::runtime {

Input::Input(const InputOptions &options) : chosen(options) {
  if (options.path.empty()) {
    requireMemory(80.0 * options.clouds.columns * options.clouds.levels, "the generated field");
    data = std::make_unique<NetcdfFile>(NetcdfFile::Create{"", "the generated field"});
    writeClouds(options.clouds, *data);
  } else {
    data = std::make_unique<NetcdfFile>(options.path, "input");
  }
  if (!options.heights.empty())
    heights = std::make_unique<NetcdfFile>(options.heights, "heights file");
}

void Input::share(Team &team) {
  for (NetcdfFile *file : {data.get(), heights.get()})
    if (file)
      team.together([&] { file->share(team); });
}

std::string Input::mapped(const std::string &argument, const icon::Quantity *quantity) const {
  if (auto exact = chosen.names.find(argument); exact != chosen.names.end())
    return exact->second;
  for (const auto &[key, variable] : chosen.names)
    if (quantity && icon::findQuantity(key) == quantity)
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
                                      const std::string &preferred,
                                      const icon::Quantity *quantity) {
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

  bool isHeight = quantity == &icon::heights();
  if (isHeight) // Half and full levels do not compete: half levels give the exact thickness.
    for (const std::string &name : split(quantity->otherNames, ' '))
      if (auto found = file.find(name))
        return found;
  auto hasRank = [](const Variable &variable, int rank) {
    return std::ssize(variable.dimensions) >= rank;
  };
  if (auto found = findOnly(file, argument, [&](const Variable &variable) {
        return hasRank(variable, quantity->rank) &&
               icon::findQuantity(lowerCase(variable.name)) == quantity;
      }))
    return found;

  // Heights may be one profile. ICON calls its level numbers "height" too, but gives them no units.
  for (int rank = quantity->rank; rank >= (isHeight ? 1 : quantity->rank); --rank)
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
                                    const icon::Quantity *quantity) const {
  std::vector<const NetcdfFile *> files{data.get()};
  if (heights && (quantity == &icon::heights() || quantity == &icon::thickness()))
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
  // --map may also give one of ICON's arguments, which is then found as usual.
  if (quantity && named == quantity->argument && named != argument)
    return find(*quantity);
  files.front()->refuseLacking(
      concat("variable '", named, "', which --map gives for '", argument, "'"), "name another");
}

std::optional<Variable> Input::find(const icon::Quantity &quantity) const {
  return find(quantity.argument, quantity.variable, &quantity);
}

} // namespace graupel::runtime
