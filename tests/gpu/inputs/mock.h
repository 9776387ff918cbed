// A stand-in for a GPU. Work on a stream runs only when somebody waits for it, and the host cannot
// touch device memory, so a missing wait or a stray access shows. It runs the baseline's kernels on
// the processor; generated ones are looked up in their image, and do nothing unless a test has
// given their emulation to mock_emulate().
#ifndef GRAUPEL_TESTS_GPU_MOCK_H
#define GRAUPEL_TESTS_GPU_MOCK_H

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <deque>
#include <dlfcn.h>
#include <elf.h>
#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <sys/mman.h>
#include <utility>
#include <vector>

// NOLINTBEGIN: CUDA's own names.
#define __device__
#define __global__
#define __launch_bounds__(threads)
static struct {
  unsigned x, y;
} blockIdx, threadIdx;
using std::max, std::min;
#include "benchmarks/cuda/kernels.cu"
// NOLINTEND

/// What tests set and read, through mock_settings().
struct Settings {
  int64_t devices = 1, memory = int64_t{1} << 28, reachesAllMemory = 0;
  int64_t refusedImages = 0; ///< So many more are not for this device.
  int64_t launchError = 0;
  int64_t launchDevice = -1; ///< Where the last launch went.
  int64_t live = 0;          ///< Allocations, modules, streams and events.
};

enum Code {
  Invalid = 1,
  OutOfMemory = 2,
  NoDevice = 100,
  NoBinary = 209,
  NotFound = 500,
  ForbiddenInCapture = 900
};

using Work = std::deque<std::function<void()>>;
struct Stream {
  Work work, *graph = nullptr;
};
struct Event {
  Stream *stream = nullptr;
  std::chrono::steady_clock::time_point time;
};

inline Settings settings;
inline std::string calls;
inline std::recursive_mutex mutex;
inline std::map<char *, size_t> allocations;
inline std::set<Stream *> streams;
inline Stream defaultStream;
inline thread_local int captureMode = 0;

/// Each entry point begins with this.
#define CALLED(kind)                                                                               \
  std::scoped_lock lock(mutex);                                                                    \
  calls += #kind " "

inline Stream &streamOf(void *handle) {
  return handle ? *static_cast<Stream *>(handle) : defaultStream;
}

inline bool isDevice(const void *address, size_t bytes = 1) {
  const char *start = static_cast<const char *>(address);
  return std::ranges::any_of(allocations, [&](auto &each) {
    return start >= each.first && start + bytes <= each.first + each.second;
  });
}

inline void drain(Stream &stream) {
  static int depth = 0;
  auto protect = [](int access) {
    for (auto [start, bytes] : allocations)
      mprotect(start, bytes, access);
  };
  if (depth++ == 0)
    protect(PROT_READ | PROT_WRITE);
  while (!stream.work.empty()) {
    auto next = std::move(stream.work.front());
    stream.work.pop_front();
    next();
  }
  if (--depth == 0)
    protect(PROT_NONE);
}

inline int queue(void *handle, std::function<void()> work) {
  Stream &stream = streamOf(handle);
  (stream.graph ? *stream.graph : stream.work).push_back(std::move(work));
  return 0;
}

inline bool mayAllocate() {
  return captureMode == 2 || std::ranges::none_of(streams, [](auto *each) { return each->graph; });
}

inline int countDevices(int *count) {
  const char *visible = std::getenv(VISIBLE_DEVICES);
  *count = visible && !*visible ? 0 : static_cast<int>(settings.devices);
  return *count ? 0 : NoDevice;
}

inline int memoryLeft(size_t *left, size_t *total) {
  std::scoped_lock lock(mutex);
  *left = *total = settings.memory;
  for (auto [start, bytes] : allocations)
    *left -= min(*left, bytes);
  return 0;
}

