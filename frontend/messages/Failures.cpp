#include "frontend/messages/Failures.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

void Failures::fail(const std::string &message) {
  Values indices;
  SmallVector<StringRef> names;
  for (const auto &[name, value] : ArrayRef(doVariables).take_back(sdf::kMostReported)) {
    indices.push_back(memory.readScalar(value, emit.getIndexType()));
    names.push_back(name);
  }
  std::string whole = std::exchange(printed, "") + " " + message;
  auto op = sdf::FailOp::create(emit, emit.loc, StringRef(whole).trim(), indices);
  if (auto line = dyn_cast<FileLineColLoc>(emit.loc))
    op.setPlace((line.getFilename().strref() + ":" + Twine(line.getLine())).str());
  if (!names.empty())
    op.setIndicesAttr(emit.getStrArrayAttr(names));
  path.kill();
}

void Failures::failWithReply(const std::string &message, const Values &reply) {
  sdf::FailOp::create(emit, emit.loc, message, reply);
  path.kill();
}
