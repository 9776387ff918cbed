#include "runtime/bench/Placement.h"

#include "runtime/support/Machine.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <sched.h>
#include <unistd.h>

namespace graupel::runtime {

static std::string readLine(const std::string &path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// "0-2,8" is 0, 1, 2 and 8.
static std::vector<int> expand(const std::string &list) {
  std::vector<int> numbers;
  for (const std::string &range : split(list, ',')) {
    std::vector<std::string> ends = split(range, '-');
    for (int number = std::stoi(ends.front()); number <= std::stoi(ends.back()); ++number)
      numbers.push_back(number);
  }
  return numbers;
}

Placement Placement::find(const Team &team) {
  Placement result;
  std::map<int, int> nodeOfCpu;
  for (int node : expand(readLine("/sys/devices/system/node/online"))) {
    result.numaNodes.push_back(readLine(concat("/sys/devices/system/node/node", node, "/cpulist")));
    for (int cpu : expand(result.numaNodes.back()))
      nodeOfCpu[cpu] = node;
  }

  std::vector<Seat> own(threadCount());
  onEachThread([&](int thread, int) {
    Seat &seat = own[thread];
    seat.cpu = sched_getcpu();
    if (auto found = nodeOfCpu.find(seat.cpu); found != nodeOfCpu.end())
      seat.numaNode = found->second;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
      return;
    seat.allowed = CPU_COUNT(&allowed);
    seat.staysOnNode = std::ranges::all_of(nodeOfCpu, [&](const auto &entry) {
      return entry.second == seat.numaNode || !CPU_ISSET(entry.first, &allowed);
    });
  });
  result.seats = team.gather(own);

  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  std::map<std::string, int> numbers;
  for (const std::string &name : team.gather(std::string(host.data())))
    result.hostOfRank.push_back(numbers.emplace(name, numbers.size()).first->second);
  return result;
}

int Placement::threads() const {
  int total = 0;
  for (const std::vector<Seat> &rank : seats)
    total += static_cast<int>(rank.size());
  return total;
}

int Placement::hosts() const { return std::ranges::max(hostOfRank) + 1; }

std::string Placement::summary() const {
  int pinned = 0, roaming = 0;
  for (const std::vector<Seat> &rank : seats)
    for (const Seat &seat : rank) {
      pinned += seat.allowed == 1;
      roaming += !seat.staysOnNode;
    }
  std::string text = concat(pinned, " of ", threads(), " threads pinned to a CPU; NUMA nodes: ",
                            numaNodes.empty() ? "unknown" : concat(numaNodes.size()), "\n");
  if (numaNodes.size() > 1 && roaming > 0)
    text += "Warning: threads may move away from the memory that they touched first; set "
            "OMP_PROC_BIND=spread and OMP_PLACES=cores\n";
  return text;
}

} // namespace graupel::runtime
