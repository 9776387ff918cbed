#include "frontend/values/Refusals.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Opaque Refusals::add(const Twine &message) {
  list.push_back({emit.getPlace(), message.str()});
  return {};
}

void Refusals::addUse(const Symbol &symbol) {
  if (const auto *opaque = std::get_if<Opaque>(&symbol)) {
    if (!opaque->objection.empty())
      add(opaque->objection);
  } else if (std::holds_alternative<Null>(symbol)) {
    add("this uses an argument that is absent, or an array without storage; test it with "
        "PRESENT, ALLOCATED or ASSOCIATED first");
  } else {
    add("this form of expression is not supported; assign its parts to numeric variables first");
  }
}
