//===- BenchAttributes.td - The bench attributes -----------*- tablegen -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef BENCH_DIALECT_BENCHATTRIBUTES_TD
#define BENCH_DIALECT_BENCHATTRIBUTES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Bench_Dialect : Dialect {
  let name = "bench";
  let cppNamespace = "::bench";
  let summary = "Timing harnesses and probes";
  let description = [{
    The timed code is nested in a region, and the ops declare memory effects, so
    no upstream pass deletes, merges or reorders it.
  }];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let extraClassDeclaration = "void registerAttributes();";
}

class Bench_Attr<string name, string attrMnemonic>
    : AttrDef<Bench_Dialect, name> {
  let mnemonic = attrMnemonic;
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

class FlagParameter<string desc> : DefaultValuedParameter<"bool", "false", desc>;

def LayerParameter
    : StringRefParameter<"The path of the user's layer, or empty", "\"\"">;

// A list in square brackets, which may be omitted if it is empty.
class ListParameter<string element, string desc>
    : OptionalArrayRefParameter<element, desc> {
  let parser = "parseList<" # element # ">($_parser)";
  let printer = "printList($_printer, $_self)";
}

def RangeParameter : AttrOrTypeParameter<"::mlir::DenseF64ArrayAttr",
    "The lower and upper bound of the elements"> {
  let printer = "printRange($_printer, nullptr, $_self)";
}

def FillPatternParameter : DefaultValuedParameter<"::bench::FillPattern",
    "::bench::FillPattern::Uniform", "The fill pattern, as on `bench.argument`"> {
  let parser = "parseFillPattern($_parser)";
  let printer = "$_printer.printKeywordOrString(getFillPatternName($_self))";
}

def Bench_InputAttr : Bench_Attr<"Input", "input"> {
  let summary = "The generated input of a function argument";
  let description = [{
    The value of the argument attribute `bench.input`. It is computed before
    bufferization, which loses the facts `tensor` and `overwritten`.
    `bench-instrument-functions` turns it into a `bench.argument`.

    ```mlir
    #bench.input<range = [0.0, 50.0], sizes = [8], pattern = sorted>
    ```
  }];
  let parameters = (ins
    RangeParameter:$range,
    ListParameter<"int64_t", "The size of each dimension">:$sizes,
    FillPatternParameter:$pattern,
    FlagParameter<"The matrix is made diagonally dominant">:$diagonal,
    FlagParameter<"The argument was a tensor, so it is no output">:$tensor,
    FlagParameter<"Every element is written before any is read">:$overwritten);
}

def Bench_SourceOpAttr : Bench_Attr<"SourceOp", "source_op"> {
  let summary = "An op of the source model that a node implements";
  let parameters = (ins
    StringRefParameter<"The op's name and shapes">:$op,
    StringRefParameter<"Its `line:column`, or empty if unknown">:$position,
    AttrOrTypeParameter<"int64_t", "Its id in the model, or -1 if unknown">:$id,
    AttrOrTypeParameter<"int64_t", "The hash of the model's ops">:$model_hash,
    LayerParameter:$layer);
  let genVerifyDecl = 0;
}

def Bench_NodeAttr : Bench_Attr<"Node", "node"> {
  let summary = "One row of a function's node table";
  let description = [{
    An element of the `nodes` of a `bench.measure`. Its index is the node's id.

    ```mlir
    #bench.node<name = "linalg.fill", kind = "linalg.fill", shapes = "4xf32",
                location = "model.mlir:3:5", line = 3, probes = 1>
    ```
  }];
  let parameters = (ins
    StringRefParameter<"The name in reports">:$name,
    StringRefParameter<"The name of the costliest op">:$kind,
    StringRefParameter<"The operand shapes of the first op">:$shapes,
    StringRefParameter<"`file:line:column`, or empty if unknown">:$location,
    AttrOrTypeParameter<"int64_t", "The line, or 0 if unknown">:$line,
    DefaultValuedParameter<"int64_t", "-1",
        "The id of the enclosing loop or call, or -1">:$parent,
    AttrOrTypeParameter<"int64_t",
        "The number of probes per execution; 0 if it is not timed">:$probes,
    FlagParameter<"The `nodes` option selected it">:$selected,
    FlagParameter<"The default schedule left it as scalar loops">:$fallback,
    FlagParameter<"It runs on the host of a GPU program">:$host,
    ListParameter<"int64_t", "The cost model's tags of its ops">:$costs,
    ListParameter<"::bench::SourceOpAttr", "Its source ops">:$sources,
    LayerParameter:$layer);
}

def Bench_GlobalAttr : Bench_Attr<"Global", "global"> {
  let summary = "A mutable global that the runtime records or restores";
  let description = [{
    An element of the `globals` of a `bench.measure`.

    ```mlir
    #bench.global<symbol = @cache, type = memref<64xf32>, output = true>
    ```
  }];
  let parameters = (ins
    AttrOrTypeParameter<"::mlir::FlatSymbolRefAttr", "The global">:$symbol,
    AttrOrTypeParameter<"::mlir::Type", "The type of its storage">:$type,
    FlagParameter<"A call may write it">:$output,
    FlagParameter<"It is restored before each call">:$restored,
    FlagParameter<"It is restored before `setup`">:$restored_for_setup,
    FlagParameter<"It is resident on the device">:$on_device);
}

#endif // BENCH_DIALECT_BENCHATTRIBUTES_TD
