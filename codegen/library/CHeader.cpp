// NAME.h: the ABI, the library's exports, and a typed call.
#include "codegen/library/Bindings.h"
#include "codegen/library/Embedded.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace graupel;

// {0} the mark, {1} NAME, {2} the entry, {3} the ABI, {4} the signature, {5} the count,
// {6} kGpuExports, {7} kTypedCall.
static constexpr const char *kHeader = R"(/* {0} for lib{1}.so. Do not edit. */
#ifndef {1}_GRAUPEL_H
#define {1}_GRAUPEL_H

{3}
#define {1}_GRAUPEL_SIGNATURE UINT64_C({4})
#define {1}_GRAUPEL_ARGUMENTS {5}

#ifdef __cplusplus
extern "C" {{
#endif

/* The description of {2}, and its entry points by name. */
const graupel_library *{1}_graupel_library(void);
graupel_context *{1}_graupel_create(void);
void {1}_graupel_destroy(graupel_context *context);
int32_t {1}_graupel_call(graupel_context *context, const graupel_value *arguments, int32_t count);
int32_t {1}_graupel_reserve(graupel_context *context, const graupel_value *arguments, int32_t count);
void {1}_graupel_release(graupel_context *context);
int64_t {1}_graupel_scratch_bytes(const graupel_context *context);
const char *{1}_graupel_error(const graupel_context *context);
{6}
/* Says that arguments with GRAUPEL_FROM_INIT or GRAUPEL_STEADY have changed, and promises to say so
 * again whenever such an array changes in place. Calls then no longer compare their contents. */
void {1}_graupel_refresh(void);

/* Returns GRAUPEL_MISMATCH unless the library has this signature. */
int32_t {1}_graupel_match(graupel_context *context, uint64_t signature);

/* Describes a contiguous array, or with rank 0 a scalar. As in Fortran, a negative extent counts
 * as 0. */
static inline void {1}_graupel_describe(graupel_value *value, const void *data, int rank,
    const int64_t *extents) {{
  int64_t stride = 1;
  int d;
  value->data = (void *)(uintptr_t)data;
  for (d = 0; d < rank; ++d) {{
    value->extent[d] = extents[d] > 0 ? extents[d] : 0;
    value->stride[d] = stride;
    stride *= value->extent[d];
  }
}
{7}
#ifdef __cplusplus
}
#endif

#endif
)";

// {0} NAME.
static constexpr const char *kGpuExports = R"(
/* Those of graupel_gpu. */
int32_t {0}_graupel_set_stream(graupel_context *context, void *stream);
int32_t {0}_graupel_launch(graupel_context *context, const graupel_value *arguments, int32_t count);
int32_t {0}_graupel_wait(graupel_context *context);
int32_t {0}_graupel_call_host(graupel_context *context, const graupel_value *arguments, int32_t count);
int32_t {0}_graupel_limit_memory(graupel_context *context, int64_t bytes);
int32_t {0}_graupel_occupancy(graupel_context *context, int32_t kernel, double *share);
)";

// {0} NAME, {1} this function, {2} the export that it calls, {3} typed parameters, {4} the
// statements that fill in the values.
static constexpr const char *kTypedCall = R"(
/* {0}_graupel_{2} on contiguous arrays, whose first dimension is the fastest. */
static inline int32_t {0}_graupel_{1}(graupel_context *context{3}) {{
  graupel_value values[{0}_GRAUPEL_ARGUMENTS + 1];
  const int32_t status = {0}_graupel_match(context, {0}_GRAUPEL_SIGNATURE);
  if (status != GRAUPEL_OK)
    return status;
{4}  return {0}_graupel_{2}(context, values, {0}_GRAUPEL_ARGUMENTS);
}
)";

std::string graupel::writeCHeader(const Signature &signature) {
  static constexpr std::array kTypes = {"double", "float", "int32_t", "int64_t", "int32_t"};
  std::string parameters;
  std::string statements;
  // The prefixes keep the user's names clear of C's keywords and macros, and of each other.
  for (auto [index, dummy] : enumerate(signature.dummies)) {
    bool isInput = dummy.intent == GRAUPEL_IN;
    bool byValue = isInput && dummy.rank == 0 && !dummy.onDevice;
    parameters += formatv(",\n    {0}{1} {2}arg_{3}", isInput && !byValue ? "const " : "",
                          kTypes[dummy.type], byValue ? "" : "*", dummy.name);
    if (dummy.rank > 0)
      parameters += formatv(", const int64_t extents_{0}[{1}]", dummy.name, dummy.rank);
    statements += formatv("  {0}_graupel_describe(&values[{1}], {2}arg_{3}, {4}, {5});\n",
                          signature.library, index, byValue ? "&" : "", dummy.name, dummy.rank,
                          dummy.rank > 0 ? "extents_" + dummy.name : "NULL");
  }
  auto typed = [&](StringRef name, StringRef exported) {
    return formatv(kTypedCall, signature.library, name, exported, parameters, statements).str();
  };
  std::string calls = typed("run", "call");
  if (signature.gpu)
    calls += typed("run_async", "launch") + typed("run_host", "call_host");
  return formatv(kHeader, kGeneratedMark, signature.library, signature.entry,
                 "#include <stddef.h>\n\n" + embeddedAbiHeader().str(), signature.hash(),
                 signature.dummies.size(),
                 signature.gpu ? formatv(kGpuExports, signature.library).str() : "", calls);
}
