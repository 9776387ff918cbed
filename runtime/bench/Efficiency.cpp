#include "runtime/bench/Efficiency.h"

#include <algorithm>
#include <map>

namespace graupel::runtime {

void Times::add(const Times &other, double factor) {
  for (double Times::*part :
       {&Times::wall, &Times::regions, &Times::busy, &Times::imbalance, &Times::scheduling,
        &Times::device, &Times::transfer, &Times::entries, &Times::instructions, &Times::cycles})
    this->*part += factor * other.*part;
}

/// No time at all has lost nothing.
static double ratio(double part, double whole) { return whole > 0 ? part / whole : 1; }

static double largestMeanOfANode(const std::vector<RankTimes> &ranks) {
  std::map<int, std::pair<double, int>> nodes;
  for (const auto &[times, threads, node] : ranks) {
    nodes[node].first += threads * times.wall;
    nodes[node].second += threads;
  }
  double largest = 0;
  for (const auto &[node, sums] : nodes)
    largest = std::max(largest, sums.first / sums.second);
  return largest;
}

Efficiency::Efficiency(const std::vector<RankTimes> &ranks, double span, bool onGpu)
    : elapsed(span) {
  double cpus = 0, outsideMpi = 0, longest = 0, longestKernel = 0, longestOnDevice = 0;
  for (const auto &[times, threads, node] : ranks) {
    cpus += threads;
    outsideMpi += threads * times.wall;
    longest = std::max(longest, times.wall);
    useful += times.useful() - times.device - times.transfer;
    imbalanceTime += times.imbalance;
    schedulingTime += times.scheduling;
    deviceTime += times.device;
    transferTime += times.transfer;
    longestKernel = std::max(longestKernel, times.device);
    longestOnDevice = std::max(longestOnDevice, times.device + times.transfer);
    instructions += times.instructions;
    cycles += times.cycles;
  }
  useful = std::max(useful, 0.0);
  elapsed = std::max(elapsed, longest);
  mpiTime = std::max(cpus * elapsed - outsideMpi, 0.0);
  mpiCommunication = ratio(longest, elapsed);
  mpiLoadBalance = ratio(outsideMpi / cpus, longest);
  mpiLoadBalanceIn = ratio(largestMeanOfANode(ranks), longest);
  mpiLoadBalanceOut = ratio(mpiLoadBalance, mpiLoadBalanceIn);
  mpiParallel = mpiLoadBalance * mpiCommunication;

  if (onGpu) {
    gpuLoadBalance = ratio(deviceTime / static_cast<double>(ranks.size()), longestKernel);
    gpuCommunication = ratio(longestKernel, longestOnDevice);
    gpuOrchestration = ratio(longestOnDevice, elapsed);
    deviceOffload = ratio(useful, outsideMpi);
    parallel = gpuParallel = gpuLoadBalance * gpuCommunication * gpuOrchestration;
    return;
  }
  serializationTime = std::max(outsideMpi - useful - imbalanceTime - schedulingTime, 0.0);
  ompSerialization = ratio(useful, useful + serializationTime);
  ompLoadBalance = ratio(useful + serializationTime, outsideMpi - schedulingTime);
  ompScheduling = ratio(outsideMpi - schedulingTime, outsideMpi);
  ompParallel = ompSerialization * ompLoadBalance * ompScheduling;
  parallel = mpiParallel * ompParallel;
}

} // namespace graupel::runtime
