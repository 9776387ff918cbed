// Tells an Outliner what each node of Flang's parse tree means.
#include "frontend/sources/Outliner.h"

#include "flang/Parser/parse-tree-visitor.h"

using namespace graupel::frontend;
using namespace Fortran::parser;
using Fortran::common::Indirection;
using llvm::StringRef;

static StringRef spell(CharBlock source) { return {source.begin(), source.size()}; }
static StringRef spell(const Name &name) { return spell(name.source); }

static std::string getKey(const GenericSpec &spec) {
  if (const auto *name = std::get_if<Name>(&spec.u))
    return name->ToString();
  const auto *defined = std::get_if<DefinedOperator>(&spec.u);
  if (!defined) // The assignment, and then the four kinds of defined I/O.
    return getImplicitGeneric(kAssignmentGeneric + spec.u.index() - 2);
  if (const auto *name = std::get_if<DefinedOpName>(&defined->u))
    return name->v.ToString();
  auto operation = std::get<DefinedOperator::IntrinsicOperator>(defined->u);
  return getImplicitGeneric(kImplicitGenerics - 1 - static_cast<unsigned>(operation));
}

template <typename T, typename... Others>
constexpr bool kIsOneOf = (std::is_same_v<T, Others> || ...);

namespace {
// NOLINTBEGIN(readability-identifier-naming): Flang's walk calls Pre and Post.
struct Visitor : Outliner {
  using Outliner::Outliner;
  using Kind = Piece::Kind;
  using Role = Mention::Role;

  template <typename T>
  static constexpr std::optional<std::pair<Kind, uint32_t>> getEnclosure() {
    if (kIsOneOf<T, Module, Submodule>)
      return {{std::is_same_v<T, Module> ? Kind::Module : Kind::Submodule, 0}};
    if (kIsOneOf<T, FunctionSubprogram, SubroutineSubprogram, SeparateModuleSubprogram>)
      return {{Kind::Procedure, Piece::Callable}};
    if (kIsOneOf<T, InterfaceBody>)
      return {{Kind::Interface, Piece::Callable}};
    if (kIsOneOf<T, MainProgram, BlockData>)
      return {{Kind::Program, 0}};
    if (kIsOneOf<T, DerivedTypeDef, StructureDef>)
      return {{Kind::Declaration, Piece::TypeName}};
    if (kIsOneOf<T, EnumDef, InterfaceBlock>)
      return {{Kind::Declaration, std::is_same_v<T, EnumDef> ? Piece::Constant : Piece::Callable}};
    if (kIsOneOf<T, AssociateConstruct, BlockConstruct, SelectRankConstruct, SelectTypeConstruct>)
      return {{Kind::Construct, Piece::Scoping}};
    if (kIsOneOf<T, CaseConstruct, ChangeTeamConstruct, CriticalConstruct, DoConstruct,
                 IfConstruct>)
      return {{Kind::Construct, 0}};
    if (kIsOneOf<T, WhereConstruct, ForallConstruct>)
      return {{Kind::Action, 0}};
    return std::nullopt;
  }
  template <typename T>
  static constexpr bool kIsFlat =
      kIsOneOf<T, WhereConstruct, ForallConstruct, EnumDef, StructureDef>;
  template <typename T>
  static constexpr bool kIsValue = kIsOneOf<T, Expr, DataStmtValue, DataImpliedDo::Bounds>;

  template <typename T>
  bool Pre(const T &) {
    if constexpr (constexpr auto enclosure = getEnclosure<T>(); enclosure.has_value())
      open(enclosure->first, enclosure->second, kIsFlat<T>);
    else if constexpr (kIsValue<T>)
      ++expressionDepth;
    else if constexpr (kIsOneOf<T, ArraySpec, DeferredShapeSpecList>)
      mark(Piece::Array);
    else if constexpr (kIsOneOf<T, ExternalStmt, External>)
      mark(Piece::Callable);
    else if constexpr (kIsOneOf<T, IntrinsicStmt, Intrinsic>)
      mark(Piece::Intrinsic);
    else if constexpr (kIsOneOf<T, CommonStmt, EquivalenceStmt, BasedPointerStmt, DataStmt>)
      classify(Kind::Declaration, 0, Names::AreDeclared);
    else if constexpr (kIsOneOf<T, ParameterStmt, OldParameterStmt>)
      classify(Kind::Declaration, Piece::Constant, Names::StartParts);
    else if constexpr (kIsOneOf<T, VolatileStmt, AsynchronousStmt>)
      classify(getOpen(1).kind == Kind::Module ? Kind::Declaration : Kind::Frame, 0,
               getOpen(1).kind == Kind::Module ? Names::StartParts : Names::AreMentioned);
    return !kIsOneOf<T, Keyword, CompilerDirective, EndInterfaceStmt, EndTypeStmt>;
  }
  template <typename T>
  void Post(const T &) {
    if constexpr (getEnclosure<T>().has_value())
      close(kIsFlat<T>);
    else if constexpr (kIsValue<T>)
      --expressionDepth;
  }

