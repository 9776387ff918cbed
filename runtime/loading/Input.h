// The data of a run, and the search for a variable in it.
#ifndef GRAUPEL_RUNTIME_LOADING_INPUT_H
#define GRAUPEL_RUNTIME_LOADING_INPUT_H

#include "runtime/icon/Clouds.h"
#include "runtime/icon/Icon.h"

#include <map>

namespace graupel::runtime {

struct InputOptions {
  std::string path;    ///< Empty for generated clouds.
  std::string heights; ///< A second file.
  int64_t time = 0;
  std::string levelDimension;
  std::optional<bool> bottomUp;
  std::map<std::string, std::string> names; ///< --map: argument to variable.
  CloudOptions clouds;
};

class Input {
public:
  explicit Input(const InputOptions &options);

  const InputOptions &options() const { return chosen; }
  const NetcdfFile &file() const { return *data; }
  const NetcdfFile &heightsFile() const { return heights ? *heights : *data; }

  /// From here on the files are read in parallel, where their format allows. All ranks call this.
  void share(Team &team);

  /// The variable that --map gives for this argument or quantity; else empty.
  std::string mapped(const std::string &argument, const icon::Quantity *quantity) const;

  /// Tries --map, then `preferred`, then the quantity's other names, then its CF standard names.
  /// Several variables that fit equally well are refused.
  std::optional<Variable> find(const std::string &argument, const std::string &preferred,
                               const icon::Quantity *quantity) const;
  std::optional<Variable> find(const icon::Quantity &quantity) const;

private:
  InputOptions chosen;
  std::unique_ptr<NetcdfFile> data, heights;
};

} // namespace graupel::runtime

#endif
