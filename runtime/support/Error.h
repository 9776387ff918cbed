// How the runtime refuses: one exception, with one message for the user.
#ifndef GRAUPEL_RUNTIME_SUPPORT_ERROR_H
#define GRAUPEL_RUNTIME_SUPPORT_ERROR_H

#include "runtime/support/Text.h"

#include <iostream>
#include <stdexcept>

namespace graupel::runtime {

/// A refusal. The message is made of the parts, and names the cause and a remedy.
class Error : public std::runtime_error {
public:
  template <typename... Parts>
  explicit Error(const Parts &...parts) : std::runtime_error(runtime::concat(parts...)) {}
};

/// A mistake on the command line.
class UsageError : public Error {
public:
  using Error::Error;
};

template <typename... Parts>
void warn(const Parts &...parts) {
  std::cerr << runtime::concat("graupel-run: warning: ", parts..., "\n");
}

} // namespace graupel::runtime

#endif