  template <typename T>
  bool Pre(const Statement<T> &statement) {
    return openStatement(spell(statement.source), statement.label);
  }
  template <typename T>
  void Post(const Statement<T> &) {
    closeStatement();
  }
  bool Pre(const UnlabeledStatement<ActionStmt> &action) {
    return openStatement(spell(action.source), std::nullopt);
  }
  void Post(const UnlabeledStatement<ActionStmt> &) { closeStatement(); }
  void Post(const Name &name) { visitName(spell(name)); }

  // Units.
  void Post(const ModuleStmt &) { nameUnitByLastMention(); }
  void Post(const MpSubprogramStmt &) {
    nameUnitByLastMention();
    getOpen(1).traits |= Piece::Separate;
  }
  void nameUnitByLastMention() {
    getOpen(1).name = getOpen().mentions.back().name;
    getOpen(1).declares = {getOpen(1).name};
    getOpen().mentions.clear();
  }
  bool Pre(const ProgramStmt &) { return false; }
  bool Pre(const BlockDataStmt &) { return false; }
  bool Pre(const SubmoduleStmt &header) {
    const auto &[ancestor, parent] = std::get<ParentIdentifier>(header.t).t;
    nameUnit(spell(std::get<Name>(header.t)));
    getOpen(1).ancestor = ancestor.ToString();
    getOpen(1).parent = parent ? parent->ToString() : "";
    return false;
  }
  bool Pre(const SubroutineStmt &header) {
    nameUnit(spell(std::get<Name>(header.t)));
    return true;
  }
  bool Pre(const FunctionStmt &header) {
    const auto &[prefixes, name, dummies, suffix] = header.t;
    nameUnit(spell(name));
    for (const Name &dummy : dummies)
      declare(getOpen(), spell(dummy));
    declare(getOpen(), spell(suffix && suffix->resultName ? *suffix->resultName : name));
    return true;
  }
  bool Pre(const EntryStmt &entry) {
    declare(getOpen(1), spell(std::get<Name>(entry.t)));
    return true;
  }
  bool Pre(const DummyArg &dummy) {
    if (const auto *name = std::get_if<Name>(&dummy.u))
      declare(getOpen(), spell(*name));
    return false;
  }
  void Post(const PrefixSpec::Pure &) { getOpen(1).traits |= Piece::Pure; }
  void Post(const PrefixSpec::Elemental &) { getOpen(1).traits |= Piece::Pure; }
  void Post(const PrefixSpec::Module &) { getOpen(1).traits |= Piece::Separate; }
  bool Pre(const LanguageBindingSpec &binding) {
    Piece &unit = getOpen(1);
    const auto &label = std::get<0>(binding.t);
    if (getOpen().kind == Kind::Frame && unit.isUnit() && unit.children.empty())
      unit.bindingLabel =
          label ? spell(label->thing.thing.thing.value().source).trim("'\" ").str() : unit.name;
    return true;
  }

  // USE, PUBLIC and PRIVATE.
  void addImport(const Rename &rename) {
    if (const auto *names = std::get_if<Rename::Names>(&rename.u)) {
      const auto &[local, remote] = names->t;
      addPart(spell(local), local.ToString()).name = remote.ToString();
      return;
    }
    const auto &[local, remote] = std::get<Rename::Operators>(rename.u).t;
    const char *start = local.v.source.begin();
    while (StringRef(start, strlen("operator")) != "operator")
      --start;
    addPart({start, 1}, local.v.ToString()).name = remote.v.ToString();
  }
  bool Pre(const UseStmt &use) {
    classify(Kind::Use, use.nature == UseStmt::ModuleNature::Intrinsic ? Piece::Intrinsic : 0U);
    getOpen().name = use.moduleName.ToString();
    if (const auto *renames = std::get_if<std::list<Rename>>(&use.u)) {
      for (const Rename &rename : *renames)
        addImport(rename);
      return false;
    }
    mark(Piece::Only);
    for (const Only &only : std::get<std::list<Only>>(use.u))
      if (const auto *rename = std::get_if<Rename>(&only.u))
        addImport(*rename);
      else if (const auto *name = std::get_if<Name>(&only.u))
        addPart(spell(*name), name->ToString()).name = name->ToString();
      else {
        const GenericSpec &spec = std::get<Indirection<GenericSpec>>(only.u).value();
        addPart(spell(spec.source), getKey(spec)).name = getKey(spec);
      }
    return false;
  }
  bool Pre(const AccessStmt &) { return classify(Kind::Access); }
  bool Pre(const AccessSpec &access) {
    return mark(access.v == AccessSpec::Kind::Public ? Piece::Public : Piece::Private);
  }
  bool Pre(const AccessId &id) {
    addPart(spell(id.v.value().source), getKey(id.v.value()));
    return false;
  }

