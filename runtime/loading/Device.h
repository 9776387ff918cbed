// A GPU, and a kernel's data in its memory.
#ifndef GRAUPEL_RUNTIME_LOADING_DEVICE_H
#define GRAUPEL_RUNTIME_LOADING_DEVICE_H

#include "runtime/guest/gpu/driver.h"
#include "runtime/loading/State.h"

#include <functional>

namespace graupel::runtime {

/// This process's device: the ranks on a node take its devices in turn. All work goes to its
/// default stream.
class Device {
public:
  using Memory = std::shared_ptr<char>;

  /// Refuses where there is no driver or no device for the library.
  explicit Device(const Library &library);

  std::string name() const;
  int number() const { return place.device; }
  double freeBytes() const;
  double totalBytes() const;
  Memory allocate(int64_t bytes) const;

  /// These two only queue the work, for which `finish` waits.
  void copy(graupel_rows to, graupel_rows from, int64_t bytes, int64_t rows = 1) const;
  void zero(void *memory, int64_t bytes) const;
  void finish() const;

  using Event = std::shared_ptr<void>;
  Event createEvent() const;
  void record(const Event &event) const;
  /// In seconds, once both have happened.
  double between(const Event &start, const Event &end) const;

  /// The seconds that the device takes for the work that `queue` gives it.
  double time(const std::function<void()> &queue) const;
  /// Bytes read plus bytes written in a second, by a large copy.
  double copyBandwidth() const;
  /// Runs a kernel of PTX text that takes one pointer. Returns its seconds, or nothing if the
  /// driver cannot load it.
  std::optional<double> timePtx(const std::string &text, const char *kernel, unsigned blocks,
                                unsigned threads, void *pointer) const;

private:
  void check(int code, const char *doing) const;

  const graupel_driver *driver;
  graupel_place place{};
};

/// The device's counterpart of a State with one block.
class DeviceState {
public:
  /// Allocates without touching.
  DeviceState(const Device &device, const Library &library, const Binding &binding,
              int64_t columns);

  /// Repeats the columns of `source` cyclically. It also lends its scalars, and must outlive this.
  void fillFrom(const State &source, bool writtenOnly);
  /// Copies the arguments that the kernel may read from a state of the same size.
  void upload(const State &source);
  /// Copies the written arguments to a state of the same size.
  void copyTo(State &target) const;
  void zeroOutputs();

  std::span<const graupel_value> values() const { return arguments; }

  const Device device;

private:
  int64_t bytes(size_t argument) const;

  const Binding &binding;
  int64_t columns;
  int32_t narrowColumns;
  std::vector<Device::Memory> memory;
  std::vector<graupel_value> arguments;
};

/// Steps a state, which for a GPU's library stays on the device until `finish`.
class Stepper {
public:
  Stepper(State &state, const Binding &binding, Context &context);

  /// Zeroes the `out` arguments, and calls the kernel.
  void step();
  void finish();

private:
  State &state;
  Context &context;
  std::optional<DeviceState> resident;
};

} // namespace graupel::runtime

#endif
