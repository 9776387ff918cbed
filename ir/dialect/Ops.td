// The operations of the sdf dialect.
#ifndef GRAUPEL_IR_DIALECT_OPS_TD
#define GRAUPEL_IR_DIALECT_OPS_TD

include "ir/dialect/Dialect.td"
include "mlir/IR/OpAsmInterface.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/FunctionInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/LoopLikeInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Sdf_Op<string mnemonic, list<Trait> traits = []> : Op<Sdf_Dialect, mnemonic, traits>;

class ElementOf<string container, string value> : TypesMatchWith<
    value # " is an element of the container", container, value,
    "::llvm::cast<::graupel::sdf::ArrayType>($_self).getElementType()">;

defvar NamesResults = DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmResultNames"]>;

def ProgramOp : Sdf_Op<"program", [
    FunctionOpInterface, IsolatedFromAbove, NoTerminator, SingleBlock,
    HasParent<"::mlir::ModuleOp">,
    DeclareOpInterfaceMethods<OpAsmOpInterface, ["getAsmBlockArgumentNames"]>]> {
  let summary = "an entry that a library offers";
  let description = [{
    The operations of the body are the program's states, and run in order. Each argument has an
    `sdf.name`. It is a scalar input (`f32`, `f64`, `i32`, `i64`, or `i1` for a LOGICAL), or a
    container with an `sdf.intent` of `in`, `out` or `inout`. A LOGICAL container has `i32` elements
    and is marked `sdf.logical`. Elements of an `out` container that are not written keep their
    values. A container that is written overlaps no other argument.

    ```mlir
    sdf.program @clear(%x: !sdf.array<f64> {sdf.intent = "out", sdf.name = "x"}) {
      %zero = arith.constant 0.0 : f64
      sdf.write %zero, %x[] : <f64>
    }
    ```
  }];
  let arguments = (ins SymbolNameAttr:$sym_name, TypeAttrOf<FunctionType>:$function_type,
                       OptionalAttr<DictArrayAttr>:$arg_attrs,
                       OptionalAttr<DictArrayAttr>:$res_attrs,
                       OptionalAttr<StrAttr>:$fortran_module,
                       OptionalAttr<StrArrayAttr>:$dropped_guards);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$name)>];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// Appends an argument. A scalar's intent must be `In`.
    ::mlir::BlockArgument addArgument(::llvm::StringRef name, ::mlir::Type type, Intent intent,
                                      ::mlir::Location loc);
    ::llvm::StringRef getArgumentName(unsigned index);
    Intent getIntent(unsigned index);
    bool isLogical(unsigned index);

    ::llvm::ArrayRef<::mlir::Type> getArgumentTypes() { return getFunctionType().getInputs(); }
    ::llvm::ArrayRef<::mlir::Type> getResultTypes() { return {}; }
    ::mlir::Region *getCallableRegion() { return &getRegion(); }
    ::mlir::Block *getBody() { return &getRegion().front(); }
  }];
}