  // Declarations.
  bool Pre(const OtherSpecificationStmt &) {
    return classify(Kind::Declaration, 0, Names::StartParts);
  }
  bool Pre(const TypeDeclarationStmt &) { return classify(Kind::Declaration); }
  bool Pre(const ProcedureDeclarationStmt &) {
    return classify(Kind::Declaration, Piece::Callable);
  }
  bool Pre(const NamelistStmt &) { return classify(Kind::Declaration, Piece::Namelist); }
  bool Pre(const GenericStmt &) { return classify(Kind::Declaration, Piece::Generic); }
  bool Pre(const ComponentDefStmt &) { return classify(Kind::Components); }
  bool Pre(const TypeBoundProcedureStmt &) { return classify(Kind::Binding); }
  bool Pre(const Parameter &) { return mark(Piece::Constant); }
  bool Pre(const IntrinsicTypeSpec::Character &) { return mark(Piece::Text); }
  bool Pre(const DeclarationTypeSpec::Type &type) { return mentionType(type.v); }
  bool Pre(const DeclarationTypeSpec::Class &type) { return mentionType(type.v); }
  bool mentionType(const DerivedTypeSpec &type) {
    prepare(spell(std::get<Name>(type.t))).role = Role::Type;
    return mark(Piece::Derived);
  }
  bool list(const Name &name) {
    addPart(spell(name), name.ToString());
    return true;
  }
  bool declareIn(Piece &piece, const Name &name) {
    declare(piece, spell(name));
    return true;
  }
  bool Pre(const EntityDecl &entity) { return list(std::get<Name>(entity.t)); }
  bool Pre(const ProcDecl &entity) { return list(std::get<Name>(entity.t)); }
  bool Pre(const ComponentDecl &component) { return list(std::get<Name>(component.t)); }
  bool Pre(const TypeParamDecl &parameter) { return list(std::get<Name>(parameter.t)); }
  bool Pre(const Enumerator &value) { return declareIn(getOpen(), std::get<0>(value.t).v); }
  bool Pre(const NamelistStmt::Group &group) { return declareIn(getOpen(), std::get<0>(group.t)); }
  bool Pre(const StructureStmt &header) {
    return !std::get<0>(header.t) || declareIn(getOpen(), *std::get<0>(header.t));
  }
  bool Pre(const CommonStmt::Block &block) {
    const std::optional<Name> &name = std::get<0>(block.t);
    getOpen().declares.push_back("/" + (name ? name->ToString() : ""));
    if (name)
      skip(spell(*name));
    return true;
  }
  bool Pre(const DerivedTypeStmt &header) { return declareIn(getOpen(1), std::get<1>(header.t)); }
  void Post(const DerivedTypeStmt &) { getOpen(1).traits |= getOpen().traits; }
  bool Pre(const GenericSpec &spec) {
    Piece &generic = getOpen(getOpen().kind == Kind::Frame ? 1 : 0);
    generic.traits |= Piece::Generic;
    generic.declares.push_back(getKey(spec));
    return false;
  }
  bool Pre(const TypeBoundProcDecl &binding) {
    const auto &[name, procedure] = binding.t;
    list(name);
    prepare(spell(name)) = {};
    if (procedure)
      skip(spell(name));
    return true;
  }
  bool Pre(const TypeBoundProcedureStmt::WithInterface &deferred) {
    visitName(spell(deferred.interfaceName));
    for (const Name &name : deferred.bindingNames)
      list(name);
    return false;
  }
  bool Pre(const TypeBoundGenericStmt &generic) {
    // An operator is used without a mention, so it stays with its type.
    if (const auto *name = std::get_if<Name>(&std::get<1>(generic.t).value().u)) {
      classify(Kind::Binding);
      declare(getOpen(), spell(*name));
    }
    for (const Name &specific : std::get<2>(generic.t)) {
      prepare(spell(specific)).role = Role::Component;
      visitName(spell(specific));
    }
    return false;
  }

