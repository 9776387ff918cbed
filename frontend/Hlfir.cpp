#include "frontend/Hlfir.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

Type frontend::getScalarType(Type type) {
  if (isa<fir::LogicalType>(type))
    return IntegerType::get(type.getContext(), 1);
  bool supported = type.isF32() || type.isF64() || type.isIndex() || type.isSignlessInteger(1) ||
                   type.isSignlessInteger(32) || type.isSignlessInteger(64);
  return supported ? type : Type();
}

hlfir::DeclareOp frontend::findDeclaration(func::FuncOp procedure, unsigned position) {
  for (auto declaration : procedure.front().getOps<hlfir::DeclareOp>())
    if (declaration.getDummyArgNo() == position + 1)
      return declaration;
  return {};
}

bool frontend::hasAttribute(hlfir::DeclareOp declaration, fir::FortranVariableFlagsEnum attribute) {
  auto attributes = declaration.getFortranAttrs();
  return attributes && bitEnumContainsAny(*attributes, attribute);
}

Value frontend::skipConversions(Value value) {
  while (auto conversion = value.getDefiningOp<fir::ConvertOp>())
    value = conversion.getValue();
  return value;
}
