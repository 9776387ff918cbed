// graupel._runtime: loads and calls libraries. It needs neither LLVM nor NetCDF.
#include "python/native/Arguments.h"
#include "python/native/Datasets.h"
#include "runtime/guest/gpu/driver.h"
#include "runtime/loading/Manifest.h"
#include "runtime/support/Error.h"

#include <algorithm>
#include <dlpack/dlpack.h>
#include <pybind11/stl.h>

namespace py = pybind11;
using namespace graupel::runtime;
using namespace graupel::python;

namespace {

/// Makes a device the calling thread's own while it lives. Where there is no driver it does
/// nothing, and the library reports that.
class DeviceScope {
public:
  DeviceScope(int32_t vendor, int device, const char *argument)
      : driver(graupel_open_driver(vendor)) {
    if (hasDriver() && !graupel_visit_device(driver, device, &previous))
      throw py::value_error(concat("argument '", argument, "' lies on device ", device, ", which ",
                                   driver->name, " cannot use"));
  }
  DeviceScope(const DeviceScope &) = delete;
  DeviceScope &operator=(const DeviceScope &) = delete;
  ~DeviceScope() {
    if (hasDriver())
      graupel_leave_place(driver, previous);
  }

private:
  bool hasDriver() const { return driver->problem[0] == '\0'; }

  const graupel_driver *driver;
  int previous = 0;
};

class Kernel {
public:
  explicit Kernel(const std::string &path) : library(path), manifest(Manifest::of(library)) {
    for (const graupel_parameter &parameter : library.parameters())
      names.emplace_back(parameter.name);
  }

  /// Uses the calling thread's default context, so threads may share a kernel.
  void call(const py::tuple &positional, const py::dict &named, py::handle exporter,
            py::handle streamOf) const {
    std::vector<py::object> objects = match(positional, named);
    // Before the export, in which the arrays' package orders streams on the current device.
    std::optional<DeviceScope> scope;
    if (auto home = findHome(objects))
      scope.emplace(library.gpu()->vendor, home->second, nameOf(home->first));
    std::vector<Argument> arguments(names.size());
    std::vector<graupel_value> values(names.size());
    for (size_t i = 0; i < names.size(); ++i)
      arguments[i].bind(library->parameters[i], objects[i], exporter, values[i]);

    const graupel_gpu *gpu = library.gpu();
    bool isResident = checkDevices(arguments);
    void *stream = gpu ? PyLong_AsVoidPtr(streamOf().ptr()) : nullptr;
    if (PyErr_Occurred())
      throw py::error_already_set();
    int32_t status = GRAUPEL_OK;
    {
      py::gil_scoped_release unlocked;
      if (gpu)
        status = gpu->set_stream(nullptr, stream);
      if (status == GRAUPEL_OK)
        status = (gpu && !isResident ? gpu->call_host : library->call)(nullptr, values.data(),
                                                                       library->parameter_count);
    }
    check(status);
  }

  Library library;
  std::shared_ptr<const Manifest> manifest;

private:
  std::vector<py::object> match(const py::tuple &positional, const py::dict &named) const {
    if (positional.size() > names.size())
      throw py::type_error(concat(library->entry, " takes ", names.size(),
                                  " arguments, but was given ", positional.size()));
    std::vector<py::object> objects(names.size());
    size_t found = 0;
    for (size_t i = 0; i < names.size(); ++i) {
      PyObject *keyword = named.empty() ? nullptr : PyDict_GetItem(named.ptr(), names[i].ptr());
      if (keyword && i < positional.size())
        throw py::type_error(concat("argument '", nameOf(i), "' is given twice"));
      found += keyword != nullptr;
      objects[i] = i < positional.size() ? py::object(positional[i])
                                         : py::reinterpret_borrow<py::object>(keyword);
    }
    if (found != named.size())
      for (auto item : named)
        if (std::ranges::none_of(names, [&](const py::str &own) { return own.equal(item.first); }))
          throw py::type_error(
              concat(library->entry, " has no argument ", std::string(py::repr(item.first))));
    for (size_t i = 0; i < names.size(); ++i)
      if (!objects[i])
        throw py::type_error(concat("argument '", nameOf(i), "' is missing"));
    return objects;
  }