  // Executable statements.
  bool Pre(const ActionStmt &) { return classify(Kind::Action); }
  bool Pre(const IfStmt &) { return classify(Kind::Construct); }
  bool Pre(const PrintStmt &) { return classify(Kind::Output); }
  bool Pre(const WriteStmt &) { return classify(Kind::Output); }
  bool Pre(const StmtFunctionStmt &) { return classify(Kind::StatementFunction); }
  bool Pre(const LabelDoStmt &loop) {
    getOpen().lastLabel = std::get<Label>(loop.t);
    return classify(Kind::LabelDo);
  }
  bool Pre(const AssignmentStmt &) { return classify(Kind::Assignment); }
  bool Pre(const PointerAssignmentStmt &assignment) {
    expose(std::get<Expr>(assignment.t));
    return true;
  }
  bool Pre(const DeallocateStmt &statement) {
    for (const AllocateObject &object : std::get<0>(statement.t))
      if (const auto *name = std::get_if<Name>(&object.u))
        prepare(spell(*name)).isFreed = true;
    return true;
  }
  bool Pre(const Selector &selector) {
    if (const auto *value = std::get_if<Expr>(&selector.u))
      expose(*value);
    return true;
  }
  bool Pre(const Association &alias) { return declareIn(getOpen(1), std::get<Name>(alias.t)); }
  bool Pre(const SelectTypeStmt &select) {
    return !std::get<1>(select.t) || declareIn(getOpen(1), *std::get<1>(select.t));
  }
  bool Pre(const SelectRankStmt &select) {
    return !std::get<1>(select.t) || declareIn(getOpen(1), *std::get<1>(select.t));
  }
  bool Pre(const IoUnit &unit) {
    if (const auto *variable = std::get_if<Variable>(&unit.u))
      getOpen().operands = {locate(spell(variable->GetSource()))};
    else if (const auto *value = std::get_if<Indirection<Expr>>(&unit.u))
      getOpen().operands = {locate(spell(value->value().source))};
    return true;
  }

  // References.
  static const Expr *getValue(const ActualArgSpec &argument) {
    const auto *value = std::get_if<Indirection<Expr>>(&std::get<ActualArg>(argument.t).u);
    return value ? &value->value() : nullptr;
  }
  /// Where `value` is a variable, it may be defined from here.
  Mention *expose(const Expr &value) {
    if (!std::holds_alternative<Indirection<Designator>>(value.u) &&
        !std::holds_alternative<Indirection<FunctionReference>>(value.u))
      return nullptr;
    Mention &mention = prepare(spell(value.source));
    mention.mayBeSet = true;
    return &mention;
  }
  StringRef visitCall(const Call &call, Role role) {
    const auto &callee = std::get<ProcedureDesignator>(call.t).u;
    const auto *name = std::get_if<Name>(&callee);
    if (name)
      prepare(spell(*name)).role = role;
    for (const ActualArgSpec &argument : std::get<1>(call.t))
      if (Mention *mention = getValue(argument) ? expose(*getValue(argument)) : nullptr) {
        mention->isArgument =
            spell(getValue(argument)->source).find_first_of("%(") == StringRef::npos;
        mention->appliedTo = name && role == Role::Applied ? name->ToString() : "";
      }
    return spell(name ? *name : std::get<ProcComponentRef>(callee).v.thing.component);
  }
  bool Pre(const CallStmt &call) {
    getOpen().name = visitCall(call.call, Role::Called);
    for (const ActualArgSpec &argument : std::get<1>(call.call.t))
      if (const Expr *value = getValue(argument))
        getOpen().operands.push_back(locate(spell(value->source)));
    return classify(Kind::Call);
  }
  bool Pre(const FunctionReference &reference) {
    StringRef name = visitCall(reference.v, Role::Applied);
    if (name != "selected_real_kind" && name != "ieee_selected_real_kind")
      return true;
    KindInquiry inquiry{locate(spell(reference.source)), {}, {}};
    for (const ActualArgSpec &argument : std::get<1>(reference.v.t)) {
      const std::optional<Keyword> &keyword = std::get<0>(argument.t);
      StringRef dummy = keyword             ? spell(keyword->v)
                        : inquiry.range     ? "radix"
                        : inquiry.precision ? "r"
                                            : "p";
      if (getValue(argument) && dummy != "radix")
        (dummy == "p" ? inquiry.precision : inquiry.range) =
            locate(spell(getValue(argument)->source));
    }
    outline.kindInquiries.push_back(inquiry);
    return true;
  }
  bool Pre(const StructureComponent &selection) {
    prepare(spell(selection.component)).role = Role::Component;
    return true;
  }
  bool Pre(const RealLiteralConstant &literal) {
    if (!literal.kind)
      visitReal(spell(literal.real.source));
    return true;
  }
};
// NOLINTEND(readability-identifier-naming)
} // namespace

Outline graupel::frontend::makeOutline(const Program &program, StringRef text) {
  Visitor visitor(text);
  Walk(program, visitor);
  return visitor.finish();
}
