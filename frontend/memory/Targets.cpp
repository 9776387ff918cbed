#include "frontend/memory/Targets.h"

#include "frontend/memory/Association.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

/// The values in which two targets of one form may differ, starting with the condition.
static SmallVector<Value *> getFields(Variable &target) {
  SmallVector<Value *> fields = {&target.present};
  for (Values *list : {&target.lowers, &target.extents, &target.origins, &target.view.offsets})
    llvm::append_range(fields, llvm::make_pointer_range(*list));
  for (View::Axis &axis : target.view.axes)
    fields.push_back(&axis.stride);
  return fields;
}

static bool haveSameForm(const Variable &left, const Variable &right) {
  auto getForm = [](const Variable &target) {
    return std::tie(target.object, target.view.association, target.view.direct, target.length,
                    target.substring, target.readGuard, target.writeGuard);
  };
  return getForm(left) == getForm(right) &&
         llvm::equal(left.view.axes, right.view.axes, [](View::Axis one, View::Axis other) {
           return one.subscript == other.subscript;
         });
}

static Variable *findForm(std::vector<Variable> &targets, const Variable &form) {
  auto found = llvm::find_if(targets, [&](const Variable &in) { return haveSameForm(in, form); });
  return found == targets.end() ? nullptr : &*found;
}

/// Hoists the values that a target needs besides its fields.
static bool hoistForm(const Variable &target, function_ref<bool(Value)> hoistValue) {
  auto hoistAll = [&](Variable part) {
    return llvm::all_of(getFields(part), [&](Value *in) { return !*in || hoistValue(*in); }) &&
           hoistForm(part, hoistValue);
  };
  if (const Association *association = target.view.association.get()) {
    const Variable &actual = association->actual;
    if (!hoistAll(actual) || (actual.parent && !hoistAll(*actual.parent)) ||
        !llvm::all_of(llvm::concat<const Value>(association->arrayExtents, association->start,
                                                association->extents),
                      hoistValue))
      return false;
  }
  return !target.object->targets || llvm::all_of(target.object->targets->variables, hoistAll);
}

std::optional<Targets> frontend::getTargets(FoldingBuilder &emit, const Symbol &contents) {
  if (const auto *targets = std::get_if<Targets>(&contents))
    return *targets;
  if (std::holds_alternative<Null>(contents))
    return Targets();
  const auto *variable = std::get_if<Variable>(&contents);
  if (!variable || variable->view.vectorSubscripts)
    return std::nullopt;
  Variable target = *variable;
  target.parent = nullptr;
  target.placeInParent.clear();
  if (!target.present)
    target.present = emit.boolean(true);
  for (View::Axis &axis : target.view.axes)
    if (!axis.stride)
      axis.stride = emit.index(0);
  return Targets{{target}};
}

static Symbol simplifyTargets(Targets targets) {
  std::erase_if(targets.variables, [](const Variable &in) { return getConstant(in.present) == 0; });
  return targets.variables.empty() ? Symbol(Null()) : Symbol(std::move(targets));
}

static Value declareScalar(OpBuilder &builder, Location loc, const Object &descriptor, Type type) {
  return sdf::TransientOp::create(builder, loc, sdf::ArrayType::get(type.getContext(), {}, type),
                                  descriptor.name, ValueRange());
}

static Value readScalar(FoldingBuilder &emit, Value scalar) {
  return sdf::ReadOp::create(emit, emit.loc, sdf::getArrayType(scalar).getElementType(), scalar,
                             ValueRange());
}

/// One field after `op`. It is null for a region in which it does not matter.
static Value mergeField(FoldingBuilder &emit, Operation *op, const Object &descriptor,
                        Values sides) {
  Value some = sides.front() ? sides.front() : sides.back();
  bool differ = sides.front() && sides.back() && !areEquivalent(sides.front(), sides.back());
  if (!differ && succeeded(hoist(some, op, op)))
    return some;
  Value initial = emit.number(some.getType(), 0);
  SmallVector<unsigned, 2> inner;
  for (auto [region, value] : llvm::enumerate(sides))
    if (value && failed(hoist(value, op, op)))
      inner.push_back(region);
    else if (value)
      initial = value;
  if (inner.empty()) {
    Value condition = cast<scf::IfOp>(op).getCondition();
    for (auto [region, value] : llvm::enumerate(sides))
      if (value == condition || value == emit.negate(condition))
        value = emit.boolean((value == condition) == (region == 0));
    return emit.select(condition, sides[0], sides[1]);
  }

  OpBuilder builder(op);
  Value scalar = declareScalar(builder, emit.loc, descriptor, some.getType());
  sdf::WriteOp::create(builder, emit.loc, initial, scalar, ValueRange());
  for (unsigned region : inner) {
    Block &block = op->getRegion(region).front();
    builder.setInsertionPoint(&block, isa<scf::IfOp>(op) ? std::prev(block.end()) : block.end());
    sdf::WriteOp::create(builder, emit.loc, sides[region], scalar, ValueRange());
  }
  return readScalar(emit, scalar);
}

