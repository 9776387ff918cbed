// Named arrays with dimensions and attributes: a NetCDF file, or a Python caller's xarray Dataset.
#ifndef GRAUPEL_RUNTIME_FILES_DATASET_H
#define GRAUPEL_RUNTIME_FILES_DATASET_H

#include "runtime/files/Encoding.h"

#include <cstdint>

namespace graupel::runtime {

class Dataset;

struct Dimension {
  std::string name;
  int64_t length = 0;
  bool unlimited = false;
};

/// A hyperslab of a variable.
struct Box {
  std::vector<size_t> start, count;
};

/// A variable of a dataset, or the holder of its global attributes.
struct Variable {
  const Dataset *file = nullptr;
  int id = 0, type = 0; ///< In the dataset's own terms.
  std::string name;
  std::vector<Dimension> dimensions;     ///< Slowest first.
  std::optional<NumberType> number = {}; ///< Absent if it holds text.

  /// "'ta' in IN.nc", and "(height=70, ncells=160)", for messages.
  std::string label() const;
  std::string shape() const;

  /// An attribute; empty where it is absent or of the other kind.
  std::string text(const char *attribute) const;
  std::vector<double> numbers(const char *attribute) const;

  bool isNumeric() const { return number.has_value(); }
  Encoding encoding() const;

  /// Moves values as they are stored, without unpacking.
  void read(const Box &box, double *values) const;
  void write(const Box &box, const double *values) const;
  /// Copies a box bit for bit into one of the same size, in a variable of the same type.
  void copy(const Box &box, const Variable &target, const Box &targetBox) const;

  /// Only for a variable of a NetcdfFile.
  void set(const std::string &attribute, const std::string &value) const;
  void set(const std::string &attribute, double value) const;
  void remove(const char *attribute) const;
  bool isCharacters() const;
  bool isCompressed() const;
};

class Dataset {
public:
  Dataset(const Dataset &) = delete;
  Dataset &operator=(const Dataset &) = delete;
  virtual ~Dataset() = default;

  const std::string &name() const { return displayName; }
  Variable globals() const { return {this, globalId, 0, "", {}}; }

  const std::vector<Variable> &variables() const { return known; }
  std::optional<Variable> findAny(const std::string &variable) const;
  /// Finds only those that hold numbers.
  std::optional<Variable> find(const std::string &variable) const;
  virtual std::optional<int64_t> dimensionLength(const std::string &dimension) const = 0;

  /// Refuses the dataset for lack of `what`, such as "variable 'qr'".
  [[noreturn]] void refuseLacking(const std::string &what, const std::string &remedy) const;
  /// Refuses a variable so much larger than its file that it cannot be in there.
  void requirePlausibleSize(const Variable &variable) const;

protected:
  friend struct Variable;
  static constexpr int globalId = -1;

  explicit Dataset(std::string name) : displayName(std::move(name)) {}

  virtual Attribute attribute(const Variable &variable, const char *name) const = 0;
  virtual void read(const Variable &variable, const Box &box, double *values) const = 0;
  /// These two refuse, unless they are overridden.
  virtual void write(const Variable &variable, const Box &box, const double *values) const;
  virtual void copy(const Variable &from, const Box &box, const Variable &to,
                    const Box &toBox) const;
  /// The groups below the root, which are never searched.
  virtual std::vector<std::string> groups() const { return {}; }

  std::string displayName;
  std::optional<double> bytesOnDisk;
  std::vector<Variable> known;
};

} // namespace graupel::runtime

#endif
