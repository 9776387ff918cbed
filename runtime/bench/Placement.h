// Where the threads run, and how the machine's memory is divided.
#ifndef GRAUPEL_RUNTIME_BENCH_PLACEMENT_H
#define GRAUPEL_RUNTIME_BENCH_PLACEMENT_H

#include "runtime/support/Team.h"

namespace graupel::runtime {

struct Seat {
  int cpu = -1, numaNode = -1;
  int allowed = 0;          ///< The number of CPUs that the thread may move between.
  bool staysOnNode = false; ///< Whether they all belong to one NUMA node.
};

struct Placement {
  /// All ranks must call this together.
  static Placement find(const Team &team);

  int threads() const;
  int hosts() const;
  /// One line, and another if the threads could leave the memory that they touched first.
  std::string summary() const;

  std::vector<std::vector<Seat>> seats; ///< For each rank, of each thread.
  std::vector<int> hostOfRank;          ///< From 0.
  std::vector<std::string> numaNodes;   ///< The CPUs of each on this host, such as "0-15,64-79".
};

} // namespace graupel::runtime

#endif
