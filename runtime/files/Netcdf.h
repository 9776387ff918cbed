// libnetcdf, with owners for its handles and exceptions for its errors.
#ifndef GRAUPEL_RUNTIME_FILES_NETCDF_H
#define GRAUPEL_RUNTIME_FILES_NETCDF_H

#include "runtime/files/Encoding.h"
#include "runtime/graupel_abi.h"

#include <optional>
#include <string>
#include <vector>

namespace graupel::runtime {

class NetcdfFile;
class Team;

struct Dimension {
  std::string name;
  int64_t length = 0;
  bool unlimited = false;
};

/// A hyperslab of a variable.
struct Box {
  std::vector<size_t> start, count;
};

/// A variable of an open file, or the holder of the file's global attributes.
struct Variable {
  const NetcdfFile *file = nullptr;
  int id = 0, type = 0;
  std::string name;
  std::vector<Dimension> dimensions; ///< Slowest first.

  /// "'ta' in IN.nc", and "(height=70, ncells=160)", for messages.
  std::string label() const;
  std::string shape() const;

  /// An attribute; empty where it is absent or of the other kind.
  std::string text(const char *attribute) const;
  std::vector<double> numbers(const char *attribute) const;
  void set(const std::string &attribute, const std::string &value) const;
  void set(const std::string &attribute, double value) const;
  void remove(const char *attribute) const;

  /// It holds numbers, characters, or else strings.
  bool isNumeric() const;
  bool isCharacters() const;
  Encoding encoding() const;
  bool isCompressed() const;

  /// Moves values as they are stored, without unpacking.
  void read(const Box &box, double *values) const;
  void write(const Box &box, const double *values) const;
  /// Copies a box bit for bit into one of the same size, in a variable of the same type.
  void copy(const Box &box, const Variable &target, const Box &targetBox) const;
};

class NetcdfFile {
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

  NetcdfFile(const NetcdfFile &) = delete;
  NetcdfFile &operator=(const NetcdfFile &) = delete;
  ~NetcdfFile();

  /// From here on, Variable::read goes through parallel NetCDF if this is a NetCDF-4 file. All
  /// ranks call this. Afterwards any rank may still use any part of the file by itself.
  void share(const Team &team);

  /// Reports the write errors that the destructor would hide.
  void close();

  const std::string &name() const { return displayName; }
  Variable globals() const;

  /// The variables of the root group that hold numbers or text.
  const std::vector<Variable> &variables() const { return known; }
  std::optional<Variable> findAny(const std::string &variable) const;
  /// Finds only those that hold numbers.
  std::optional<Variable> find(const std::string &variable) const;
  std::optional<int64_t> dimensionLength(const std::string &dimension) const;

  /// Defines a variable, and those of its dimensions that are new.
  Variable define(const std::string &variable, graupel_type type,
                  const std::vector<Dimension> &dimensions);
  /// Defines a variable with the name, type and attributes of `source`.
  Variable defineLike(const Variable &source, const std::vector<Dimension> &dimensions);

  /// Refuses the file for lack of `what`, such as "variable 'qr'". For a file with groups, which
  /// are never searched, the message says so.
  [[noreturn]] void refuseLacking(const std::string &what, const std::string &remedy) const;

  /// Refuses a variable so much larger than the file that it cannot be in there.
  void requirePlausibleSize(const Variable &variable) const;

private:
  friend struct Variable;
  void check(int status, const std::string &subject = "") const;
  void listVariables();
  Variable defineStored(const std::string &variable, int type,
                        const std::vector<Dimension> &dimensions);

  int id = -1;
  int sharedId = -1; ///< The team's handle of an input, which is used for values alone.
  bool writing = false;
  std::string displayName;
  std::optional<double> bytesOnDisk;
  std::vector<Variable> known;
};

/// Refuses a classic, 64-bit or CDF-5 file that is shorter than its header says, for which
/// libnetcdf would make up zeros. Does nothing for other files.
void requireCompleteClassicFile(const std::string &path);

} // namespace graupel::runtime

#endif
