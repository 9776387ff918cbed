#include "transforms/schedules/HideFallbacks.h"

#include "ir/dialect/Fallback.h"
#include "ir/dialect/SetUp.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

using namespace mlir;
namespace graupel::sdf {

namespace {
class Hider : public PassInstrumentation {
  void runBeforePass(Pass *pass, Operation *op) override {
    auto module = dyn_cast<ModuleOp>(op);
    if (!module || pass->getArgument() == "sdf-precision")
      return;
    if (pass->getArgument() != "sdf-set-up")
      setUp.emplace(module);
    for (func::FuncOp function : module.getOps<func::FuncOp>())
      if (isFallback(function))
        hidden.emplace_back(function, std::make_unique<Region>())
            .second->takeBody(function.getBody());
  }

  void runAfterPass(Pass *, Operation *op) override {
    if (!isa<ModuleOp>(op))
      return;
    for (auto &[function, body] : hidden)
      function.getBody().takeBody(*body);
    for (auto &[function, body] : llvm::reverse(hidden))
      if (SymbolTable::symbolKnownUseEmpty(function, op))
        function.erase();
    hidden.clear();
    setUp.reset();
  }

  void runAfterPassFailed(Pass *pass, Operation *op) override { runAfterPass(pass, op); }

  SmallVector<std::pair<func::FuncOp, std::unique_ptr<Region>>> hidden;
  std::optional<HiddenSetUp> setUp;
};
} // namespace

void hideFallbacks(PassManager &passes) { passes.addInstrumentation(std::make_unique<Hider>()); }

} // namespace graupel::sdf
