// What a library records of each sdf.fail, for both back ends.
#ifndef GRAUPEL_CODEGEN_FAILURESITE_H
#define GRAUPEL_CODEGEN_FAILURESITE_H

#include "ir/dialect/Ops.h"
#include "runtime/guest/kernel.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace graupel {

static_assert(sdf::kMostReported == GRAUPEL_FAILURE_VALUES);

/// On an `sdf.fail`: which of its indices is the column, where a call can be cut into chunks.
inline constexpr llvm::StringLiteral kColumnAttr = "sdf.column";

struct FailureSite {
  explicit FailureSite(std::string message) : message(std::move(message)) {}
  explicit FailureSite(sdf::FailOp op)
      : message(op.getMessage()), place(op.getPlace().value_or("")), replies(op.getReply().size()) {
    if (mlir::ArrayAttr names = op.getIndicesAttr())
      for (llvm::StringRef name : names.getAsValueRange<mlir::StringAttr>())
        indices.push_back(name.str());
    if (auto marked = op->getAttrOfType<mlir::IntegerAttr>(kColumnAttr))
      column = marked.getInt();
  }

  bool operator==(const FailureSite &) const = default;

  /// Returns the address of a graupel_failure_site.
  llvm::Constant *define(llvm::Module &module) const {
    llvm::IRBuilder<> b(module.getContext());
    auto text = [&](llvm::StringRef value) { return b.CreateGlobalString(value, "", 0, &module); };
    auto record = [&](llvm::ArrayRef<llvm::Constant *> fields) {
      llvm::Constant *value = llvm::ConstantStruct::getAnon(module.getContext(), fields);
      return new llvm::GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                      llvm::GlobalValue::PrivateLinkage, value, "failure");
    };
    llvm::SmallVector<llvm::Constant *> names;
    for (const std::string &name : indices)
      names.push_back(text(name));
    return record({text(message), text(place), record(names), b.getInt32(replies),
                   b.getInt32(indices.size()), b.getInt32(static_cast<uint32_t>(column))});
  }

  std::string message;
  std::string place;
  std::vector<std::string> indices;
  unsigned replies = 0;
  int32_t column = -1;
};

} // namespace graupel

#endif
