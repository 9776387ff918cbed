#include "frontend/state/Declarations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;
using Flag = fir::FortranVariableFlagsEnum;

StringRef frontend::getHolder(Type type) {
  auto box = dyn_cast<fir::BaseBoxType>(type);
  if (!box || !box.isPointerOrAllocatable())
    return "";
  return box.isPointer() ? "pointer" : "allocatable";
}

/// All but the derived type and the shape. The type is empty if Fortran has no name for it.
static sdf::Declaration declareElement(StringRef name, Type type) {
  StringRef holder = getHolder(type);
  auto withKind = [](StringRef word, unsigned kind) {
    return (word + "(" + Twine(kind) + ")").str();
  };
  sdf::Declaration declaration;
  declaration.name = name;
  declaration.type =
      llvm::TypeSwitch<Type, std::string>(hlfir::getFortranElementType(type))
          .Case([&](IntegerType integer) { return withKind("integer", integer.getWidth() / 8); })
          .Case([&](FloatType real) { return withKind("real", real.getWidth() / 8); })
          .Case([&](ComplexType complex) {
            return withKind("complex", complex.getElementType().getIntOrFloatBitWidth() / 8);
          })
          .Case([&](fir::LogicalType logical) { return withKind("logical", logical.getFKind()); })
          .Case([&](fir::CharacterType text) {
            std::string unknown = holder.empty() ? "*" : ":";
            return "character(len=" +
                   (text.hasConstantLen() ? std::to_string(text.getLen()) : unknown) +
                   (text.getFKind() == 1 ? "" : ",kind=" + std::to_string(text.getFKind())) + ")";
          })
          .Case([&](fir::RecordType) { return isa<fir::ClassType>(type) ? "class" : "type"; })
          .Case([&](NoneType) { return isa<fir::ClassType>(type) ? "class(*)" : ""; })
          .Default([](Type) { return ""; });
  if (!holder.empty())
    declaration.attributes.push_back(holder.str());
  return declaration;
}

/// Such as `(3,4)`, or `(:,:)` where the extents are in a descriptor.
static std::string getShape(Type type) {
  auto array = dyn_cast<fir::SequenceType>(hlfir::getFortranElementOrSequenceType(type));
  if (!array)
    return "";
  auto extents = llvm::map_range(array.getShape(), [&](int64_t extent) {
    return isa<fir::BaseBoxType>(type) ? ":" : std::to_string(extent);
  });
  return "(" + llvm::join(extents, ",") + ")";
}

std::optional<sdf::Declaration> frontend::declareLayout(StringRef name, Type type,
                                                        ArrayRef<Type> around) {
  if (isa<fir::BoxProcType>(type))
    return sdf::Declaration{name.str(), "procedure()", "", "", {}, {"pointer", "nopass"}, ""};
  sdf::Declaration declaration = declareElement(name, type);
  declaration.shape = getShape(type);
  auto record = dyn_cast<fir::RecordType>(hlfir::getFortranElementType(type));
  if (declaration.type.empty() || (record && record.getNumLenParams() > 0))
    return std::nullopt;
  if (!record)
    return declaration;

  // A type may hold pointers to itself. What those point to does not change its layout.
  if (llvm::is_contained(around, record))
    return declaration;
  SmallVector<Type> open(around);
  open.push_back(record);
  for (const auto &[field, fieldType] : record.getTypeList())
    if (std::optional<sdf::Declaration> component = declareLayout(field, fieldType, open))
      declaration.components.push_back(*component);
  if (declaration.components.size() != record.getNumFields())
    return std::nullopt;
  return declaration;
}

static std::optional<sdf::Declaration> declareDummy(hlfir::DeclareOp dummy, Type passed,
                                                    const Sources &sources) {
  Type declared = fir::unwrapRefType(dummy.getMemref().getType());
  sdf::Declaration declaration = declareElement(demangle(dummy.getUniqName()).name, declared);
  auto array = dyn_cast<fir::SequenceType>(hlfir::getFortranElementOrSequenceType(declared));
  if (declaration.type.empty() || (array && array.hasUnknownShape()))
    return std::nullopt;
  if (auto record = dyn_cast<fir::RecordType>(hlfir::getFortranElementType(declared))) {
    SourceName name = demangle(record.getName());
    if (name.module.empty() || !sources.isExposed(name) || StringRef(name.module).starts_with("_"))
      return std::nullopt;
    declaration.derived = name.name;
    declaration.module = name.module;
  }
  bool hasDescriptor = isa<fir::BaseBoxType>(fir::unwrapRefType(passed));
  declaration.shape = array && !hasDescriptor ? "(*)" : getShape(declared);
  // INTENT(OUT) matters to a caller only where it frees an allocatable.
  bool isFreed = hasAttribute(dummy, Flag::intent_out) && hasAttribute(dummy, Flag::allocatable);
  for (auto [has, attribute] : {std::pair(hasAttribute(dummy, Flag::intent_in), "intent(in)"),
                                {isFreed, "intent(out)"},
                                {hasAttribute(dummy, Flag::optional), "optional"},
                                {hasAttribute(dummy, Flag::target), "target"},
                                {hasAttribute(dummy, Flag::contiguous), "contiguous"},
                                {hasAttribute(dummy, Flag::value), "value"}})
    if (has)
      declaration.attributes.emplace_back(attribute);
  return declaration;
}

std::optional<std::vector<sdf::Declaration>> frontend::declarePrototype(func::FuncOp procedure,
                                                                        const Sources &sources) {
  std::vector<sdf::Declaration> dummies;
  for (auto [position, passed] : llvm::enumerate(procedure.getArgumentTypes())) {
    hlfir::DeclareOp dummy = findDeclaration(procedure, position);
    std::optional<sdf::Declaration> declaration =
        dummy ? declareDummy(dummy, passed, sources) : std::nullopt;
    if (!declaration)
      return std::nullopt;
    dummies.push_back(*declaration);
  }
  return procedure.getNumResults() == 0 ? std::optional(dummies) : std::nullopt;
}
