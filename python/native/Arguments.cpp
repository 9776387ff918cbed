#include "python/native/Arguments.h"

#include "runtime/support/Text.h"

#include <algorithm>
#include <cmath>
#include <dlpack/dlpack.h>

namespace py = pybind11;
using graupel::runtime::concat;

namespace graupel::python {
namespace {

/// DLPack 1's DLManagedTensorVersioned, which older headers lack.
struct VersionedTensor {
  static constexpr uint64_t readOnly = 1, copied = 2;
  uint32_t major, minor;
  void *manager, *deleter;
  uint64_t flags;
  DLTensor tensor;
};

} // namespace

static bool isReal(int32_t type) { return type == GRAUPEL_F64 || type == GRAUPEL_F32; }

static int64_t bytesOf(int32_t type) { return type == GRAUPEL_F64 || type == GRAUPEL_I64 ? 8 : 4; }

/// `kind` is as in NumPy, with '?' for what has no name here.
static std::string dtypeName(char kind, int64_t bytes) {
  if (kind == '?')
    return "another dtype or byte order";
  if (kind == 'b')
    return "bool";
  if (kind == 'u')
    return concat("uint", 8 * bytes);
  return concat(kind == 'f' ? "float" : "int", 8 * bytes);
}

static char kindOf(std::string_view format) {
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with('<'))
    format.remove_prefix(1);
  for (auto [codes, kind] : {std::pair<std::string_view, char>{"dfeg", 'f'},
                             {"ilqnhb", 'i'},
                             {"ILQNHB", 'u'},
                             {"?", 'b'}})
    if (format.size() == 1 && codes.find(format) != std::string_view::npos)
      return kind;
  return '?';
}

template <typename... Parts>
void Argument::refuse(PyObject *kind, const Parts &...parts) const {
  PyErr_Clear();
  PyErr_SetString(kind, concat("argument '", parameter->name, "' ", parts...).c_str());
  throw py::error_already_set();
}

void Argument::bind(const graupel_parameter &dummy, py::handle object, py::handle exporter,
                    graupel_value &value) {
  parameter = &dummy;
  if (dummy.rank == 0 && dummy.intent == GRAUPEL_IN) {
    bindNumber(object);
    value.data = &number;
    return;
  }
  if (PyObject_CheckBuffer(object.ptr()) &&
      PyObject_GetBuffer(object.ptr(), &view, PyBUF_RECORDS_RO) == 0) {
    bindBuffer(value);
  } else {
    PyErr_Clear();
    capsule = exporter(object, dummy.name);
    bindTensor(value);
  }
  checkOrder(value);
}

void Argument::bindNumber(py::handle object) {
  int32_t type = parameter->type;
  const char *given = Py_TYPE(object.ptr())->tp_name;
  if (isReal(type)) {
    double real = PyFloat_AsDouble(object.ptr());
    if (real == -1 && PyErr_Occurred())
      refuse(PyExc_TypeError, "must be a real number, and this ", given, " is none");
    if (std::isfinite(real) && std::abs(real) > runtime::largestValue(type))
      refuse(PyExc_ValueError, "does not fit in float32");
    if (type == GRAUPEL_F64)
      number.f64 = real;
    else
      number.f32 = static_cast<float>(real);
    return;
  }
  if (type == GRAUPEL_LOGICAL) {
    if (!PyBool_Check(object.ptr()) && !std::string_view(given).starts_with("numpy.bool"))
      refuse(PyExc_TypeError, "must be True or False, not ", given);
    number.i32 = PyObject_IsTrue(object.ptr());
    return;
  }
  auto index = py::reinterpret_steal<py::object>(PyNumber_Index(object.ptr()));
  if (!index)
    refuse(PyExc_TypeError, "must be an integer, not ", given);
  int overflow = 0;
  int64_t integer = PyLong_AsLongLongAndOverflow(index.ptr(), &overflow);
  if (overflow != 0 || (type == GRAUPEL_I32 && integer != static_cast<int32_t>(integer)))
    refuse(PyExc_ValueError, "does not fit in ", dtypeName('i', bytesOf(type)));
  if (type == GRAUPEL_I64)
    number.i64 = integer;
  else
    number.i32 = static_cast<int32_t>(integer);
}