inline int allocate(void **memory, size_t bytes) {
  CALLED(allocate);
  size_t left = 0, total = 0;
  memoryLeft(&left, &total);
  if (!mayAllocate() || bytes > left)
    return bytes > left ? OutOfMemory : ForbiddenInCapture;
  *memory = mmap(nullptr, bytes + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  allocations[static_cast<char *>(*memory)] = bytes;
  ++settings.live;
  return 0;
}

inline int deallocate(void *memory) {
  CALLED(free);
  auto found = allocations.find(static_cast<char *>(memory));
  if (found == allocations.end())
    return Invalid;
  munmap(memory, found->second + 4096);
  allocations.erase(found);
  --settings.live;
  return 0;
}

inline int finish(void *stream) {
  CALLED(wait);
  if (streamOf(stream).graph)
    return ForbiddenInCapture;
  drain(streamOf(stream));
  return 0;
}

inline int copyRows(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t bytes,
                    size_t rows, void *stream) {
  CALLED(copy);
  bool toDevice = isDevice(to), fromDevice = isDevice(from);
  if (toPitch < bytes || fromPitch < bytes ||
      toDevice != isDevice(to, (rows - 1) * toPitch + bytes) ||
      fromDevice != isDevice(from, (rows - 1) * fromPitch + bytes))
    return Invalid;
  queue(stream, [=] {
    for (size_t row = 0; row < rows; ++row)
      std::memcpy(static_cast<char *>(to) + row * toPitch,
                  static_cast<const char *>(from) + row * fromPitch, bytes);
  });
  return 0;
}

inline int fill(void *memory, unsigned char byte, size_t bytes, void *stream) {
  CALLED(fill);
  return isDevice(memory, bytes) ? queue(stream, [=] { std::memset(memory, byte, bytes); })
                                 : Invalid;
}

inline int loadModule(void **module, const void *image) {
  CALLED(load);
  const auto *elf = static_cast<const Elf64_Ehdr *>(image);
  bool isElf = std::memcmp(image, ELFMAG, SELFMAG) == 0;
  if (settings.refusedImages > 0 || (isElf && elf->e_machine != ELF_MACHINE)) {
    settings.refusedImages -= settings.refusedImages > 0;
    return NoBinary;
  }
  const char *text = static_cast<const char *>(image);
  *module = new std::string(text, isElf ? elf->e_shoff : std::strlen(text));
  ++settings.live;
  return 0;
}

template <typename Thing>
int destroy(void *thing) {
  CALLED(destroy);
  if constexpr (std::is_same_v<Thing, Stream>) {
    drain(streamOf(thing));
    streams.erase(&streamOf(thing));
  }
  delete static_cast<Thing *>(thing);
  --settings.live;
  return 0;
}

template <typename Thing>
int create(void **thing) {
  CALLED(create);
  auto *made = new Thing;
  if constexpr (std::is_same_v<Thing, Stream>)
    streams.insert(made);
  *thing = made;
  ++settings.live;
  return 0;
}

using Kernel = void (*)(call);

/// A library of emulation.py, or null; and the names of the kernels that have been found in one.
/// A program that cannot call mock_emulate names it in the environment.
inline void *emulation =
    std::getenv("MOCK_EMULATES") ? dlopen(std::getenv("MOCK_EMULATES"), RTLD_NOW) : nullptr;
inline std::set<std::string> emulatedNames;

inline int emulate(const std::string &name, unsigned blocks, unsigned threads, void *stream,
                   void **parameters) {
  std::vector<uint64_t> words;
  size_t bytes = 0;
  for (auto *size = static_cast<char *>(dlsym(emulation, (name + ".sizes").c_str())); *size;
       ++size) {
    std::memcpy(&words.emplace_back(), *parameters++, *size);
    bytes += -bytes % *size + *size;
  }
  if (bytes > 4096)
    return Invalid;
  using Run = void (*)(void *, const uint64_t *, unsigned, unsigned);
  return queue(stream, [=, run = reinterpret_cast<Run>(dlsym(emulation, "emulator_run")),
                        kernel = dlsym(emulation, (name + ".unpack").c_str())] {
    run(kernel, words.data(), blocks, threads);
  });
}

inline int findFunction(void **function, void *module, const std::string &name) {
  const std::string &image = *static_cast<std::string *>(module);
  static const std::map<std::string, Kernel> known = {
      {"classify", classify}, {"transitions", transitions}, {"sedimentation", sedimentation}};
  if (emulation && image != "emulated" && !dlsym(emulation, (name + ".sizes").c_str()))
    return NotFound;
  if (image == "emulated")
    *function = reinterpret_cast<void *>(known.at(name));
  else if (emulation)
    *function = const_cast<std::string *>(&*emulatedNames.insert(name).first);
  else
    *function = &settings;
  return image == "emulated" || image.find(name) != std::string::npos ? 0 : NotFound;
}

inline int launch(int device, void *function, unsigned x, unsigned y, unsigned z, unsigned threads,
                  void *stream, void **parameters) {
  CALLED(launch);
  settings.launchDevice = device;
  if (settings.launchError || x == 0 || y == 0 || z == 0 || y > 65535 || z > 65535 ||
      threads > 1024)
    return settings.launchError ? static_cast<int>(settings.launchError) : Invalid;
  if (function == &settings)
    return queue(stream, [] {});
  if (emulation)
    return emulate(*static_cast<std::string *>(function), x, threads, stream, parameters);
  return queue(stream, [=, arguments = *static_cast<call *>(parameters[0])] {
    for (blockIdx.y = 0; blockIdx.y < y; ++blockIdx.y)
      for (blockIdx.x = 0; blockIdx.x < x; ++blockIdx.x)
        for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x)
          reinterpret_cast<Kernel>(function)(arguments);
  });
}

