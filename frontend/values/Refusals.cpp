#include "frontend/values/Refusals.h"

using namespace mlir;
using namespace graupel;
using namespace graupel::frontend;

static constexpr StringLiteral kObjectionAttr = "objection";
static constexpr StringLiteral kAbsent =
    "this uses an argument that is absent, or an array without storage; test it with PRESENT, "
    "ALLOCATED or ASSOCIATED first";

Opaque Refusals::add(const Twine &message) {
  list.push_back({emit.getPlace(), message.str()});
  return {};
}

/// A conforming program never takes a branch that uses what is absent.
static bool isInBranch(FoldingBuilder &emit) {
  Operation *parent = emit.getInsertionBlock()->getParentOp();
  return isa<scf::IfOp>(parent) || parent->getParentOfType<scf::IfOp>();
}

void Refusals::addUse(const Symbol &symbol) {
  if (const auto *opaque = std::get_if<Opaque>(&symbol)) {
    if (!opaque->objection.empty())
      add(opaque->objection);
  } else if (!std::holds_alternative<Null>(symbol)) {
    add("this form of expression is not supported; assign its parts to numeric variables first");
  } else if (!isInBranch(emit)) {
    add(kAbsent);
  }
}

Value Refusals::defer(const Symbol &symbol, Type type) {
  StringRef objection;
  if (const auto *opaque = std::get_if<Opaque>(&symbol))
    objection = opaque->objection;
  else if (std::holds_alternative<Null>(symbol) && isInBranch(emit))
    return emit.number(type, 0);
  else if (std::holds_alternative<Null>(symbol))
    objection = kAbsent;
  else
    addUse(symbol);
  // Unlike poison, this operation folds into nothing.
  auto standIn = UnrealizedConversionCastOp::create(emit, emit.getPlace(), type, ValueRange());
  standIn->setAttr(kObjectionAttr, emit.getStringAttr(objection));
  return standIn.getResult(0);
}

void Refusals::addSurvivors(Operation *root) {
  root->walk([&](UnrealizedConversionCastOp standIn) {
    StringRef objection = standIn->getAttrOfType<StringAttr>(kObjectionAttr);
    if (!objection.empty()) {
      list.push_back({standIn.getLoc(), objection.str()});
      return;
    }
    // Its cause has been reported, or lies on a path that no run takes.
    OpBuilder builder(standIn);
    standIn.replaceAllUsesWith(arith::ConstantOp::create(builder, shorten(standIn.getLoc()),
                                                         builder.getZeroAttr(standIn.getType(0))));
    standIn.erase();
  });
}