void Argument::checkArray(char kind, int64_t bytes, int rank, bool readOnly) const {
  char wanted = isReal(parameter->type) ? 'f' : 'i';
  if (kind != wanted || bytes != bytesOf(parameter->type))
    refuse(PyExc_TypeError, "must hold ", dtypeName(wanted, bytesOf(parameter->type)),
           ", but holds ", dtypeName(kind, bytes), "; convert it first");
  if (rank != parameter->rank)
    refuse(PyExc_ValueError, "must have ", parameter->rank, " dimensions, but has ", rank);
  if (readOnly && parameter->intent != GRAUPEL_IN)
    refuse(PyExc_ValueError, "is written, but is read-only");
}

void Argument::bindBuffer(graupel_value &value) {
  checkArray(kindOf(view.format ? view.format : "B"), view.itemsize, view.ndim, view.readonly);
  device = kDLCPU;
  value.data = view.buf;
  int64_t dense = view.itemsize; // ctypes gives no strides.
  for (int axis = view.ndim - 1; axis >= 0; --axis) {
    int64_t bytes = view.strides ? view.strides[axis] : dense;
    if (view.shape[axis] > 1 && bytes % view.itemsize != 0)
      refuse(PyExc_ValueError, "has a stride of ", bytes, " bytes along axis ", axis,
             ", which is no whole number of elements");
    value.extent[axis] = view.shape[axis];
    value.stride[axis] = bytes / view.itemsize;
    dense *= view.shape[axis];
  }
}

// The capsule is borrowed and not consumed, so its own destructor releases the tensor.
void Argument::bindTensor(graupel_value &value) {
  const DLTensor *tensor = nullptr;
  uint64_t flags = 0;
  if (PyCapsule_IsValid(capsule.ptr(), "dltensor")) {
    tensor = static_cast<DLTensor *>(PyCapsule_GetPointer(capsule.ptr(), "dltensor"));
  } else if (PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned")) {
    const auto *versioned =
        static_cast<VersionedTensor *>(PyCapsule_GetPointer(capsule.ptr(), "dltensor_versioned"));
    if (versioned->major != 1)
      refuse(PyExc_TypeError, "has DLPack version ", versioned->major, ", and only 1 is known");
    tensor = &versioned->tensor;
    flags = versioned->flags;
  } else {
    refuse(PyExc_TypeError, "gave no DLPack capsule");
  }
  if ((flags & VersionedTensor::copied) && parameter->intent != GRAUPEL_IN)
    refuse(PyExc_ValueError, "is written, but exported a copy of itself");

  DLDataType type = tensor->dtype;
  bool isKnown = type.lanes == 1 && type.code <= kDLFloat && type.bits % 8 == 0;
  checkArray(isKnown ? "iuf"[type.code] : '?', type.bits / 8, tensor->ndim,
             flags & VersionedTensor::readOnly);
  device = tensor->device.device_type;
  ordinal = tensor->device.device_id;
  value.data = static_cast<char *>(tensor->data) + tensor->byte_offset;
  int64_t dense = 1;
  for (int axis = tensor->ndim - 1; axis >= 0; --axis) {
    value.extent[axis] = tensor->shape[axis];
    value.stride[axis] = tensor->strides ? tensor->strides[axis] : dense;
    dense *= tensor->shape[axis];
  }
}

// A library would take such an array through a copy. Here it is nearly always a missing transpose.
void Argument::checkOrder(const graupel_value &value) const {
  bool isEmpty = std::count(value.extent, value.extent + parameter->rank, 0) > 0;
  if (parameter->rank > 0 && !isEmpty && value.extent[0] > 1 && value.stride[0] != 1)
    refuse(PyExc_ValueError, "has stride ", value.stride[0],
           " along its first axis, which must be contiguous as in Fortran; pass the transpose of "
           "a C-ordered array, or make it with order='F'");
}

} // namespace graupel::python
