// The threads and the memory of this machine.
#ifndef GRAUPEL_RUNTIME_SUPPORT_MACHINE_H
#define GRAUPEL_RUNTIME_SUPPORT_MACHINE_H

#include <functional>
#include <string>

namespace graupel::runtime {

/// The size of an OpenMP team.
int threadCount();
void setThreadCount(int threads);
/// Inside a parallel region, from 0.
int threadNumber();

/// Runs `body` in one OpenMP parallel region. It must not throw.
void onEachThread(const std::function<void(int thread, int threads)> &body);

/// Seconds since some time in the past; never 0.
double wallClock();

std::string processorName();

/// Refuses, before anything is allocated, what cannot fit in physical memory.
void requireMemory(double bytes, const std::string &purpose);

} // namespace graupel::runtime

#endif