  /// The type of DLPack device whose memory belongs to one of the library's cards.
  int cardType() const { return library.gpu()->vendor == GRAUPEL_CUDA ? kDLCUDA : kDLROCM; }

  /// The argument that chooses the card, and that card's number. Any card can use managed memory,
  /// and DLPack lets it claim card 0 wherever it was allocated.
  std::optional<std::pair<size_t, int>> findHome(const std::vector<py::object> &objects) const {
    std::optional<std::pair<size_t, int>> managed;
    for (size_t i = 0; library.gpu() && i < objects.size(); ++i) {
      if (!py::hasattr(objects[i], "__dlpack_device__"))
        continue;
      try {
        py::tuple device = objects[i].attr("__dlpack_device__")();
        int type = py::int_(device[0]);
        int number = py::int_(device[1]);
        if (type == cardType())
          return std::pair(i, number);
        if (!managed && type == kDLCUDAManaged && cardType() == kDLCUDA && number != 0)
          managed = {i, number};
      } catch (py::error_already_set &error) {
        // The export meets the same error, and names the argument.
        if (!error.matches(PyExc_Exception))
          throw;
      }
    }
    return managed;
  }

  /// Whether the arrays lie on the library's GPU. Otherwise they all lie in the host's memory.
  bool checkDevices(const std::vector<Argument> &arguments) const {
    const graupel_gpu *gpu = library.gpu();
    std::optional<size_t> onHost, onDevice, onCard;
    for (size_t i = 0; i < arguments.size(); ++i) {
      int type = arguments[i].deviceType();
      bool isCuda = type == kDLCUDA || type == kDLCUDAManaged;
      if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost)
        onHost = i;
      else if (gpu && (gpu->vendor == GRAUPEL_CUDA ? isCuda : type == kDLROCM))
        onDevice = i;
      else if (type != 0)
        throw py::value_error(concat("argument '", nameOf(i), "' lies on a device (DLPack type ",
                                     type, ") that a library for ", library->target,
                                     " cannot use"));
      if (!gpu || type != cardType())
        continue;
      if (onCard && arguments[*onCard].deviceNumber() != arguments[i].deviceNumber())
        throw py::value_error(concat("argument '", nameOf(*onCard), "' lies on device ",
                                     arguments[*onCard].deviceNumber(), ", but '", nameOf(i),
                                     "' on device ", arguments[i].deviceNumber(),
                                     "; move one of them"));
      onCard = i;
    }
    if (onHost && onDevice)
      throw py::value_error(concat("argument '", nameOf(*onHost), "' lies on the host, but '",
                                   nameOf(*onDevice), "' on the device; move one of them"));
    return onDevice.has_value();
  }

  void check(int32_t status) const {
    if (status == GRAUPEL_BAD_ARGUMENT)
      throw py::value_error(library->error(nullptr));
    if (status == GRAUPEL_OUT_OF_MEMORY)
      throw std::bad_alloc();
    if (status != GRAUPEL_OK)
      throw Error(library->entry,
                  status == GRAUPEL_WRONG_MACHINE ? " cannot run here: " : " failed: ",
                  library->error(nullptr));
  }

  const char *nameOf(size_t index) const { return library->parameters[index].name; }

  std::vector<py::str> names;
};

py::dict describe(const Kernel &kernel) {
  const Library &library = kernel.library;
  py::list parameters;
  for (const graupel_parameter &each : library.parameters())
    parameters.append(py::make_tuple(each.name, each.type, each.intent, each.rank,
                                     kernel.manifest->defaultOf(each)));
  py::dict all;
  all["parameters"] = parameters;
  all["entry"] = library->entry;
  all["target"] = library->target;
  all["math"] = library->math;
  all["schedule"] = library->schedule;
  all["dropped_guards"] = library->dropped_guards;
  return all;
}

} // namespace

PYBIND11_MODULE(_runtime, python) {
  py::register_exception<Error>(python, "Error");
  py::class_<Kernel>(python, "Kernel")
      .def(py::init<const std::string &>())
      .def("call", &Kernel::call)
      .def("describe", describe)
      .def("bind",
           [](const Kernel &kernel, const py::object &dataset, const Names &names,
              const Given &given) { return bindDataset(kernel.library, dataset, names, given); });
  defineDatasets(python);
}