inline int record(void *handle, void *stream) {
  CALLED(record);
  auto *event = static_cast<Event *>(handle);
  event->stream = &streamOf(stream);
  return queue(stream, [=] { event->time = std::chrono::steady_clock::now(); });
}

inline void drainIfAlive(Stream *stream) {
  if (stream == &defaultStream || streams.contains(stream))
    drain(*stream);
}

inline int finishEvent(void *event) {
  CALLED(wait);
  drainIfAlive(static_cast<Event *>(event)->stream);
  return 0;
}

inline int awaitEvent(void *stream, void *event) {
  CALLED(order);
  Stream *other = static_cast<Event *>(event)->stream;
  if (streamOf(stream).graph)
    return ForbiddenInCapture;
  return other == &streamOf(stream) ? 0 : queue(stream, [=] { drainIfAlive(other); });
}

inline int elapsed(float *milliseconds, void *start, void *end) {
  auto time = static_cast<Event *>(end)->time - static_cast<Event *>(start)->time;
  *milliseconds = std::chrono::duration<float, std::milli>(time).count();
  return 0;
}

inline int beginCapture(void *stream) {
  CALLED(capture);
  streamOf(stream).graph = new Work;
  return 0;
}

inline int endCapture(void *stream, void **graph) {
  CALLED(capture);
  *graph = std::exchange(streamOf(stream).graph, nullptr);
  return 0;
}

inline int launchGraph(void *graph, void *stream) {
  CALLED(graph);
  for (auto &work : *static_cast<Work *>(graph))
    queue(stream, work);
  return 0;
}

inline const char *errorText(int code) {
  return code == NoDevice ? "none is visible" : "pretended";
}

template <typename T>
int give(T *place, std::type_identity_t<T> value) {
  *place = value;
  return 0;
}

// NOLINTBEGIN(misc-definitions-in-headers): each mock is one source, which exports these.
extern "C" Settings *mock_settings() { return &settings; }
extern "C" void mock_emulate(void *library) { emulation = library; }

/// The kinds of call since the last time.
extern "C" const char *mock_calls() {
  static std::string taken;
  taken = std::exchange(calls, "");
  return taken.c_str();
}
// NOLINTEND(misc-definitions-in-headers)

#endif
