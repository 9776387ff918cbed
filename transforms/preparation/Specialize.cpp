// sdf-specialize.
#include "transforms/support/Apply.h"

#include "llvm/Support/Error.h"

using namespace mlir;
namespace graupel::sdf {
#define GEN_PASS_DEF_SPECIALIZEPASS
#include "transforms/Passes.h.inc"

static TypedAttr parseConstant(StringRef text, Type type) {
  if (type.isInteger(1))
    return text == "true" || text == "false" ? IntegerAttr::get(type, text == "true" ? -1 : 0)
                                             : IntegerAttr();
  if (auto real = dyn_cast<FloatType>(type)) {
    APFloat number(real.getFloatSemantics());
    if (llvm::errorToBool(
            number.convertFromString(text, APFloat::rmNearestTiesToEven).takeError()) ||
        !number.isFinite())
      return {};
    return FloatAttr::get(type, number);
  }
  int64_t number = 0;
  if (text.getAsInteger(10, number) || !llvm::isIntN(type.getIntOrFloatBitWidth(), number))
    return {};
  return IntegerAttr::get(type, number);
}

namespace {
struct Specialize : impl::SpecializePassBase<Specialize> {
  using Base::Base;

  LogicalResult specialize(ProgramOp program) {
    auto *found = llvm::find_if(program.getArguments(), [&](Value candidate) {
      return sdf::getName(candidate).equals_insensitive(argument) &&
             !isa<ArrayType>(candidate.getType());
    });
    auto error = [&] { return program.emitError() << "cannot specialize '" << argument << "': "; };
    if (found == program.getArguments().end())
      return error() << "the program has no scalar input of that name";
    TypedAttr number = parseConstant(value, found->getType());
    if (!number)
      return error() << "'" << value << "' is not a finite value of type " << found->getType();

    auto builder = OpBuilder::atBlockBegin(program.getBody());
    Location loc = program.getLoc();
    Value constant = arith::ConstantOp::create(builder, loc, number);
    found->replaceAllUsesWith(constant);
    Value differs =
        isa<FloatAttr>(number)
            ? Value(
                  arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::UNE, *found, constant))
            : arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne, *found, constant);
    builder =
        scf::IfOp::create(builder, loc, differs, /*withElseRegion=*/false).getThenBodyBuilder();
    FailOp::create(builder, loc,
                   "this library was built for " + argument + " = " + value +
                       ", and was called with another value");
    return success();
  }

  void runOnOperation() override {
    FailureOr<ProgramOp> program = getProgram(getOperation());
    if (failed(program) || failed(specialize(*program)))
      return signalPassFailure();
    normalize(getOperation());
  }
};
} // namespace

} // namespace graupel::sdf
