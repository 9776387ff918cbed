// Lets the runner's binder work on an xarray Dataset.
#ifndef GRAUPEL_PYTHON_NATIVE_DATASETS_H
#define GRAUPEL_PYTHON_NATIVE_DATASETS_H

#include "runtime/loading/Library.h"

#include <map>
#include <pybind11/stl.h>

namespace graupel::python {

using Names = std::map<std::string, std::string>;
using Given = std::map<std::string, std::optional<double>>;

/// `dataset` is a graupel.datasets.Source. Returns a dictionary for each argument; see
/// _runtime.pyi.
pybind11::list bindDataset(const runtime::Library &library, const pybind11::object &dataset,
                           const Names &names, const Given &given);

/// Adds the classes that describe missing data.
void defineDatasets(pybind11::module_ &python);

} // namespace graupel::python

#endif
