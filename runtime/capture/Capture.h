// A capture as NetCDF, and its replay. docs/capture.md describes the variables.
#ifndef GRAUPEL_RUNTIME_CAPTURE_CAPTURE_H
#define GRAUPEL_RUNTIME_CAPTURE_CAPTURE_H

#include "runtime/loading/Binding.h"

namespace graupel::runtime {

constexpr const char *captureVersionAttribute = "graupel_capture_version";
constexpr const char *captureColumnDimension = "column";
/// Marks the scalars that count the columns.
constexpr const char *captureCountAttribute = "counts_columns";
/// Marks a file whose call stands alone, though a trial might show that it can be joined.
constexpr const char *captureTrialAttribute = "columns_may_be_independent";
/// Follows an argument's name in the variable that holds its value after the call.
constexpr const char *captureResultSuffix = ".after";

/// Writes one group of the captured calls as a single call on all their columns.
void writeCapture(const InputOptions &options, NetcdfFile &file);

/// Opens any input. A capture's calls are also joined where the compiler could not prove their
/// columns independent, if the library gives the same results on all of them as on parts.
Input openInput(const InputOptions &options, const BindingOptions &binding, const Library &library);

/// For an input that `isCapture`.
Binding bindCapture(const Library &library, const Input &input, const BindingOptions &options);
/// Whether --set has replaced a scalar that counts the columns of a capture.
bool setsColumnCount(const Binding &binding, const Input &input);

} // namespace graupel::runtime

#endif
