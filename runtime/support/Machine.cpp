#include "runtime/support/Machine.h"

#include "runtime/support/Error.h"

#include <chrono>
#include <fstream>
#include <unistd.h>

// libgomp's ABI, in place of a pragma: whichever compiler builds the runner, it then shares one
// OpenMP runtime with the libraries that it loads, as a gfortran host does.
extern "C" {
void GOMP_parallel(void (*body)(void *), void *data, unsigned threads, unsigned flags);
int omp_get_max_threads();
int omp_get_num_threads();
int omp_get_thread_num();
void omp_set_num_threads(int threads);
}

namespace graupel::runtime {

int threadCount() { return omp_get_max_threads(); }
void setThreadCount(int threads) { omp_set_num_threads(threads); }
int threadNumber() { return omp_get_thread_num(); }

void onEachThread(const std::function<void(int, int)> &body) {
  auto run = [&] { body(omp_get_thread_num(), omp_get_num_threads()); };
  GOMP_parallel([](void *data) { (*static_cast<decltype(run) *>(data))(); }, &run, 0, 0);
}

double wallClock() {
  static const auto start = std::chrono::steady_clock::now() - std::chrono::seconds(1);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::string processorName() {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);)
    if (size_t colon = line.find(": "); line.starts_with("model name") && colon != line.npos)
      return line.substr(colon + 2);
  return "an unnamed processor";
}

void requireMemory(double bytes, const std::string &purpose) {
  double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (bytes > installed)
    throw Error(purpose, " needs ", byteSize(bytes), " of memory, and this machine has ",
                byteSize(installed), "; use fewer columns");
}

} // namespace graupel::runtime
