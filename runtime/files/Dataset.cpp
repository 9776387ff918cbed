#include "runtime/files/Dataset.h"

#include "runtime/support/Error.h"

#include <algorithm>

namespace graupel::runtime {

std::string Variable::label() const { return concat("'", name, "' in ", file->name()); }

std::string Variable::shape() const {
  std::vector<std::string> parts;
  parts.reserve(dimensions.size());
  for (const Dimension &dimension : dimensions)
    parts.push_back(concat(dimension.name, "=", dimension.length));
  return "(" + join(parts) + ")";
}

std::string Variable::text(const char *attribute) const {
  return file->attribute(*this, attribute).text;
}

std::vector<double> Variable::numbers(const char *attribute) const {
  return file->attribute(*this, attribute).numbers;
}

Encoding Variable::encoding() const {
  return {number.value_or(NumberType{}),
          [&](const char *attribute) { return file->attribute(*this, attribute); }, label()};
}

void Variable::read(const Box &box, double *values) const { file->read(*this, box, values); }

void Variable::write(const Box &box, const double *values) const {
  file->write(*this, box, values);
}

void Variable::copy(const Box &box, const Variable &target, const Box &targetBox) const {
  file->copy(*this, box, target, targetBox);
}

void Dataset::write(const Variable &variable, const Box &, const double *) const {
  throw Error(variable.label(), " cannot be written");
}

void Dataset::copy(const Variable &from, const Box &, const Variable &, const Box &) const {
  throw Error(from.label(), " cannot be copied");
}

std::optional<Variable> Dataset::findAny(const std::string &variable) const {
  auto found = std::ranges::find(known, variable, &Variable::name);
  return found == known.end() ? std::nullopt : std::optional(*found);
}

std::optional<Variable> Dataset::find(const std::string &variable) const {
  std::optional<Variable> found = findAny(variable);
  return found && found->isNumeric() ? found : std::nullopt;
}

void Dataset::refuseLacking(const std::string &what, const std::string &remedy) const {
  std::vector<std::string> names = groups();
  if (names.empty())
    throw Error(displayName, " has no ", what, "; ", remedy);
  throw Error(displayName, " has groups (", join(names),
              "), but only its root group is read, and that holds no ", what,
              "; move the variables there, as 'ncks -G : IN.nc OUT.nc' does, or ", remedy);
}

void Dataset::requirePlausibleSize(const Variable &variable) const {
  double values = 1;
  for (const Dimension &dimension : variable.dimensions)
    values *= static_cast<double>(dimension.length);
  // Far beyond what any compression reaches.
  if (bytesOnDisk && values > 1e8 + 1e4 * *bytesOnDisk)
    throw Error(variable.label(), " claims the size ", variable.shape(), ", which a file of ",
                byteSize(*bytesOnDisk), " cannot hold; the header is damaged or the data missing");
}

} // namespace graupel::runtime
