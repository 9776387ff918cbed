// libnetcdf, with owners for its handles and exceptions for its errors.
#ifndef GRAUPEL_RUNTIME_FILES_NETCDF_H
#define GRAUPEL_RUNTIME_FILES_NETCDF_H

#include "runtime/files/Dataset.h"
#include "runtime/graupel_abi.h"

namespace graupel::runtime {

class Team;

/// Its variables are those of the root group that hold numbers or text.
class NetcdfFile : public Dataset {
public:
  /// Opens a local file for reading. `role` says what it is, in messages.
  NetcdfFile(const std::string &path, const char *role);

  /// Starts a NetCDF-4 file at `path`, or only in memory if that is empty. Messages say `name`.
  struct Create {
    std::string path, name;
  };
  explicit NetcdfFile(const Create &target);

  /// Opens a file that has been defined and closed, for the whole team to fill.
  NetcdfFile(const Create &target, const Team &team);

  ~NetcdfFile() override;

  /// From here on, Variable::read goes through parallel NetCDF if this is a NetCDF-4 file. All
  /// ranks call this. Afterwards any rank may still use any part of the file by itself.
  void share(const Team &team);

  /// Reports the write errors that the destructor would hide.
  void close();

  std::optional<int64_t> dimensionLength(const std::string &dimension) const override;

  /// Defines a variable, and those of its dimensions that are new.
  Variable define(const std::string &variable, graupel_type type,
                  const std::vector<Dimension> &dimensions);
  /// Defines a variable with the name, type and attributes of `source`.
  Variable defineLike(const Variable &source, const std::vector<Dimension> &dimensions);

private:
  friend struct Variable;
  static const NetcdfFile &of(const Variable &variable);

  Attribute attribute(const Variable &variable, const char *name) const override;
  void read(const Variable &variable, const Box &box, double *values) const override;
  void write(const Variable &variable, const Box &box, const double *values) const override;
  void copy(const Variable &from, const Box &box, const Variable &to,
            const Box &toBox) const override;
  std::vector<std::string> groups() const override;

  void check(int status, const std::string &subject = "") const;
  void listVariables();
  Variable defineStored(const std::string &variable, int type,
                        const std::vector<Dimension> &dimensions);

  int id = -1;
  int sharedId = -1; ///< The team's handle of an input, which is used for values alone.
  bool writing = false;
};

/// Refuses a classic, 64-bit or CDF-5 file that is shorter than its header says, for which
/// libnetcdf would make up zeros. Does nothing for other files.
void requireCompleteClassicFile(const std::string &path);

} // namespace graupel::runtime

#endif
