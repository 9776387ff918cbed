#include "codegen/library/Description.h"

#include "codegen/library/Dispatch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace graupel;

/// A library asks for no newer a runner than it needs.
static constexpr int kPlainVersion = 2;

namespace {

class Describer {
public:
  Describer(Module &module, const Signature &signature, const Description &description)
      : module(module), signature(signature), description(description),
        builder(module.getContext()),
        baseline(graupel::Target::baseline(description.target().triple)) {}

  void describe() {
    defineNeeds();
    SmallVector<Constant *> libraries = defineLibraries();
    FunctionType *getter = FunctionType::get(builder.getPtrTy(), false);
    startExport("library", getter);
    builder.CreateRet(selectForBuild(builder, libraries));
    startExport("notes", getter);
    builder.CreateRet(define(ConstantDataArray::getString(module.getContext(), description.notes),
                             "graupel_kernel_notes"));
    if (libraries.size() == 1)
      return;
    auto names = map_range(description.builds, [](auto &build) { return build.target.cpu; });
    startExport("processors", getter);
    builder.CreateRet(text(join(names, ",")));
  }

private:
  Constant *define(Constant *value, StringRef name = "") {
    auto *global = new GlobalVariable(module, value->getType(), /*isConstant=*/true,
                                      GlobalValue::PrivateLinkage, value, "description");
    if (!name.empty()) {
      global->setName(name);
      global->setLinkage(GlobalValue::ExternalLinkage);
      global->setVisibility(GlobalValue::HiddenVisibility);
    }
    return global;
  }

  Constant *text(StringRef value) {
    return define(ConstantDataArray::getString(module.getContext(), value));
  }
  Constant *number(uint64_t value) { return builder.getInt32(value); }
  /// Also serves as an array of records.
  Constant *record(ArrayRef<Constant *> fields) {
    return ConstantStruct::getAnon(module.getContext(), fields);
  }

  Function *startExport(StringRef name, FunctionType *type) {
    Function *function = Function::Create(type, GlobalValue::ExternalLinkage,
                                          signature.library + "_graupel_" + name, module);
    baseline.applyTo(*function);
    function->setDoesNotThrow();
    builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", function));
    return function;
  }

  /// Exports a function of the guest runtime under the library's name, and returns the former.
  Constant *forward(StringRef name, Type *result, ArrayRef<Type *> parameters,
                    StringRef part = "guest") {
    FunctionType *type = FunctionType::get(result, parameters, false);
    Function *guest = Function::Create(type, GlobalValue::ExternalLinkage,
                                       "graupel_" + part + "_" + name, module);
    guest->setVisibility(GlobalValue::HiddenVisibility);
    Function *exported = startExport(name, type);
    CallInst *call =
        builder.CreateCall(guest, to_vector_of<Value *>(make_pointer_range(exported->args())));
    call->setTailCall();
    builder.CreateRet(result->isVoidTy() ? nullptr : call);
    return guest;
  }

  Constant *null() { return ConstantPointerNull::get(builder.getPtrTy()); }

  Constant *defineImages(ArrayRef<std::string> contents) {
    SmallVector<Constant *> images;
    for (const std::string &image : contents) {
      Constant *begin = text(image);
      Constant *end = ConstantExpr::getGetElementPtr(builder.getInt8Ty(), begin,
                                                     builder.getInt64(image.size()));
      images.push_back(record({begin, end}));
    }
    images.push_back(record({null(), null()}));
    return define(record(images));
  }

  Constant *defineGpuCode() {
    const std::string &fallback = description.gpu->fallbackImage;
    SmallVector<Constant *> failures, cuts;
    for (const FailureSite &site : description.gpu->failures)
      failures.push_back(site.define(module));
    if (description.columns.areIndependent)
      for (graupel_cut cut : description.columns.cuts)
        cuts.push_back(record({number(cut.role), number(cut.dimension)}));
    return define(record(
        {defineImages(description.gpu->images), define(record(failures)),
         cuts.empty() ? null() : define(record(cuts)), number(description.columns.last),
         number(description.gpu->failureValues), number(description.gpu->replyValues),
         fallback.empty() ? null() : defineImages(fallback), number(description.gpu->fallback)}));
  }

  Constant *defineGpu(graupel_vendor vendor) {
    SmallVector<Constant *> kernels;
    for (const GpuKernel &kernel : description.gpu->kernels)
      kernels.push_back(record({text(kernel.name), number(kernel.block[0]), number(kernel.block[1]),
                                number(kernel.block[2]), number(kernel.registers),
                                number(kernel.spillBytes), number(kernel.sharedBytes)}));
    Type *pointer = builder.getPtrTy();
    Type *i32 = builder.getInt32Ty();
    return define(record({
        number(vendor),
        number(kernels.size()),
        define(record(kernels)),
        forward("set_stream", i32, {pointer, pointer}, "gpu"),
        forward("launch", i32, {pointer, pointer, i32}, "gpu"),
        forward("wait", i32, {pointer}, "gpu"),
        forward("call_host", i32, {pointer, pointer, i32}, "gpu"),
        forward("limit_memory", i32, {pointer, builder.getInt64Ty()}, "gpu"),
        forward("occupancy", i32, {pointer, i32, pointer}, "gpu"),
    }));
  }

