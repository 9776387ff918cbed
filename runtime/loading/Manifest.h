// What a kernel's arguments mean: their names in files, units, defaults, ranges and budgets.
// docs/manifests.md has the format.
#ifndef GRAUPEL_RUNTIME_LOADING_MANIFEST_H
#define GRAUPEL_RUNTIME_LOADING_MANIFEST_H

#include "runtime/files/Encoding.h"
#include "runtime/loading/Notes.h"

#include <map>
#include <optional>

namespace graupel::runtime {

/// The CF standard names of the quantities from which the runner understands a grid.
namespace cf {
constexpr const char *temperature = "air_temperature", *pressure = "air_pressure",
                     *density = "air_density", *thickness = "cell_thickness", *heights = "altitude";
} // namespace cf

/// One argument's entry. Lists are separated by spaces.
struct Quantity {
  std::string argument;
  std::string variable; ///< Its usual name in files, and its name in results.
  std::string otherNames;
  std::string standardNames; ///< Results get the first.
  std::string units, longName;
  std::string usual;            ///< Its default, as --set would spell it.
  std::optional<int> rank;      ///< Of a field on the grid's columns (1) or on all its points (2).
  std::optional<Interval> peak; ///< Where its largest value plausibly lies.
  bool positive = false;
  bool refersToColumns = false; ///< A part of the columns would need another value.
  bool readWhereActive = false;

  /// Whether files hold it. If not, it is a setting, such as a size or a time step.
  bool isField = false;

  bool isCalled(const std::string &name) const;
  bool is(const char *standardName) const;
};

/// A total over each column that changes only by what flows out.
struct Conservation {
  std::string name;
  std::vector<std::string> terms;
  std::string outflow, unlessNegative;
};

struct Manifest {
  /// The one in `file` if that is given, else the library's own, else the one that graupel ships.
  static std::shared_ptr<const Manifest> of(const Library &library, const std::string &file = "");
  static const Manifest &shipped();

  /// The entry of this argument.
  const Quantity *entryOf(const std::string &argument) const;
  /// The field that has this name, as an argument or in a file.
  const Quantity *findField(const std::string &name) const;
  /// The field with one of the standard names in `cf`. The shipped manifest has them all.
  const Quantity &standard(const char *name) const;
  /// An argument's value unless it is set, as --set would spell it; or nothing.
  std::string defaultOf(const graupel_parameter &parameter) const;

  /// Whether it was written for the kernel. If not, it only lends its names and defaults.
  bool isOwn = true;
  bool topDown = false, independentColumns = false;
  std::vector<Quantity> quantities;
  std::map<std::string, std::string> definitions;
  std::vector<Conservation> budgets;
  /// The kernels that it is for, by name and arguments. Without any it is for all.
  std::vector<std::pair<std::string, std::string>> entries;
};

} // namespace graupel::runtime

#endif
