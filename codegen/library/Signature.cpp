#include "codegen/library/Signature.h"

#include "ir/dialect/SetUp.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace graupel;
using llvm::createStringError;

static bool isNamePart(char c) { return llvm::isAlnum(c) || c == '_'; }

static bool isFortranName(StringRef name, size_t longest = 63) {
  return !name.empty() && name.size() <= longest && llvm::isAlpha(name.front()) &&
         llvm::all_of(name, isNamePart);
}

llvm::Expected<std::string> graupel::getLibraryName(StringRef path, StringRef suffix) {
  StringRef stem = llvm::sys::path::filename(path);
  bool isLibrary = stem.consume_back(suffix);
  stem.consume_front("lib");
  std::string name = stem.str();
  std::ranges::replace_if(name, std::not_fn(isNamePart), '_');
  // The longest name made from it is NAME_graupel_scratch_bytes.
  if (!isLibrary || !isFortranName(name, 41))
    return createStringError("cannot name a library " + path + "; write -o DIR/libNAME" + suffix +
                             ", where NAME starts with a letter and has "
                             "at most 41 characters");
  return name;
}

std::optional<graupel_type> graupel::getAbiType(Type element, bool isLogical) {
  if (isLogical || element.isInteger(1))
    return GRAUPEL_LOGICAL;
  if (element.isF64())
    return GRAUPEL_F64;
  if (element.isF32())
    return GRAUPEL_F32;
  if (element.isInteger(32))
    return GRAUPEL_I32;
  if (element.isInteger(64) || element.isIndex())
    return GRAUPEL_I64;
  return std::nullopt;
}

static graupel_intent getAbiIntent(sdf::Intent intent) {
  if (intent == sdf::Intent::In)
    return GRAUPEL_IN;
  return intent == sdf::Intent::Out ? GRAUPEL_OUT : GRAUPEL_INOUT;
}

static SmallVector<OpFoldResult> getDeclaredExtents(Value container) {
  for (Operation *user : container.getUsers())
    if (auto shape = dyn_cast<sdf::ShapeOp>(user))
      return llvm::to_vector_of<OpFoldResult>(shape.getExtents());
  ArrayRef<int64_t> shape = sdf::getArrayType(container).getShape();
  if (llvm::any_of(shape, ShapedType::isDynamic))
    return {};
  return llvm::map_to_vector(shape, [&](int64_t extent) -> OpFoldResult {
    return Builder(container.getContext()).getIndexAttr(extent);
  });
}

size_t Signature::indexOf(const sdf::Part &part) const {
  return llvm::find_if(dummies, [&](const Dummy &dummy) { return dummy.name == part.argument; }) -
         dummies.begin();
}

SmallVector<const sdf::SourceProcedure *, 2> Signature::procedures() const {
  SmallVector<const sdf::SourceProcedure *, 2> all(llvm::make_pointer_range(source.inits));
  all.push_back(&source.entry);
  return all;
}

/// Such as `%grid%dz`, or nothing.
static bool isComponentPath(StringRef path) {
  return path.empty() ||
         (path.consume_front("%") &&
          llvm::all_of(llvm::split(path, '%'), [](StringRef name) { return isFortranName(name); }));
}

/// Such as `real(8)` or `(:,:)`: nothing that could end a statement, or begin a comment or a text.
static bool isSpecifier(StringRef text) {
  return llvm::all_of(text,
                      [](char c) { return isNamePart(c) || StringRef("(),:*=").contains(c); });
}

static bool isOptionalName(StringRef name) { return name.empty() || isFortranName(name); }

static bool isLabel(StringRef label) {
  return llvm::all_of(label, [](char c) { return isNamePart(c) || c == '$'; });
}

static bool isWellFormed(const sdf::Declaration &declaration) {
  return isFortranName(declaration.name) && isSpecifier(declaration.type) &&
         isOptionalName(declaration.derived) && isOptionalName(declaration.module) &&
         isSpecifier(declaration.shape) && llvm::all_of(declaration.attributes, isSpecifier) &&
         llvm::all_of(declaration.components, [](auto &inner) { return isWellFormed(inner); });
}

/// `rank` is that of its argument.
static bool isWellFormed(const sdf::Part &part, int64_t rank) {
  size_t reached = 0;
  for (const sdf::Parent &parent : part.parents) {
    rank -= part.isElemental() ? parent.rank : 0;
    if (!StringRef(part.path).starts_with(parent.path) || parent.path.size() < reached ||
        !isOptionalName(parent.holder) || parent.rank < 0 || parent.rank > GRAUPEL_MAX_RANK)
      return false;
    reached = parent.path.size();
  }
  return rank >= 0 && isComponentPath(part.path) && isOptionalName(part.holder);
}

static bool isWellFormed(const sdf::SourceDummy &dummy) {
  return isFortranName(dummy.name) && isOptionalName(dummy.intent) && isOptionalName(dummy.type) &&
         isOptionalName(dummy.module) && isOptionalName(dummy.owner) &&
         isOptionalName(dummy.holder) && isLabel(dummy.label) && dummy.rank >= 0 &&
         dummy.rank <= GRAUPEL_MAX_RANK &&
         (dummy.storage ? isWellFormed(*dummy.storage) : !dummy.isPrivate && !dummy.isProtected);
}

static bool isText(const Signature &signature, StringRef name) {
  return llvm::any_of(signature.source.entry.dummies, [&](const sdf::SourceDummy &dummy) {
    return dummy.name == name && dummy.type == "character" && dummy.rank == 0;
  });
}

