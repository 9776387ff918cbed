// The sdf dialect, its container type and its enumerations.
#ifndef GRAUPEL_IR_DIALECT_DIALECT_TD
#define GRAUPEL_IR_DIALECT_DIALECT_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Sdf_Dialect : Dialect {
  let name = "sdf";
  let cppNamespace = "::graupel::sdf";
  let summary = "Stateful dataflow: containers, maps and scans around pure scalar code";
  let description = [{
    A program moves data between containers. Its loops are maps, which are parallel, and scans,
    which are sequential. All computation is scalar code in the `arith`, `math`, `scf` and `func`
    dialects.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::func::FuncDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"
  ];
  let useDefaultTypePrinterParser = 1;
  let hasConstantMaterializer = 1;
  let hasOperationAttrVerify = 1;
}

def Sdf_Array : TypeDef<Sdf_Dialect, "Array"> {
  let mnemonic = "array";
  let summary = "a container";
  let description = [{
    A container of scalars, such as `!sdf.array<?x4xf64>`. Dimensions are in Fortran's order, so
    the first is the contiguous one, and subscripts run from 1. `!sdf.array<f64>` holds one scalar.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape, "::mlir::Type":$elementType);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    unsigned getRank() const { return getShape().size(); }
  }];
}

def Sdf_Reduction : I32EnumAttr<"Reduction", "how a write combines with the stored value", [
    I32EnumAttrCase<"Add", 0, "add">,
    I32EnumAttrCase<"Min", 1, "min">,
    I32EnumAttrCase<"Max", 2, "max">]> {
  let cppNamespace = "::graupel::sdf";
}

#endif
