#include "runtime/files/Netcdf.h"

#include "runtime/support/Error.h"
#include "runtime/support/PendingFile.h"
#include "runtime/support/Team.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <netcdf.h>
#include <netcdf_filter.h>
#include <utility>

namespace graupel::runtime {

static bool isNumeric(int type) { return type >= NC_BYTE && type <= NC_UINT64 && type != NC_CHAR; }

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
  } else if (kind == NC_STRING && length == 1) {
    char *stored = nullptr;
    file->check(nc_get_att_string(file->id, id, attribute, &stored), name);
    value = stored ? stored : "";
    nc_free_string(1, &stored);
  }
  value.erase(value.find_last_not_of(std::string(" \0", 2)) + 1);
  return value;
}

std::vector<double> Variable::numbers(const char *attribute) const {
  nc_type kind = NC_NAT;
  size_t length = 0;
  nc_inq_att(file->id, id, attribute, &kind, &length);
  std::vector<double> values(isNumeric(kind) ? length : 0);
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

std::vector<double> Variable::fillValues() const {
  std::vector<double> values = numbers("_FillValue");
  if (values.empty()) {
    // What was never written. Packed data may use the whole range of a byte or a short.
    bool packed = !numbers("scale_factor").empty();
    if (type == NC_DOUBLE || type == NC_FLOAT)
      values.push_back(NC_FILL_DOUBLE);
    else if (type == NC_INT)
      values.push_back(NC_FILL_INT);
    else if (type == NC_SHORT && !packed)
      values.push_back(NC_FILL_SHORT);
  }
  for (double missing : numbers("missing_value"))
    values.push_back(type == NC_FLOAT ? static_cast<float>(missing) : missing);
  return values;
}

double Variable::unsignedOffset() const {
  if (lowerCase(text("_Unsigned")) != "true")
    return 0;
  return type == NC_BYTE ? 0x1p8 : type == NC_SHORT ? 0x1p16 : type == NC_INT ? 0x1p32 : 0;
}

bool Variable::isCompressed() const {
  size_t filters = 0;
  return nc_inq_var_filter_ids(file->id, id, &filters, nullptr) == NC_NOERR && filters > 0;
}

void Variable::read(const Box &box, double *values) const {
  file->check(nc_get_vara_double(file->id, id, box.start.data(), box.count.data(), values), name);
}

void Variable::write(const Box &box, const double *values) const {
  int status = nc_put_vara_double(file->id, id, box.start.data(), box.count.data(), values);
  file->check(status == NC_ERANGE ? NC_NOERR : status, name); // An infinite float is stored.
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
  nc_close(std::exchange(id, -1));
  check(team.open(std::filesystem::absolute(displayName), NC_NOWRITE, &id));
}

NetcdfFile::~NetcdfFile() {
  if (id >= 0)
    nc_close(id);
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
    if (!isNumeric(type))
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

std::optional<Variable> NetcdfFile::find(const std::string &variable) const {
  auto found = std::ranges::find(known, variable, &Variable::name);
  return found == known.end() ? std::nullopt : std::optional(*found);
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
