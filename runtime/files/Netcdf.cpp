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

bool Variable::isCharacters() const { return type == NC_CHAR; }

const NetcdfFile &NetcdfFile::of(const Variable &variable) {
  return dynamic_cast<const NetcdfFile &>(*variable.file);
}

Attribute NetcdfFile::attribute(const Variable &variable, const char *name) const {
  static_assert(globalId == NC_GLOBAL);
  nc_type kind = NC_NAT;
  size_t length = 0;
  nc_inq_att(id, variable.id, name, &kind, &length);
  Attribute found{numberType(kind).value_or(NumberType{})};
  std::string &text = found.text;
  if (kind == NC_CHAR) {
    text.resize(length);
    check(nc_get_att_text(id, variable.id, name, text.data()), variable.name);
  } else if (kind == NC_STRING) {
    std::vector<char *> stored(length);
    check(nc_get_att_string(id, variable.id, name, stored.data()), variable.name);
    for (const char *each : stored)
      text += concat(text.empty() ? "" : " ", each ? each : "");
    nc_free_string(length, stored.data());
  } else if (numberType(kind) && length > 0) {
    found.numbers.resize(length);
    check(nc_get_att_double(id, variable.id, name, found.numbers.data()), variable.name);
  }
  text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
  return found;
}

void Variable::set(const std::string &attribute, const std::string &value) const {
  const NetcdfFile &own = NetcdfFile::of(*this);
  own.check(nc_put_att_text(own.id, id, attribute.c_str(), value.size(), value.data()), name);
}

void Variable::set(const std::string &attribute, double value) const {
  const NetcdfFile &own = NetcdfFile::of(*this);
  own.check(nc_put_att_double(own.id, id, attribute.c_str(), NC_DOUBLE, 1, &value), name);
}

void Variable::remove(const char *attribute) const {
  const NetcdfFile &own = NetcdfFile::of(*this);
  own.check(nc_del_att(own.id, id, attribute), name);
}

bool Variable::isCompressed() const {
  size_t filters = 0;
  return nc_inq_var_filter_ids(NetcdfFile::of(*this).id, id, &filters, nullptr) == NC_NOERR &&
         filters > 0;
}

void NetcdfFile::read(const Variable &variable, const Box &box, double *values) const {
  check(nc_get_vara_double(sharedId >= 0 ? sharedId : id, variable.id, box.start.data(),
                           box.count.data(), values),
        variable.name);
}

void NetcdfFile::write(const Variable &variable, const Box &box, const double *values) const {
  int status = nc_put_vara_double(id, variable.id, box.start.data(), box.count.data(), values);
  check(status == NC_ERANGE ? NC_NOERR : status, variable.name); // An infinite float is stored.
}

void NetcdfFile::copy(const Variable &from, const Box &box, const Variable &to,
                      const Box &toBox) const {
  size_t count = std::reduce(box.count.begin(), box.count.end(), size_t{1}, std::multiplies());
  // Each type fits in a word. Strings come as pointers.
  static_assert(sizeof(char *) == sizeof(double));
  std::vector<char *> words(count);
  auto *bytes = static_cast<void *>(words.data());
  check(nc_get_vara(id, from.id, box.start.data(), box.count.data(), bytes), from.name);
  int status = nc_put_vara(of(to).id, to.id, toBox.start.data(), toBox.count.data(), bytes);
  if (from.type == NC_STRING)
    nc_free_string(count, words.data());
  of(to).check(status, to.name);
}

NetcdfFile::NetcdfFile(const std::string &path, const char *role) : Dataset(path) {
  // An absolute path cannot be taken for a URL.
  std::string absolute = existingFile(path, role);
  bytesOnDisk = std::filesystem::file_size(absolute);
  requireCompleteClassicFile(path);
  // No chunk is wanted twice in a row, and a cache for each variable would break memory budgets.
  nc_set_chunk_cache(1, 1, 1);
  check(nc_open(absolute.c_str(), NC_NOWRITE, &id));
  listVariables();
}

NetcdfFile::NetcdfFile(const Create &target) : Dataset(target.name), writing(true) {
  static int inMemory = 0;
  if (target.path.empty())
    check(nc_create(concat("memory-", ++inMemory).c_str(), NC_NETCDF4 | NC_DISKLESS, &id));
  else
    check(nc_create(target.path.c_str(), NC_NETCDF4 | NC_CLOBBER, &id));
  check(nc_set_fill(id, NC_NOFILL, nullptr));
}

NetcdfFile::NetcdfFile(const Create &target, const Team &team)
    : Dataset(target.name), writing(true) {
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
    Variable variable{this, index, type, name, {}, numberType(type)};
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
  return known.emplace_back(Variable{this, index, type, variable, dimensions, numberType(type)});
}

Variable NetcdfFile::define(const std::string &variable, graupel_type type,
                            const std::vector<Dimension> &dimensions) {
  static constexpr int stored[] = {NC_DOUBLE, NC_FLOAT, NC_INT, NC_INT64, NC_INT};
  return defineStored(variable, stored[type], dimensions);
}

Variable NetcdfFile::defineLike(const Variable &source, const std::vector<Dimension> &dimensions) {
  Variable copy = defineStored(source.name, source.type, dimensions);
  int count = 0, from = of(source).id;
  of(source).check(nc_inq_varnatts(from, source.id, &count), source.name);
  for (int index = 0; index < count; ++index) {
    char name[NC_MAX_NAME + 1];
    of(source).check(nc_inq_attname(from, source.id, index, name), source.name);
    check(nc_copy_att(from, source.id, name, id, copy.id), source.name);
  }
  return copy;
}

std::vector<std::string> NetcdfFile::groups() const {
  int count = 0;
  check(nc_inq_grps(id, &count, nullptr));
  std::vector<int> handles(count);
  check(nc_inq_grps(id, nullptr, handles.data()));
  std::vector<std::string> names;
  for (int group : handles) {
    char name[NC_MAX_NAME + 1];
    check(nc_inq_grpname(group, name));
    names.emplace_back(name);
  }
  return names;
}

} // namespace graupel::runtime
