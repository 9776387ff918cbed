#include "runtime/loading/Device.h"

#include "runtime/support/Error.h"
#include "runtime/support/Team.h"

#include <algorithm>
#include <array>
#include <set>

namespace graupel::runtime {

Device::Device(const Library &library) : driver(graupel_open_driver(library.gpu()->vendor)) {
  if (driver->problem[0] != '\0')
    throw Error(library.path(), " cannot run here: ", driver->problem);
  static std::set<int32_t> chosen;
  if (chosen.insert(driver->vendor).second)
    check(graupel_choose_device(driver, Team::localRank()), "choosing the device");
  check(graupel_find_place(driver, nullptr, &place), "finding the device");
}

void Device::check(int code, const char *doing) const {
  if (code != 0)
    throw Error(driver->name, " failed while ", doing, ": ", graupel_driver_error(driver, code));
}

std::string Device::name() const {
  std::array<char, 256> text{};
  check(driver->device_name(text.data(), text.size(), place.device), "naming the device");
  return text.data();
}

double Device::freeBytes() const {
  size_t left = 0, total = 0;
  check(driver->memory_left(&left, &total), "measuring its memory");
  return static_cast<double>(left);
}

double Device::totalBytes() const {
  size_t left = 0, total = 0;
  check(driver->memory_left(&left, &total), "measuring its memory");
  return static_cast<double>(total);
}

Device::Memory Device::allocate(int64_t bytes) const {
  void *data = nullptr;
  check(driver->allocate(&data, std::max<int64_t>(bytes, 1)), "allocating device memory");
  return {static_cast<char *>(data), driver->deallocate};
}

void Device::copy(graupel_rows to, graupel_rows from, int64_t bytes, int64_t rows) const {
  check(graupel_copy_rows(driver, to, from, bytes, rows, nullptr), "copying");
}

void Device::zero(void *memory, int64_t bytes) const {
  check(driver->fill(memory, 0, bytes, nullptr), "clearing memory");
}

void Device::finish() const { check(driver->finish_stream(nullptr), "waiting for the device"); }

Device::Event Device::createEvent() const {
  void *event = nullptr;
  check(driver->create_event(&event, 0), "creating an event");
  return {event, driver->destroy_event};
}

void Device::record(const Event &event) const {
  check(driver->record_event(event.get(), nullptr), "recording an event");
}

double Device::between(const Event &start, const Event &end) const {
  float milliseconds = 0;
  check(driver->elapsed(&milliseconds, start.get(), end.get()), "timing");
  return 1e-3 * milliseconds;
}

double Device::time(const std::function<void()> &queue) const {
  Event start = createEvent(), end = createEvent();
  record(start);
  queue();
  record(end);
  finish();
  return between(start, end);
}

std::optional<double> Device::timePtx(const std::string &text, const char *kernel, unsigned blocks,
                                      unsigned threads, void *pointer) const {
  void *module = nullptr, *function = nullptr;
  if (driver->vendor != GRAUPEL_CUDA || driver->load_module(&module, text.c_str()) != 0)
    return std::nullopt;
  std::shared_ptr<void> loaded(module, driver->unload_module);
  if (driver->find_function(&function, module, kernel) != 0)
    return std::nullopt;
  std::array<void *, 1> parameters{static_cast<void *>(&pointer)};
  std::array<double, 5> seconds{};
  for (double &sample : seconds)
    sample = time([&] {
      check(driver->launch(function, blocks, 1, 1, threads, 1, 1, 0, nullptr, parameters.data(),
                           nullptr),
            "launching a kernel");
    });
  return std::ranges::min(seconds);
}

double Device::copyBandwidth() const {
  // Far more than any cache holds.
  auto bytes = static_cast<int64_t>(std::min(0x1p31, freeBytes() / 4)) / 256 * 256;
  Memory from = allocate(bytes), to = allocate(bytes);
  check(driver->fill(from.get(), 0x5a, bytes, nullptr), "filling memory");
  std::array<double, 7> seconds{};
  for (double &sample : seconds)
    sample = time([&] { copy({to.get(), bytes}, {from.get(), bytes}, bytes); });
  std::ranges::sort(seconds);
  return 2 * static_cast<double>(bytes) / seconds[seconds.size() / 2];
}

DeviceState::DeviceState(const Device &device, const Library &library, const Binding &binding,
                         int64_t columns)
    : device(device), binding(binding), columns(columns),
      narrowColumns(static_cast<int32_t>(columns)), arguments(binding.arguments.size()) {
  if (binding.bytes(columns) > device.freeBytes())
    throw Error("too little device memory: ", columns, " columns need ",
                byteSize(binding.bytes(columns)), ", and ", device.name(), " has ",
                byteSize(device.freeBytes()), " free; use fewer columns");
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument &argument = binding.arguments[i];
    bool onDevice = (library.parameters()[i].flags & GRAUPEL_ON_DEVICE) != 0;
    arguments[i].data = memory.emplace_back(onDevice ? device.allocate(bytes(i)) : nullptr).get();
    argument.describeShape(columns, arguments[i]);
  }
}

