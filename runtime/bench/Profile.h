// Runs the probes that a profiling build carries. docs/profiling.md describes them.
#ifndef GRAUPEL_RUNTIME_BENCH_PROFILE_H
#define GRAUPEL_RUNTIME_BENCH_PROFILE_H

#include "runtime/loading/Trial.h"

namespace graupel::runtime {

/// A phase of the source, or a kernel of the schedule.
struct Section {
  std::string name, place;
  int lanes = 1; ///< Of a kernel's vectors or warps.
};

/// A condition of the source, and how often it went each way.
struct Branch {
  std::string guard, place; ///< The former is empty unless the condition has a name.
  double fails = 0, holds = 0;

  double rate() const { return holds / (fails + holds); }
};

/// What some code does in one call.
struct Work {
  double operations = 0, functions = 0, bytes = 0;
  double busyLanes = 0, issuedLanes = 0; ///< Summed over the operations in vectors or warps.

  void add(const Work &other, double times = 1);
};

class Profile {
public:
  /// Empty unless the library is a profiling build.
  static std::optional<Profile> of(const Library &library);

  enum Probe : uint8_t {
    Source,    ///< The source in f64, with no schedule. It counts its branches.
    Single,    ///< The same in f32.
    Scheduled, ///< Built as the library is, but with its phases apart.
  };
  /// Starts a probe on a copy of `input`, which is bound to the library. Null if there is none.
  std::shared_ptr<Trial> start(Probe probe, const Binding &binding, const State &input) const;

  /// The counts of all steps that a trial of `Source` has made.
  std::vector<Branch> branchesOf(const Trial &source) const;

  /// For each kernel, and last for the code outside them. `blockWidth` is a State's.
  std::vector<Work> countWork(const Binding &binding, const State &input, int64_t blockWidth) const;

  /// The source's name for an argument of a probe.
  std::string nameOf(const Argument &argument) const;

  std::vector<Section> phases, kernels;
  std::vector<std::string> locals; ///< The arrays that pass from one phase to another.
  bool phasesKeepSchedule = true;  ///< Else they are built with `auto`.

private:
  using Shapes = std::map<std::string, std::vector<int64_t>>;
  explicit Profile(const Library &library);
  std::shared_ptr<Trial> start(const Library &probe, const Binding &binding, const State &input,
                               const Shapes &shapes) const;

  Library library;
  std::vector<Branch> branches;
  std::vector<int64_t> stamps;
};

} // namespace graupel::runtime

#endif
