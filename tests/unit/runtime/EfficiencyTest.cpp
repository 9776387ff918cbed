#include "runtime/bench/Efficiency.h"
#include "runtime/bench/Counters.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>

using namespace graupel::runtime;

namespace {

TEST(Efficiency, EachLossOfTheThreadsHasItsOwnFactor) {
  // Two threads: 2 s serial, then a region of 8 s in which they start after 1 s, and work 7 and 3.
  Times times{.wall = 10, .regions = 8, .busy = 10, .imbalance = 4, .scheduling = 2};
  Efficiency found({{times, 2, 0}}, 10, false);
  EXPECT_DOUBLE_EQ(found.ompSerialization, 12.0 / 14);
  EXPECT_DOUBLE_EQ(found.ompLoadBalance, 14.0 / 18);
  EXPECT_DOUBLE_EQ(found.ompScheduling, 18.0 / 20);
  EXPECT_DOUBLE_EQ(found.mpiParallel, 1);
  EXPECT_DOUBLE_EQ(found.parallel, 12.0 / 20);
}

TEST(Efficiency, RanksAreBalancedWithinAndBetweenNodes) {
  Efficiency found(
      {{{.wall = 8}, 1, 0}, {{.wall = 4}, 1, 0}, {{.wall = 2}, 1, 1}, {{.wall = 2}, 1, 1}}, 10,
      false);
  EXPECT_DOUBLE_EQ(found.mpiCommunication, 0.8);
  EXPECT_DOUBLE_EQ(found.mpiLoadBalanceIn, 6.0 / 8);
  EXPECT_DOUBLE_EQ(found.mpiLoadBalanceOut, 4.0 / 6);
  EXPECT_DOUBLE_EQ(found.mpiTime, 24);
  EXPECT_DOUBLE_EQ(found.parallel, 16.0 / 40);
}

TEST(Efficiency, AGpuLosesTimeToTransfersAndToItsHost) {
  Efficiency found({{{.wall = 10, .device = 6, .transfer = 2}}, {{.wall = 6, .device = 3}}}, 10,
                   true);
  EXPECT_DOUBLE_EQ(found.gpuLoadBalance, 4.5 / 6);
  EXPECT_DOUBLE_EQ(found.gpuCommunication, 6.0 / 8);
  EXPECT_DOUBLE_EQ(found.gpuOrchestration, 0.8);
  EXPECT_DOUBLE_EQ(found.parallel, 9.0 / 20);
}

// A software event, which machines without counters have too.
TEST(Counter, CountsTheThreadsOwnEvents) {
  Counter clock(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  double first = clock.read();
  if (first == 0)
    GTEST_SKIP() << "perf events are not allowed here";
  EXPECT_GT(clock.read(), first);
  EXPECT_EQ(Counter(PERF_TYPE_SOFTWARE, UINT32_MAX).read(), 0);
}

} // namespace
