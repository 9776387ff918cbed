// From Python objects to a library's arguments, without copies.
#ifndef GRAUPEL_PYTHON_NATIVE_ARGUMENTS_H
#define GRAUPEL_PYTHON_NATIVE_ARGUMENTS_H

#include "runtime/loading/Library.h"

#include <pybind11/pybind11.h>

namespace graupel::python {

/// One argument of one call. It keeps the memory that it describes in place while it lives.
class Argument {
public:
  Argument() = default;
  Argument(const Argument &) = delete;
  Argument &operator=(const Argument &) = delete;
  ~Argument() { PyBuffer_Release(&view); }

  /// Fills `value`, or raises an error that names the parameter. `exporter(object, parameter's
  /// name)` gives the DLPack capsule of an array that has no buffer.
  void bind(const graupel_parameter &dummy, pybind11::handle object, pybind11::handle exporter,
            graupel_value &value);

  /// DLPack's type of the device that holds it, or 0 for a scalar that was passed by value.
  int deviceType() const { return device; }
  int deviceNumber() const { return ordinal; }

private:
  template <typename... Parts>
  [[noreturn]] void refuse(PyObject *kind, const Parts &...parts) const;

  void bindNumber(pybind11::handle object);
  void bindBuffer(graupel_value &value);
  void bindTensor(graupel_value &value);
  void checkArray(char kind, int64_t bytes, int rank, bool readOnly) const;
  void checkOrder(const graupel_value &value) const;

  const graupel_parameter *parameter = nullptr;
  Py_buffer view{};
  pybind11::object capsule;
  int device = 0, ordinal = 0;
  union {
    double f64;
    float f32;
    int64_t i64;
    int32_t i32;
  } number{};
};

} // namespace graupel::python

#endif
