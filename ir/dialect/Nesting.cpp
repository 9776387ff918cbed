#include "ir/dialect/Nesting.h"

#include "mlir/IR/Diagnostics.h"

using namespace mlir;

/// The usual stack of 8 MiB holds somewhat more than this many nested regions.
static constexpr unsigned kDeepest = 2000;

/// The length of the string literal that `text` starts with, or of what there is of it.
static size_t measureString(StringRef text) {
  size_t at = 1;
  while (at < text.size() && text[at] != '"')
    at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

LogicalResult graupel::sdf::checkNesting(StringRef text, StringRef path, MLIRContext &context) {
  for (unsigned depth = 0; !text.empty();) {
    size_t length = 1;
    if (text.starts_with("//"))
      length = text.find_first_of("\r\n");
    else if (text.starts_with("\""))
      length = measureString(text);
    else if (text.starts_with("->"))
      length = 2;
    else if (StringRef("{[(<").contains(text.front()))
      ++depth;
    else if (StringRef("}])>").contains(text.front()) && depth > 0)
      --depth;
    if (depth > kDeepest)
      return emitError(UnknownLoc::get(&context))
             << path << " nests more than " << kDeepest << " levels deep";
    text = text.substr(length);
  }
  return success();
}
