#include "runtime/files/Netcdf.h"

#include "runtime/support/Error.h"
#include "runtime/support/PendingFile.h"
#include "runtime/support/Team.h"

#include <algorithm>
#include <filesystem>
#include <functional>
#include <netcdf.h>
#include <netcdf_filter.h>
#include <numeric>
#include <utility>

namespace graupel::runtime {

/// Nothing for text, and for types that a file defines.
static std::optional<NumberType> numberType(nc_type type) {
  using enum NumberType::Kind;
  static constexpr std::pair<nc_type, NumberType> types[] = {
      {NC_BYTE, {Signed, 1}},     {NC_UBYTE, {Unsigned, 1}},  {NC_SHORT, {Signed, 2}},
      {NC_USHORT, {Unsigned, 2}}, {NC_INT, {Signed, 4}},      {NC_UINT, {Unsigned, 4}},
      {NC_INT64, {Signed, 8}},    {NC_UINT64, {Unsigned, 8}}, {NC_FLOAT, {Real, 4}},
      {NC_DOUBLE, {Real, 8}}};
  for (auto [code, number] : types)
    if (code == type)
      return number;
  return std::nullopt;
}

bool Variable::isNumeric() const { return numberType(type).has_value(); }
bool Variable::isCharacters() const { return type == NC_CHAR; }

std::string Variable::label() const { return concat("'", name, "' in ", file->name()); }

std::string Variable::shape() const {
  std::vector<std::string> parts;
  parts.reserve(dimensions.size());
  for (const Dimension &dimension : dimensions)
    parts.push_back(concat(dimension.name, "=", dimension.length));
  return "(" + join(parts) + ")";
}

std::string Variable::text(const char *attribute) const {
  nc_type kind = NC_NAT;
  size_t length = 0;
  std::string value;
  nc_inq_att(file->id, id, attribute, &kind, &length);
  if (kind == NC_CHAR) {
    value.resize(length);
    file->check(nc_get_att_text(file->id, id, attribute, value.data()), name);
  } else if (kind == NC_STRING) {
    std::vector<char *> stored(length);
    file->check(nc_get_att_string(file->id, id, attribute, stored.data()), name);
    for (const char *each : stored)
      value += concat(value.empty() ? "" : " ", each ? each : "");
    nc_free_string(length, stored.data());
  }
  value.erase(value.find_last_not_of(std::string(" \0", 2)) + 1);
  return value;
}

std::vector<double> Variable::numbers(const char *attribute) const {
  nc_type kind = NC_NAT;
  size_t length = 0;
  nc_inq_att(file->id, id, attribute, &kind, &length);
  std::vector<double> values(numberType(kind) ? length : 0);
  if (!values.empty())
    file->check(nc_get_att_double(file->id, id, attribute, values.data()), name);
  return values;
}

void Variable::set(const std::string &attribute, const std::string &value) const {
  file->check(nc_put_att_text(file->id, id, attribute.c_str(), value.size(), value.data()), name);
}

void Variable::set(const std::string &attribute, double value) const {
  file->check(nc_put_att_double(file->id, id, attribute.c_str(), NC_DOUBLE, 1, &value), name);
}

void Variable::remove(const char *attribute) const {
  file->check(nc_del_att(file->id, id, attribute), name);
}

Encoding Variable::encoding() const {
  auto read = [&](const char *attribute) {
    nc_type kind = NC_NAT;
    nc_inq_atttype(file->id, id, attribute, &kind);
    return Attribute{numberType(kind).value_or(NumberType{}), numbers(attribute), text(attribute)};
  };
  return {numberType(type).value(), read, label()};
}

bool Variable::isCompressed() const {
  size_t filters = 0;
  return nc_inq_var_filter_ids(file->id, id, &filters, nullptr) == NC_NOERR && filters > 0;
}

void Variable::read(const Box &box, double *values) const {
  int handle = file->sharedId >= 0 ? file->sharedId : file->id;
  file->check(nc_get_vara_double(handle, id, box.start.data(), box.count.data(), values), name);
}

void Variable::write(const Box &box, const double *values) const {
  int status = nc_put_vara_double(file->id, id, box.start.data(), box.count.data(), values);
  file->check(status == NC_ERANGE ? NC_NOERR : status, name); // An infinite float is stored.
}

void Variable::copy(const Box &box, const Variable &target, const Box &targetBox) const {
  size_t count = std::reduce(box.count.begin(), box.count.end(), size_t{1}, std::multiplies());
  // Each type fits in a word. Strings come as pointers.
  static_assert(sizeof(char *) == sizeof(double));
  std::vector<char *> words(count);
  auto *bytes = static_cast<void *>(words.data());
  file->check(nc_get_vara(file->id, id, box.start.data(), box.count.data(), bytes), name);
  int status = nc_put_vara(target.file->id, target.id, targetBox.start.data(),
                           targetBox.count.data(), bytes);
  if (type == NC_STRING)
    nc_free_string(count, words.data());
  target.file->check(status, target.name);
}

NetcdfFile::NetcdfFile(const std::string &path, const char *role) : displayName(path) {
  // An absolute path cannot be taken for a URL.
  std::string absolute = existingFile(path, role);
  bytesOnDisk = std::filesystem::file_size(absolute);
  requireCompleteClassicFile(path);
  // No chunk is wanted twice in a row, and a cache for each variable would break memory budgets.
  nc_set_chunk_cache(1, 1, 1);
  check(nc_open(absolute.c_str(), NC_NOWRITE, &id));
  listVariables();
}

NetcdfFile::NetcdfFile(const Create &target) : writing(true), displayName(target.name) {
  static int inMemory = 0;
  if (target.path.empty())
    check(nc_create(concat("memory-", ++inMemory).c_str(), NC_NETCDF4 | NC_DISKLESS, &id));
  else
    check(nc_create(target.path.c_str(), NC_NETCDF4 | NC_CLOBBER, &id));
  check(nc_set_fill(id, NC_NOFILL, nullptr));
}

NetcdfFile::NetcdfFile(const Create &target, const Team &team)
    : writing(true), displayName(target.name) {
  check(team.open(target.path, NC_WRITE, &id));
  listVariables();
}

void NetcdfFile::share(const Team &team) {
  int format = 0;
  check(nc_inq_format_extended(id, &format, nullptr));
  bool isSuitable = bytesOnDisk && format == NC_FORMATX_NC_HDF5;
  if (team.size() == 1 || team.sum(isSuitable) != team.size())
    return;
  check(team.open(std::filesystem::absolute(displayName), NC_NOWRITE, &sharedId));
  // libnetcdf reads a variable's attributes and shape on first use, and on this handle that is a
  // collective call. So all ranks do it now: later, one may have failed or have no chunk to read.
  for (const Variable &variable : known) {
    int attributes = 0;
    check(nc_inq_var(sharedId, variable.id, nullptr, nullptr, nullptr, nullptr, &attributes));
  }
}

NetcdfFile::~NetcdfFile() {
  for (int handle : {sharedId, id})
    if (handle >= 0)
      nc_close(handle);
}

void NetcdfFile::close() { check(nc_close(std::exchange(id, -1))); }

void NetcdfFile::check(int status, const std::string &subject) const {
  if (status == NC_NOERR)
    return;
  const char *hint = "";
  if (status == NC_EHDFERR || (writing && status == EACCES))
    hint = writing ? "; the disk may be full" : "; the file may be truncated or damaged";
  throw Error("cannot ", writing ? "write " : "read ",
              subject.empty() ? "" : "'" + subject + "' in ", displayName, ": ",
              nc_strerror(status), hint);
}

void NetcdfFile::listVariables() {
  int count = 0;
  check(nc_inq_unlimdims(id, &count, nullptr));
  std::vector<int> unlimited(count);
  check(nc_inq_unlimdims(id, &count, unlimited.data()));

  check(nc_inq_nvars(id, &count));
  for (int index = 0; index < count; ++index) {
    char name[NC_MAX_NAME + 1];
    int type = 0, rank = 0;
    check(nc_inq_var(id, index, name, &type, &rank, nullptr, nullptr));
    if (type > NC_MAX_ATOMIC_TYPE)
      continue;
    Variable variable{this, index, type, name, {}};
    std::vector<int> dimensions(rank);
    check(nc_inq_vardimid(id, index, dimensions.data()));
    for (int dimension : dimensions) {
      size_t length = 0;
      check(nc_inq_dim(id, dimension, name, &length));
      variable.dimensions.push_back({name,
                                     static_cast<int64_t>(std::min<size_t>(length, INT64_MAX)),
                                     std::ranges::count(unlimited, dimension) > 0});
    }
    known.push_back(variable);
  }
}

Variable NetcdfFile::globals() const { return {this, NC_GLOBAL, NC_NAT, "", {}}; }

std::optional<Variable> NetcdfFile::findAny(const std::string &variable) const {
  auto found = std::ranges::find(known, variable, &Variable::name);
  return found == known.end() ? std::nullopt : std::optional(*found);
}

std::optional<Variable> NetcdfFile::find(const std::string &variable) const {
  std::optional<Variable> found = findAny(variable);
  return found && found->isNumeric() ? found : std::nullopt;
}

std::optional<int64_t> NetcdfFile::dimensionLength(const std::string &dimension) const {
  int index = 0;
  size_t length = 0;
  if (nc_inq_dimid(id, dimension.c_str(), &index) != NC_NOERR)
    return std::nullopt;
  check(nc_inq_dimlen(id, index, &length));
  return length;
}

Variable NetcdfFile::defineStored(const std::string &variable, int type,
                                  const std::vector<Dimension> &dimensions) {
  std::vector<int> indices;
  for (Dimension dimension : dimensions) {
    // Two input files may use one name for different lengths.
    while (dimensionLength(dimension.name).value_or(dimension.length) != dimension.length)
      dimension.name += "_";
    int &index = indices.emplace_back();
    if (nc_inq_dimid(id, dimension.name.c_str(), &index) != NC_NOERR)
      check(nc_def_dim(id, dimension.name.c_str(), dimension.length, &index), variable);
  }
  int index = 0;
  check(nc_def_var(id, variable.c_str(), type, static_cast<int>(indices.size()), indices.data(),
                   &index),
        variable);
  return known.emplace_back(Variable{this, index, type, variable, dimensions});
}

Variable NetcdfFile::define(const std::string &variable, graupel_type type,
                            const std::vector<Dimension> &dimensions) {
  static constexpr int stored[] = {NC_DOUBLE, NC_FLOAT, NC_INT, NC_INT64, NC_INT};
  return defineStored(variable, stored[type], dimensions);
}

Variable NetcdfFile::defineLike(const Variable &source, const std::vector<Dimension> &dimensions) {
  Variable copy = defineStored(source.name, source.type, dimensions);
  int count = 0, from = source.file->id;
  source.file->check(nc_inq_varnatts(from, source.id, &count), source.name);
  for (int index = 0; index < count; ++index) {
    char name[NC_MAX_NAME + 1];
    source.file->check(nc_inq_attname(from, source.id, index, name), source.name);
    check(nc_copy_att(from, source.id, name, id, copy.id), source.name);
  }
  return copy;
}

void NetcdfFile::refuseLacking(const std::string &what, const std::string &remedy) const {
  int count = 0;
  check(nc_inq_grps(id, &count, nullptr));
  if (count == 0)
    throw Error(displayName, " has no ", what, "; ", remedy);
  std::vector<int> groups(count);
  check(nc_inq_grps(id, nullptr, groups.data()));
  std::vector<std::string> names;
  for (int group : groups) {
    char name[NC_MAX_NAME + 1];
    check(nc_inq_grpname(group, name));
    names.emplace_back(name);
  }
  throw Error(displayName, " has groups (", join(names),
              "), but only its root group is read, and that holds no ", what,
              "; move the variables there, as 'ncks -G : IN.nc OUT.nc' does, or ", remedy);
}

void NetcdfFile::requirePlausibleSize(const Variable &variable) const {
  double values = 1;
  for (const Dimension &dimension : variable.dimensions)
    values *= static_cast<double>(dimension.length);
  // Far beyond what any compression reaches.
  if (bytesOnDisk && values > 1e8 + 1e4 * *bytesOnDisk)
    throw Error(variable.label(), " claims the size ", variable.shape(), ", which a file of ",
                byteSize(*bytesOnDisk), " cannot hold; the header is damaged or the data missing");
}

} // namespace graupel::runtime
