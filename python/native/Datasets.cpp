#include "python/native/Datasets.h"

#include "runtime/loading/Binding.h"
#include "runtime/support/Error.h"

#include <algorithm>

namespace py = pybind11;
using namespace graupel::runtime;

namespace {

/// A NumPy dtype's `kind` and `itemsize`.
using Dtype = std::pair<char, int>;

NumberType numberType(Dtype dtype) {
  return {static_cast<NumberType::Kind>(dtype.first), dtype.second};
}

Attribute asAttribute(const py::object &found) {
  auto [type, numbers, text] = found.cast<std::tuple<Dtype, std::vector<double>, std::string>>();
  return {numberType(type), numbers, text};
}

Encoding makeEncoding(Dtype dtype, const py::function &attributes, const std::string &label) {
  return {numberType(dtype), [&](const char *name) { return asAttribute(attributes(name)); },
          label};
}

class PythonDataset : public Dataset {
public:
  explicit PythonDataset(const py::object &source) : Dataset("the dataset"), source(source) {
    using Listed = std::vector<std::pair<std::string, std::vector<std::string>>>;
    for (auto &[name, dimensions] : source.attr("variables")().cast<Listed>()) {
      Variable &variable = known.emplace_back(Variable{this, 0, 0, name, {}, NumberType{}});
      for (const std::string &dimension : dimensions)
        variable.dimensions.push_back({dimension, lengths.at(dimension)});
    }
  }

  std::optional<int64_t> dimensionLength(const std::string &dimension) const override {
    auto found = lengths.find(dimension);
    return found == lengths.end() ? std::nullopt : std::optional(found->second);
  }

private:
  Attribute attribute(const Variable &variable, const char *name) const override {
    return asAttribute(source.attr("attribute")(variable.name, name));
  }

  void read(const Variable &variable, const Box &box, double *values) const override {
    py::buffer_info read =
        py::buffer(source.attr("read")(variable.name, box.start, box.count)).request();
    std::copy_n(static_cast<const double *>(read.ptr), read.size, values);
  }

  py::object source;
  std::map<std::string, int64_t> lengths =
      source.attr("sizes")().cast<std::map<std::string, int64_t>>();
};

/// Returns a function that reads the field, so that the caller can check the variable first.
py::cpp_function makeReader(const std::shared_ptr<Input> &input, const Field &field,
                            int64_t columns) {
  return [input, field, columns] {
    std::vector<double> values(field.levels() * columns);
    field.read({0, columns}, values.data());
    return py::bytearray(reinterpret_cast<const char *>(values.data()),
                         values.size() * sizeof(double));
  };
}

py::dict describe(const Argument &argument, const Binding &binding,
                  const std::shared_ptr<Input> &input) {
  const std::optional<Field> &field = argument.field;
  const Layout &layout = field ? field->layout : argument.resultLayout;
  py::dict found, attributes;
  py::list dimensions;
  for (const Dimension &dimension : layout.dimensions)
    dimensions.append(dimension.name);
  if (const Quantity *quantity = argument.quantity) {
    attributes["units"] = quantity->units;
    attributes["long_name"] = quantity->longName;
  }
  found["variable"] = field ? field->variable.name : "";
  found["result"] = argument.result;
  found["attributes"] = attributes;
  found["dimensions"] = dimensions;
  found["reversed"] = layout.bottomUp ? layout.levelAxis : -1;
  found["shape"] = argument.shape;
  found["value"] =
      argument.isColumnCount ? static_cast<double>(binding.columns) : argument.constant;
  found["thickness"] = py::none();
  if (field && field->kind != Field::Kind::Values && field->kind != Field::Kind::Captured)
    found["thickness"] = makeReader(input, *field, binding.columns);
  return found;
}

} // namespace

py::list graupel::python::bindDataset(const Library &library, const py::object &dataset,
                                      const Names &names, const Given &given) {
  InputOptions source;
  source.names = names;
  source.inPlace = true;
  BindingOptions options;
  options.given = given;
  auto input = std::make_shared<Input>(source, std::make_unique<PythonDataset>(dataset));
  Binding binding = bind(library, *input, options);
  py::list arguments;
  for (const runtime::Argument &argument : binding.arguments)
    arguments.append(describe(argument, binding, input));
  return arguments;
}

void graupel::python::defineDatasets(py::module_ &python) {
  py::class_<Interval>(python, "Interval")
      .def_readonly("low", &Interval::low)
      .def_readonly("high", &Interval::high);
  py::class_<Encoding>(python, "Encoding")
      .def(py::init(&makeEncoding))
      .def_readonly("scale", &Encoding::scale)
      .def_readonly("offset", &Encoding::offset)
      .def_readonly("fills", &Encoding::fills)
      .def_readonly("valid", &Encoding::valid)
      .def("why_missing", &Encoding::whyMissing);
}