Symbol frontend::mergeTargets(FoldingBuilder &emit, Operation *op, const Object &descriptor,
                              ArrayRef<const Symbol *> sides) {
  Opaque unknown{"what '" + descriptor.name +
                 "' refers to here cannot be followed; set it outside "
                 "any IF or loop that does not also hold its uses"};
  SmallVector<Targets, 2> inputs;
  Targets merged;
  for (const Symbol *side : sides) {
    std::optional<Targets> targets = side ? getTargets(emit, *side) : Targets();
    if (!targets)
      return std::holds_alternative<Opaque>(*side) ? *side : unknown;
    for (const Variable &target : targets->variables) {
      if (!hoistForm(target, [&](Value value) { return succeeded(hoist(value, op, op)); }))
        return unknown;
      if (!findForm(merged.variables, target))
        merged.variables.push_back(target);
    }
    inputs.push_back(std::move(*targets));
  }

  for (Variable &target : merged.variables) {
    SmallVector<Value *> fields = getFields(target);
    SmallVector<Values> values(fields.size(), Values(sides.size()));
    for (auto [region, input] : llvm::enumerate(inputs))
      if (Variable *own = findForm(input.variables, target))
        for (auto [list, field] : llvm::zip_equal(values, getFields(*own)))
          list[region] = *field;
      else if (sides[region])
        values.front()[region] = emit.boolean(false);
    for (auto [field, list] : llvm::zip(fields, values))
      *field = mergeField(emit, op, descriptor, list);
  }
  return simplifyTargets(std::move(merged));
}

FailureOr<bool> CarriedTargets::widen(const Symbol &contents, Operation *loop, Operation *before) {
  // Storage that is new in each attempt at the loop would be added for ever.
  constexpr size_t kMostForms = 8;
  std::optional<Targets> targets = getTargets(emit, contents);
  if (!targets)
    return failure();
  auto hoistValue = [&](Value value) { return succeeded(hoist(value, loop, before)); };
  bool widened = false;
  auto require = [&](Value &field, Value value) {
    if (field && !areEquivalent(field, value)) {
      field = nullptr;
      widened = true;
    }
  };
  for (Variable &form : forms)
    if (!findForm(targets->variables, form))
      require(form.present, emit.boolean(false));
  for (Variable &target : targets->variables) {
    if (Variable *form = findForm(forms, target)) {
      for (auto [field, value] : llvm::zip_equal(getFields(*form), getFields(target)))
        require(*field, *value);
      continue;
    }
    // An allocatable has one allocation at a time, so all iterations can share the storage.
    Object &object = *target.object;
    bool isOwned = descriptor.isAllocatable && object.owner == &descriptor &&
                   object.kind == Object::Kind::Numeric;
    bool lasts = forms.size() < kMostForms && hoistForm(target, hoistValue);
    forEachLeaf(object, [&](Object &leaf) {
      if (leaf.kind == Object::Kind::Character)
        lasts &= leaf.allocated == 0;
      else if (leaf.container && isDefinedIn(leaf.container, loop))
        lasts &= isOwned && hoistValue(leaf.container);
    });
    if (!lasts)
      return failure();
    for (Value *field : getFields(forms.emplace_back(target)))
      if (!hoistValue(*field))
        *field = nullptr;
    if (!isEmpty)
      require(forms.back().present, emit.boolean(false));
    widened = true;
  }
  isEmpty = false;
  return widened;
}

SmallVector<Object *> CarriedTargets::getOwnedObjects() const {
  SmallVector<Object *> owned;
  for (const Variable &form : forms)
    if (descriptor.isAllocatable && form.object->owner == &descriptor && form.object->container)
      owned.push_back(form.object);
  return owned;
}

void CarriedTargets::declare(const Symbol &initial) {
  scalars.clear();
  for (Variable &form : forms)
    for (Value *field : getFields(form))
      if (!*field) {
        Type type = field == &form.present ? Type(emit.getI1Type()) : emit.getIndexType();
        scalars.push_back(declareScalar(emit, emit.loc, descriptor, type));
        sdf::WriteOp::create(emit, emit.loc, emit.number(type, 0), scalars.back(), ValueRange());
      }
  write(initial);
}

void CarriedTargets::write(const Symbol &contents) {
  Targets targets = getTargets(emit, contents).value_or(Targets());
  ArrayRef<Value> rest = scalars;
  for (Variable &form : forms) {
    Variable *target = findForm(targets.variables, form);
    for (auto [position, field] : llvm::enumerate(getFields(form))) {
      Value scalar = *field ? Value() : rest.consume_front();
      if (scalar && (target || position == 0))
        sdf::WriteOp::create(emit, emit.loc,
                             target ? *getFields(*target)[position] : emit.boolean(false), scalar,
                             ValueRange());
    }
  }
}

Symbol CarriedTargets::read() {
  Targets targets{forms};
  ArrayRef<Value> rest = scalars;
  for (Variable &target : targets.variables)
    for (Value *field : getFields(target))
      if (!*field) {
        Value scalar = rest.consume_front();
        *field = readScalar(emit, scalar);
        // The loop's own writes come last. Until then, this keeps the read from seeming invariant.
        sdf::WriteOp::create(emit, emit.loc, *field, scalar, ValueRange());
      }
  return simplifyTargets(std::move(targets));
}