int64_t DeviceState::bytes(size_t index) const {
  const Argument &argument = binding.arguments[index];
  return argument.valuesPerColumn() * (argument.columnAxis < 0 ? 1 : columns) *
         argument.elementBytes();
}

void DeviceState::fillFrom(const State &source, bool writtenOnly) {
  std::vector<graupel_value> host;
  source.describe(0, host);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Argument &argument = binding.arguments[i];
    if (argument.isColumnCount && !argument.isReal())
      host[i].data = argument.type == GRAUPEL_I64 ? static_cast<void *>(&columns) : &narrowColumns;
    if (!memory[i])
      arguments[i].data = host[i].data;
    if (!memory[i] || (writtenOnly && !argument.isWritten()) || bytes(i) == 0)
      continue;
    int64_t rows = argument.columnAxis == 0 ? argument.valuesPerColumn() : 1;
    int64_t pitch = bytes(i) / rows;
    int64_t done = argument.columnAxis < 0 ? pitch : pitch / columns * source.columns();
    char *data = memory[i].get();
    device.copy({data, pitch}, {host[i].data, done}, done, rows);
    for (; done < pitch; done *= 2)
      device.copy({data + done, pitch}, {data, pitch}, std::min(done, pitch - done), rows);
  }
}

void DeviceState::upload(const State &source) {
  std::vector<graupel_value> host;
  source.describe(0, host);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (memory[i] && binding.arguments[i].intent != GRAUPEL_OUT && bytes(i) > 0)
      device.copy({memory[i].get(), bytes(i)}, {host[i].data, bytes(i)}, bytes(i));
}

void DeviceState::copyTo(State &target) const {
  std::vector<graupel_value> host;
  target.describe(0, host);
  for (size_t i = 0; i < arguments.size(); ++i)
    if (binding.arguments[i].isWritten())
      device.copy({host[i].data, bytes(i)}, {memory[i].get(), bytes(i)}, bytes(i));
  device.finish();
}

void DeviceState::zeroOutputs() {
  for (size_t i = 0; i < arguments.size(); ++i)
    if (binding.arguments[i].startsAsZero() && bytes(i) > 0)
      device.zero(memory[i].get(), bytes(i));
}

Stepper::Stepper(State &state, const Binding &binding, Context &context)
    : state(state), context(context) {
  if (const Library &library = context.library(); library.gpu())
    resident.emplace(Device(library), library, binding, state.columns()).fillFrom(state, false);
}

void Stepper::step() {
  if (resident) {
    resident->zeroOutputs();
    context.call(resident->values());
  } else {
    state.step(context);
  }
}

void Stepper::finish() {
  if (resident)
    resident->copyTo(state);
}

} // namespace graupel::runtime