  Constant *defineProfile(const Profile &profile) {
    Type *pointer = builder.getPtrTy();
    auto probe = [&](StringRef image) {
      return record({text(image), builder.getInt64(image.size())});
    };
    return define(record({forward("observe", builder.getVoidTy(), {pointer, pointer}),
                          text(profile.notes), probe(profile.source), probe(profile.single),
                          probe(profile.phases), probe(profile.work)}));
  }

  Constant *defineSetUp() {
    Constant *plan = module.getNamedValue("graupel_set_up_plan");
    if (!plan)
      return null();
    return define(record({plan, module.getNamedValue("graupel_set_up_run"),
                          module.getNamedValue("graupel_set_up_slots")}));
  }

  void defineNeeds() {
    auto uses = map_to_vector(description.uses, [&](int32_t use) { return number(use); });
    SmallVector<Constant *> builds;
    for (const Description::Build &build : description.builds) {
      SmallVector<Constant *> features;
      for (const ProcessorFeature &feature : build.target.requirements())
        features.push_back(record({text(feature.name), number(feature.word), number(feature.bit)}));
      builds.push_back(record({define(record(features)), builder.getInt64(features.size())}));
    }
    define(
        record({define(record(builds)), number(builds.size()), number(description.flushSubnormals),
                number(description.contiguous), description.gpu ? defineGpuCode() : null(),
                defineSetUp(), define(record(uses)), number(description.kept.size())}),
        "graupel_kernel_needs");
  }

  /// One for each build. They differ in their target and their schedule.
  SmallVector<Constant *> defineLibraries() {
    SmallVector<Constant *> parameters;
    for (const Dummy &dummy : concat<const Dummy>(signature.dummies, description.kept))
      parameters.push_back(
          record({text(dummy.name), number(dummy.type), number(dummy.intent), number(dummy.rank),
                  number(dummy.flags | (dummy.onDevice ? GRAUPEL_ON_DEVICE : 0))}));
    Type *pointer = builder.getPtrTy();
    Type *none = builder.getVoidTy();
    Type *i32 = builder.getInt32Ty();
    Type *i64 = builder.getInt64Ty();
    StringRef part = signature.gpu ? "gpu" : "guest";
    if (signature.gpu)
      forward("offload", i32, {pointer, pointer, i32, i32}, part);
    forward("match", i32, {pointer, i64});
    forward("refresh", none, {});
    if (!signature.source.results.empty())
      forward("reply", none, {pointer, pointer});
    if (signature.source.entry.pure) {
      forward("call_pure", none, {pointer, i32, i64, pointer}, part);
      forward("stop", none, {pointer});
    }
    Constant *arguments = define(record(parameters));
    SmallVector<Constant *> functions = {
        forward("create", pointer, {}),
        forward("destroy", none, {pointer}),
        forward("call", i32, {pointer, pointer, i32}, description.captures ? "capture" : part),
        forward("reserve", i32, {pointer, pointer, i32}, part),
        forward("release", none, {pointer}),
        forward("scratch_bytes", i64, {pointer}),
        forward("error", pointer, {pointer}),
        signature.gpu ? defineGpu(*signature.gpu) : null(),
        description.profile ? defineProfile(*description.profile) : null(),
    };
    SmallVector<Constant *> libraries;
    for (const Description::Build &build : description.builds) {
      SmallVector<Constant *> fields = {
          number(description.profile ? GRAUPEL_ABI_VERSION : kPlainVersion),
          number(signature.dummies.size()),
          arguments,
          text(signature.library),
          text(signature.entry),
          text(description.kind),
          text(build.target.name()),
          text(description.math),
          text(build.schedule),
          text(description.droppedGuards),
          text(GRAUPEL_VERSION),
          builder.getInt64(signature.hash()),
      };
      fields.append(functions);
      libraries.push_back(
          define(record(fields), libraries.empty() ? "graupel_kernel_library" : ""));
    }
    return libraries;
  }

  Module &module;
  const Signature &signature;
  const Description &description;
  IRBuilder<> builder;
  graupel::Target baseline;
};

} // namespace

void graupel::addDescription(Module &module, const Signature &signature,
                             const Description &description) {
  Describer(module, signature, description).describe();
}