static bool isWellFormed(const Signature &signature, const sdf::Phrase &phrase) {
  StringRef kind = phrase.kind;
  bool isValid = llvm::is_contained({"", "write", "unknown"}, kind);
  if (kind == "argument" || kind == "fit")
    isValid = isText(signature, phrase.text) || (kind == "fit" && phrase.text.empty());
  if (llvm::is_contained({"integer", "logical", "real"}, kind))
    isValid = phrase.number >= 0 && phrase.number < sdf::kMostReported;
  if (llvm::is_contained({"join", "trim", "adjustl", "adjustr", "fit"}, kind))
    isValid = (isValid || kind != "fit") && !phrase.parts.empty();
  return isValid && llvm::all_of(phrase.parts, [&](const sdf::Phrase &part) {
           return isWellFormed(signature, part);
         });
}

/// All that goes into Fortran text must be a name, and each argument must be exactly one part.
static bool adoptInterface(Signature &signature) {
  bool valid = true;
  std::vector<unsigned> uses(signature.dummies.size() + 1);
  for (const sdf::SourceProcedure *procedure : signature.procedures()) {
    valid &= isFortranName(procedure->name) && isOptionalName(procedure->module) &&
             isLabel(procedure->label);
    if (procedure->prototype)
      valid &= llvm::all_of(*procedure->prototype, [](auto &each) { return isWellFormed(each); });
    for (const sdf::SourceDummy &dummy : procedure->dummies) {
      valid &= isWellFormed(dummy);
      for (const sdf::Part &part : dummy.parts) {
        size_t index = signature.indexOf(part);
        ++uses[index];
        if (index == signature.dummies.size())
          continue;
        valid &= isWellFormed(part, signature.dummies[index].rank);
        signature.dummies[index].flags =
            (procedure != &signature.source.entry ? GRAUPEL_FROM_INIT : 0) |
            (part.isElemental() ? 0 : GRAUPEL_INQUIRY) |
            (dummy.owner.empty() ? 0 : GRAUPEL_MODULE_VARIABLE) |
            (dummy.isSteady && signature.dummies[index].rank > 0 ? GRAUPEL_STEADY : 0);
      }
    }
  }
  for (const sdf::SourceResult &result : signature.source.results)
    valid &=
        result.dummy.empty()
            ? signature.indexOf({result.argument, "", "", "", 0}) < signature.dummies.size()
            : isText(signature, result.dummy) && llvm::all_of(
                                                     result.phrases,
                                                     [&](const sdf::NumberedPhrase &entry) {
                                                       return isWellFormed(signature, entry.phrase);
                                                     });
  for (const sdf::SourceError &error : signature.source.errors) {
    valid &= isFortranName(error.dummy);
    for (const auto &code : error.codes)
      valid &= isComponentPath("%" + code.first);
  }
  return valid && uses.back() == 0 &&
         std::cmp_equal(llvm::count(uses, 1), signature.dummies.size());
}

llvm::Expected<Signature> Signature::get(sdf::ProgramOp program, StringRef libraryName) {
  Signature signature{libraryName.str(), program.getSymName().str(), {}, {}};
  if (!isFortranName(signature.entry))
    return createStringError("the entry '" + signature.entry + "' has no valid Fortran name");
  if (program.getSymName().equals_insensitive(signature.library + "_mod"))
    return createStringError("the entry '" + signature.entry +
                             "' would share its name with its module; rename the library");

  for (BlockArgument argument : sdf::getPassedArguments(program)) {
    unsigned index = argument.getArgNumber();
    StringRef name = program.getArgumentName(index);
    auto array = dyn_cast<sdf::ArrayType>(argument.getType());
    std::optional<graupel_type> type =
        getAbiType(array ? array.getElementType() : argument.getType(), program.isLogical(index));
    if (!isFortranName(name))
      return createStringError("the argument '" + name + "' has no valid Fortran name");
    if (!type || (array && array.getRank() > GRAUPEL_MAX_RANK))
      return createStringError("the argument '" + name +
                               "' cannot be passed to a library, which takes reals, integers and "
                               "logicals of at most 7 dimensions");
    signature.dummies.push_back(
        {name.str(), *type, getAbiIntent(program.getIntent(index)), array ? array.getRank() : 0,
         array ? getDeclaredExtents(argument) : SmallVector<OpFoldResult>()});
  }
  std::optional<sdf::Interface> source = sdf::Interface::read(program);
  signature.source = source.value_or(sdf::Interface());
  if (!source || !adoptInterface(signature))
    return createStringError("the sdf.interface or fortran_module of '" + signature.entry +
                             "' is malformed, or does not match its arguments; lift it again");
  return signature;
}

uint64_t Signature::hash() const {
  std::string text = entry;
  for (const Dummy &dummy : dummies)
    text += llvm::formatv(" {0}:{1}:{2}:{3}", dummy.name, static_cast<int>(dummy.type),
                          static_cast<int>(dummy.intent), dummy.rank);
  return llvm::xxh3_64bits(text) >> 1;
}

Value graupel::stripCasts(Value value) {
  while (
      isa_and_present<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

Value graupel::stripClamp(Value extent) {
  extent = stripCasts(extent);
  if (auto max = extent.getDefiningOp<arith::MaxSIOp>(); max && isZeroInteger(max.getRhs()))
    return stripClamp(max.getLhs());
  auto select = extent.getDefiningOp<arith::SelectOp>();
  auto test = select ? select.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (test && test.getPredicate() == arith::CmpIPredicate::sgt && isZeroInteger(test.getRhs()) &&
      isZeroInteger(select.getFalseValue()) &&
      stripCasts(test.getLhs()) == stripCasts(select.getTrueValue()))
    return stripClamp(select.getTrueValue());
  return extent;
}
