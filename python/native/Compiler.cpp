// graupel._compiler: IR in memory, with the driver's transformations and views.
#include "driver/Transform.h"
#include "driver/Views.h"
#include "ir/dialect/Loop.h"
#include "transforms/Passes.h"
#include "transforms/schedules/Alternatives.h"
#include "transforms/schedules/Schedules.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/CrashRecoveryContext.h"

#include <pybind11/pybind11.h>

using namespace mlir;
using namespace graupel;
namespace py = pybind11;

namespace {

struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string describe(const Diagnostic &diagnostic) {
  std::string text;
  llvm::raw_string_ostream out(text);
  if (auto line = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>())
    out << line.getFilename().getValue() << ':' << line.getLine() << ": ";
  out << diagnostic << '\n';
  return text;
}

/// Returns the remarks, or throws the errors. A fault in a pass must not end the interpreter.
std::string attempt(MLIRContext &context, function_ref<LogicalResult()> work) {
  std::string errors, remarks;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    (diagnostic.getSeverity() == DiagnosticSeverity::Error ? errors : remarks) +=
        describe(diagnostic);
  });
  bool done = false;
  llvm::CrashRecoveryContext::Enable();
  bool survived = llvm::CrashRecoveryContext().RunSafely([&] { done = succeeded(work()); });
  llvm::CrashRecoveryContext::Disable();
  if (!survived)
    throw Refusal("the compiler crashed, which is a fault in graupel");
  if (!done)
    throw Refusal(StringRef(errors).rtrim().str());
  return remarks;
}

/// Source names need not be UTF-8.
py::str toText(StringRef text) {
  return py::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

py::str print(function_ref<void(raw_ostream &)> write) {
  std::string text;
  llvm::raw_string_ostream out(text);
  write(out);
  return toText(text);
}

/// Never changes. Modules that derive from one another share a context, which the GIL guards.
class Module {
public:
  explicit Module(const std::string &text) {
    DialectRegistry registry;
    sdf::registerDialects(registry);
    context = std::make_shared<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
    context->printOpOnDiagnostic(false);
    context->loadDialect<sdf::SdfDialect>();
    attempt(*context, [&] {
      module = parseSourceString<ModuleOp>(text, context.get());
      return success(module && succeeded(sdf::getProgram(*module)));
    });
  }

  Module apply(const Request &request) const {
    llvm::Expected<std::vector<Target>> targets = Target::parseAll(request.target);
    if (!targets)
      throw Refusal(llvm::toString(targets.takeError()));
    // After a crash, the copy may be in no state to be destroyed.
    OwningOpRef<ModuleOp> copy;
    std::string said = attempt(*context, [&] {
      OwningOpRef<ModuleOp> draft = module.get().clone();
      LogicalResult result = transform(*draft, request, targets->back());
      copy = std::move(draft);
      return result;
    });
    return {context, std::move(copy), std::move(said)};
  }

  sdf::ProgramOp program() const { return *module.get().getOps<sdf::ProgramOp>().begin(); }

  std::shared_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> module;
  std::string remarks;

private:
  Module(std::shared_ptr<MLIRContext> context, OwningOpRef<ModuleOp> module, std::string remarks)
      : context(std::move(context)), module(std::move(module)), remarks(std::move(remarks)) {}
};

} // namespace

PYBIND11_MODULE(_compiler, python) {
  sdf::registerSdfPasses();
  registerCanonicalizerPass();
  registerCSEPass();
  py::register_exception<Refusal>(python, "Refusal");

  python.def("parse_schedule", [](const std::string &text) {
    llvm::Expected<std::string> pipeline = sdf::parseSchedule(text);
    if (!pipeline)
      throw Refusal(llvm::toString(pipeline.takeError()));
    return *pipeline;
  });

  python.def("keeps_bits", [](const std::string &pass) { return sdf::keepsBits(pass); });

  py::class_<Module>(python, "Module")
      .def(py::init<const std::string &>())
      .def("apply",
           [](const Module &self, const std::string &variant, const std::string &passes,
              const std::string &schedule, const std::string &math, const std::string &target) {
             Request request;
             request.variant = variant;
             request.passes = passes;
             request.schedule = schedule;
             request.math = math;
             request.target = target;
             request.remarks = true;
             request.emit = Emit::Schedule; // So that an empty schedule is the default one.
             return self.apply(request);
           })
      .def("remarks", [](const Module &self) { return toText(self.remarks); })
      .def("pipeline",
           [](const Module &self) {
             auto recorded = self.module.get()->getAttrOfType<StringAttr>(sdf::kScheduleAttr);
             return toText(recorded ? recorded.getValue() : "");
           })
      .def("entry", [](const Module &self) { return toText(self.program().getSymName()); })
      .def("ir",
           [](const Module &self) {
             return print([&](raw_ostream &out) {
               self.module.get().print(out, OpPrintingFlags().printNameLocAsPrefix());
             });
           })
      .def("loops",
           [](const Module &self, bool explain) {
             return print([&](raw_ostream &out) { printLoops(self.program(), explain, out); });
           })
      .def("dot",
           [](const Module &self) {
             return print([&](raw_ostream &out) { printDataflow(self.program(), out); });
           })
      .def("labels",
           [](const Module &self) {
             py::list labels;
             for (sdf::Loop loop : sdf::getLoops(self.module.get()))
               labels.append(toText(loop.label()));
             return labels;
           })
      .def("guards", [](const Module &self) {
        py::list names;
        self.module.get().walk([&](sdf::GuardOp guard) { names.append(toText(guard.getName())); });
        return names;
      });
}
