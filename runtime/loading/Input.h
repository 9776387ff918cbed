// The data of a run, and the search for a variable in it.
#ifndef GRAUPEL_RUNTIME_LOADING_INPUT_H
#define GRAUPEL_RUNTIME_LOADING_INPUT_H

#include "runtime/icon/Clouds.h"
#include "runtime/loading/Manifest.h"

#include <map>

namespace graupel::runtime {

struct InputOptions {
  std::vector<std::string> paths; ///< NetCDF files or captures; none for generated clouds.
  std::string heights;            ///< A further file.
  bool joinsAnyCalls = false;     ///< The user has declared a capture's columns independent.
  int64_t time = 0;
  std::string levelDimension;
  std::optional<bool> bottomUp;
  std::map<std::string, std::string> names; ///< --map: argument to variable.
  CloudOptions clouds;
  /// The kernel is to work in the variables' own memory, as it does from Python. So fields are
  /// (levels, columns), outputs are looked for too, and nothing is converted.
  bool inPlace = false;

  /// For messages: how the user names an argument's variable, and how its value.
  std::string howToMap(const std::string &argument) const;
  std::string howToSet(const std::string &argument) const;

  /// Every file that is read, and `more`. No output may replace one.
  std::vector<std::string> filesAnd(std::vector<std::string> more) const;
};

class Input {
public:
  explicit Input(const InputOptions &options);
  Input(InputOptions options, std::unique_ptr<Dataset> dataset);

  const InputOptions &options() const { return chosen; }
  /// The first, whose attributes and coordinates go into results.
  const Dataset &file() const { return *data.front(); }
  const Dataset &heightsFile() const { return heights ? *heights : file(); }
  bool isCapture() const;

  /// From here on the files are read in parallel, where their format allows. All ranks call this.
  void share(Team &team);

  /// The variable that --map gives for this argument or quantity; else empty.
  std::string mapped(const std::string &argument, const Quantity *quantity) const;

  /// Tries --map, then `preferred`, then the quantity's other names, then its CF standard names.
  /// Several variables that fit equally well are refused.
  std::optional<Variable> find(const std::string &argument, const std::string &preferred,
                               const Quantity *quantity) const;
  std::optional<Variable> find(const Quantity &quantity) const;

private:
  InputOptions chosen;
  std::vector<std::unique_ptr<Dataset>> data;
  std::unique_ptr<Dataset> heights;
};

} // namespace graupel::runtime

#endif