def TransientOp : Sdf_Op<"transient", [NamesResults]> {
  let summary = "a container that the program owns";
  let description = [{
    Its contents start undefined and live to the end of the enclosing block, so a transient inside
    a loop is private to each iteration. There is one operand for each `?` extent; a negative
    extent counts as 0.

    ```mlir
    %flux = sdf.transient "flux"(%n) : <?x4xf64>
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<Index>:$extents);
  let results = (outs Res<Sdf_Array, "", [MemAlloc]>:$result);
  let assemblyFormat = "$name (`` `(` $extents^ `)`)? attr-dict `:` type($result)";
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def TableOp : Sdf_Op<"table", [Pure, NamesResults]> {
  let summary = "a constant container";
  let description = [{
    The values are listed flat, first dimension fastest.

    ```mlir
    %weights = sdf.table "weights" dense<[0.25, 0.5, 0.25]> : tensor<3xf64> as <3xf64>
    ```
  }];
  let arguments = (ins StrAttr:$name, ElementsAttr:$values);
  let results = (outs Sdf_Array:$result);
  let assemblyFormat = "$name $values attr-dict `as` type($result)";
  let hasVerifier = 1;
}

def ExtentOp : Sdf_Op<"extent", [Pure]> {
  let summary = "the size of one dimension of a container";
  let description = [{
    Dimensions count from 0.

    ```mlir
    %columns = sdf.extent %t, 0 : <?x?xf64>
    ```
  }];
  let arguments = (ins Sdf_Array:$container, I32Attr:$dimension);
  let results = (outs Index:$result);
  let assemblyFormat = "$container `,` $dimension attr-dict `:` type($container)";
  let hasVerifier = 1;
  let hasCanonicalizeMethod = 1;
}

def ShapeOp : Sdf_Op<"shape", [HasParent<"ProgramOp">]> {
  let summary = "declares an explicit-shape argument";
  let description = [{
    The source declares this argument with these extents, which depend on scalar arguments only.
    The generated Fortran module declares it likewise.

    ```mlir
    sdf.shape %t[%columns, %levels] : <?x?xf64>
    ```
  }];
  let arguments = (ins Sdf_Array:$container, Variadic<Index>:$extents);
  let assemblyFormat = "$container `[` $extents `]` attr-dict `:` type($container)";
  let hasVerifier = 1;
}

def ExpectOp : Sdf_Op<"expect", [HasParent<"ProgramOp">, SameVariadicOperandSize]> {
  let summary = "a check of an argument's bounds";
  let description = [{
    If the condition holds, the argument must contain the box from `first` to `last`. A library
    makes all these checks before it does any work, so the operands depend only on scalar
    arguments and extents.

    ```mlir
    sdf.expect %t[%i0, %k0] to [%i1, %k1] if %nonempty : <?x?xf64>
    ```
  }];
  let arguments = (ins Sdf_Array:$container, Variadic<Index>:$first, Variadic<Index>:$last,
                       I1:$condition);
  let assemblyFormat = [{
    $container `[` $first `]` `to` ` ` `[` $last `]` `if` $condition attr-dict `:` type($container)
  }];
  let hasVerifier = 1;
}

def ReadOp : Sdf_Op<"read", [ElementOf<"container", "result">]> {
  let summary = "reads one element";
  let description = [{
    ```mlir
    %value = sdf.read %t[%i, %k] : <?x?xf64>
    ```
  }];
  let arguments = (ins Arg<Sdf_Array, "", [MemRead]>:$container, Variadic<Index>:$indices);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$container `[` $indices `]` attr-dict `:` type($container)";
  let hasVerifier = 1;
  let hasFolder = 1;
}

def WriteOp : Sdf_Op<"write", [ElementOf<"container", "value">,
                               DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let summary = "writes one element, or reduces into it";
  let description = [{
    With `add`, `min` or `max`, the value is combined with the element. The iterations of a map may
    reduce into one element; the result is that of taking them in order.

    ```mlir
    sdf.write %value, %t[%i, %k] : <?x?xf64>
    sdf.write max %value, %peak[] : <f64>
    ```
  }];
  let arguments = (ins AnyType:$value, Sdf_Array:$container, Variadic<Index>:$indices,
                       OptionalAttr<Sdf_Reduction>:$reduction);
  let builders = [OpBuilder<(ins "::mlir::Value":$value, "::mlir::Value":$container,
                                 "::mlir::ValueRange":$indices), [{
    build($_builder, $_state, value, container, indices, ReductionAttr());
  }]>];
  let assemblyFormat = [{
    ($reduction^)? $value `,` $container `[` $indices `]` attr-dict `:` type($container)
  }];
  let hasVerifier = 1;
}

def AppendOp : Sdf_Op<"append"> {
  let summary = "adds an index to a list";
  let description = [{
    Increments the count and writes the value at that place in the list, which must have room.
    The iterations of a map may append to one list; the order of the entries is then unspecified.

    ```mlir
    sdf.append %i, %list, %count : <?xi32>, <index>
    ```
  }];
  let arguments = (ins Index:$value, Arg<Sdf_Array, "", [MemWrite]>:$list,
                       Arg<Sdf_Array, "", [MemRead, MemWrite]>:$count);
  let assemblyFormat = "$value `,` $list `,` $count attr-dict `:` type($list) `,` type($count)";
  let hasVerifier = 1;
}

// The loops keep their bounds from LoopLikeOpInterface, whose users take an upper bound as exclusive.
def MapOp : Sdf_Op<"map", [
    RecursiveMemoryEffects, SameVariadicOperandSize, SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<LoopLikeOpInterface, ["getLoopInductionVars"]>,
    DeclareOpInterfaceMethods<RegionBranchOpInterface>, HasParallelRegion]> {
  let summary = "a parallel loop of any rank";
  let description = [{
    Runs its body once for each combination of its indices, in any order or at once. Each range is
    that of a Fortran DO: both ends count, and the step is not 0. No iteration
    touches an element that another writes, except to reduce into it or append to it.

    Two attributes tell the CPU back end how to run it. `threads = N` deals the iterations to
    threads, at least N at a time. `vector = N` runs N iterations of the last index in the lanes of
    one vector, together with everything that is nested in them.

    ```mlir
    sdf.map "points" %k = %k0 to %k1 step %c1, %i = %i0 to %i1 step %c1 {
      sdf.write %zero, %t[%i, %k] : <?x?xf64>
    } {threads = 64, vector = 8}
    ```
  }];
  let arguments = (ins StrAttr:$label, Variadic<Index>:$lowers, Variadic<Index>:$uppers,
                       Variadic<Index>:$steps,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive]>>:$threads,
                       OptionalAttr<ConfinedAttr<I64Attr, [IntPositive, IntMaxValue<64>]>>:$vector);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$label, "::mlir::ValueRange":$lowers,
                                 "::mlir::ValueRange":$uppers, "::mlir::ValueRange":$steps)>];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    unsigned getRank() { return getLowers().size(); }
    ::mlir::Block::BlockArgListType getIndices() { return getBody()->getArguments(); }
  }];
}

def ScanOp : Sdf_Op<"scan", [
    RecursiveMemoryEffects, SingleBlockImplicitTerminator<"YieldOp">,
    DeclareOpInterfaceMethods<LoopLikeOpInterface, [
      "getLoopInductionVars", "getInitsMutable", "getRegionIterArgs", "getYieldedValuesMutable",
      "getLoopResults"]>,
    DeclareOpInterfaceMethods<RegionBranchOpInterface, ["getEntrySuccessorOperands"]>]> {
  let summary = "a sequential loop that carries values";
  let description = [{
    Runs its body for each index of a Fortran DO range, in order. The carried values start as given,
    are replaced by what each iteration yields, and end as the results.

    ```mlir
    %total = sdf.scan "levels" %k = %k0 to %k1 step %c1 carry(%sum = %zero) -> (f64) {
      %value = sdf.read %q[%k] : <?xf64>
      %next = arith.addf %sum, %value : f64
      sdf.yield %next : f64
    }
    ```
  }];
  let arguments = (ins StrAttr:$label, Index:$lower, Index:$upper, Index:$step,
                       Variadic<AnyType>:$initial);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let skipDefaultBuilders = 1;
  let builders = [OpBuilder<(ins "::llvm::StringRef":$label, "::mlir::Value":$lower,
                                 "::mlir::Value":$upper, "::mlir::Value":$step,
                                 CArg<"::mlir::ValueRange", "{}">:$inits)>];
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let hasCanonicalizeMethod = 1;
  let extraClassDeclaration = [{
    ::mlir::BlockArgument getIndex() { return getBody()->getArgument(0); }
    ::mlir::Block::BlockArgListType getCarried() { return getBody()->getArguments().drop_front(); }
    ::mlir::Operation *getYield() { return getBody()->getTerminator(); }
  }];
}

def YieldOp : Sdf_Op<"yield", [Pure, ReturnLike, Terminator, ParentOneOf<["MapOp", "ScanOp"]>]> {
  let summary = "ends an iteration";
  let description = [{ Gives the values that a scan carries on. Without any, it is not printed. }];
  let arguments = (ins Variadic<AnyType>:$values);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, ::mlir::ValueRange()); }]>];
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

def GuardOp : Sdf_Op<"guard", [Pure, NamesResults]> {
  let summary = "names a condition that the scientist has declared optional";
  let description = [{
    Passes its operand through. Switching the guard off replaces it with true, or with false if it
    is `negated`. The fingerprint is a hash of how the source computes the condition.

    ```mlir
    %wet = sdf.guard "WET" %condition {fingerprint = "5c1d09e2"}
    ```
  }];
  let arguments = (ins StrAttr:$name, I1:$condition, UnitAttr:$negated,
                       OptionalAttr<StrAttr>:$fingerprint);
  let results = (outs I1:$result);
  let assemblyFormat = "$name (`negated` $negated^)? $condition attr-dict";
  let hasVerifier = 1;
}

def ChooseOp : Sdf_Op<"choose", [Pure]> {
  let summary = "chooses between two ways to the same result";
  let description = [{
    Holds if the measure is below the limit. The two sides of a branch on it give the same bits, and
    differ only in speed. `what` says what is measured.

    ```mlir
    %small = sdf.choose "columns" %columns below 20000
    ```
  }];
  let arguments = (ins StrAttr:$what, Index:$measure, I64Attr:$limit);
  let results = (outs I1:$result);
  let assemblyFormat = "$what $measure `below` $limit attr-dict";
}

def LanesOp : Sdf_Op<"lanes", [MemoryEffects<[MemRead]>]> {
  let summary = "how many iterations have come here together";
  let description = [{
    In a vector map on a CPU, the number of active lanes. Anywhere else it is 1. It is meant for
    `sdf.choose`.

    ```mlir
    %active = sdf.lanes
    ```
  }];
  let results = (outs Index:$result);
  let assemblyFormat = "attr-dict";
}

def FailOp : Sdf_Op<"fail", [MemoryEffects<[MemWrite]>]> {
  let summary = "ends the call with an error";
  let description = [{
    The library returns a status and this message, and its outputs are then unspecified. Of the
    iterations of a map that fail, the lowest is reported; the first index is the most significant.

    `place` is the file and line in the source. `indices` names the source's loops around it,
    outermost first, and the last operands are their values. Both are added to the message. Any
    operands before those are the call's reply, as in `sdf.reply`.

    ```mlir
    sdf.fail "negative density"
    sdf.fail "negative density"(%k, %i : index, index) {indices = ["k", "i"], place = "air.f90:12"}
    ```
  }];
  let arguments = (ins StrAttr:$message, Variadic<AnyTypeOf<[AnyInteger, Index, AnyFloat]>>:$values,
                       OptionalAttr<StrAttr>:$place, OptionalAttr<StrArrayAttr>:$indices);
  let builders = [OpBuilder<(ins "::llvm::StringRef":$message,
                                 CArg<"::mlir::ValueRange", "{}">:$reply), [{
    build($_builder, $_state, message, reply, ::mlir::StringAttr(), ::mlir::ArrayAttr());
  }]>];
  let assemblyFormat = "$message (`` `(` $values^ `:` type($values) `)`)? attr-dict";
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    unsigned getNumIndices() { return getIndices() ? getIndices()->size() : 0; }
    ::mlir::OperandRange getReply() { return getValues().drop_back(getNumIndices()); }
  }];
}

def ReplyOp : Sdf_Op<"reply", [MemoryEffects<[MemWrite]>, HasParent<"ProgramOp">]> {
  let summary = "leaves numbers for the caller, outside the arguments";
  let description = [{
    The library keeps these numbers in the context, where the generated Fortran module finds them.
    They tell it which text a CHARACTER argument gets; the program's `sdf.interface` says how.

    ```mlir
    sdf.reply %text, %steps : i32, i32
    ```
  }];
  let arguments = (ins Variadic<AnyTypeOf<[AnyInteger, Index, AnyFloat]>>:$values);
  let assemblyFormat = "$values attr-dict `:` type($values)";
  let hasVerifier = 1;
}

#endif
