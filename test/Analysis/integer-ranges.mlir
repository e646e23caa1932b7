// DEFINE: %{ranges} = bench-opt %s --emit=mlir --entry
// RUN: bench-opt %inputs/embedding.mlir --emit=mlir | grep 'bench.argument 1 in .0.000000e+00, 4.095000e+03.'

// RUN: %expect-exit 1 bench-opt %inputs/embedding.mlir --input=ids=-1 | grep 'elements of arg1 are out of range: the index -1'
// RUN: %expect-exit 1 bench-opt %inputs/embedding.mlir --input=ids=4096 | grep 'index 4096 is beyond a size of 4096'
// RUN: %bench-once %inputs/embedding.mlir --input=ids=4095

// RUN: %{ranges}=shifted | FileCheck %s --check-prefix=SHIFTED
// SHIFTED: bench.argument 1 in [3.000000e+00, 1.200000e+01]
func.func @shifted(%table: memref<10xf32>, %id: i32) -> f32 {
  %three = arith.constant 3 : i32
  %row = arith.subi %id, %three : i32
  %x = call @look_up(%table, %row) : (memref<10xf32>, i32) -> f32
  return %x : f32
}

func.func private @look_up(%table: memref<10xf32>, %row: i32) -> f32 {
  %index = arith.index_cast %row : i32 to index
  %x = memref.load %table[%index] : memref<10xf32>
  return %x : f32
}

// An --input value outside the valid range is an error; a --fill value is replaced by a valid one.
// RUN: %expect-exit 1 bench-opt %s --entry=shifted --input=id=13 | grep 'index 10 is beyond a size of 10'
// RUN: %bench-once %s --entry=divides --fill=zeros

// RUN: %{ranges}=divides | FileCheck %s --check-prefix=DIVIDES
// DIVIDES: bench.argument 0 in [-1.000000e+02, 1.000000e+02]
// DIVIDES: bench.argument 1 in [1.000000e+00, 1.000000e+02]
func.func @divides(%x: tensor<999xi32>, %y: tensor<999xi32>) -> tensor<999xi32> {
  %z = arith.divsi %x, %y : tensor<999xi32>
  return %z : tensor<999xi32>
}

// RUN: %{ranges}=bounded | FileCheck %s --check-prefix=BOUNDED
// BOUNDED: bench.argument 0 in [4.000000e+03, 4.000000e+03]
func.func @bounded(%n: index, %x: memref<4000xindex>) {
  affine.for %i = 0 to %n {
    affine.store %i, %x[%i] : memref<4000xindex>
  }
  return
}

// RUN: %expect-exit 1 bench-opt %s --entry=pointer_chase | FileCheck %s --check-prefix=CHASE
// CHASE: error: cannot derive valid values for arg0
// CHASE: note: pass --input=arg0=
// RUN: %bench-once %s --entry=pointer_chase --input=next=1,2,3,0
func.func @pointer_chase(%next: memref<4xindex>) -> index {
  %c0 = arith.constant 0 : index
  %last = affine.for %i = 0 to 100 iter_args(%current = %c0) -> index {
    %step = memref.load %next[%current] : memref<4xindex>
    affine.yield %step : index
  }
  return %last : index
}

// RUN: %expect-exit 1 bench-opt %s --entry=unranked | grep 'cannot make arg0 .* neither its rank nor its sizes'
func.func @unranked(%x: memref<*xf32>) -> index {
  %rank = memref.rank %x : memref<*xf32>
  return %rank : index
}

// The columns are read only inside a loop whose bounds are data.
// RUN: %{ranges}=sparse | FileCheck %s --check-prefix=SPARSE
// SPARSE: bench.argument 0 in [0.000000e+00, 5.000000e+01]
// SPARSE: bench.argument 1 in [0.000000e+00, 6.000000e+00]
func.func @sparse(%rows: memref<2xindex>, %columns: memref<50xindex>, %x: memref<7xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = memref.load %rows[%c0] : memref<2xindex>
  %to = memref.load %rows[%c1] : memref<2xindex>
  scf.for %k = %from to %to step %c1 {
    %column = memref.load %columns[%k] : memref<50xindex>
    memref.store %k, %x[%column] : memref<7xindex>
  }
  return
}

// The access runs only for values of %i that the interpreter's first pass does not use.
// RUN: %{ranges}=guarded | FileCheck %s --check-prefix=GUARDED
// GUARDED: bench.argument 0 in [0.000000e+00, 5.900000e+01]
func.func @guarded(%i: index, %x: memref<60xindex>) {
  %c50 = arith.constant 50 : index
  %isLarge = arith.cmpi sgt, %i, %c50 : index
  scf.if %isLarge {
    memref.store %i, %x[%i] : memref<60xindex>
  }
  return
}

// Each column of %coordinates is checked against the size of its own dimension.
// RUN: %bench-once %s --entry=pairs --input=coordinates=0,90,1,80
func.func @pairs(%x: tensor<2x99xf32>, %coordinates: tensor<2x2xindex>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = linalg.map outs(%y : tensor<2xf32>) (%unused: f32) {
    %k = linalg.index 0 : index
    %i = tensor.extract %coordinates[%k, %c0] : tensor<2x2xindex>
    %j = tensor.extract %coordinates[%k, %c1] : tensor<2x2xindex>
    %v = tensor.extract %x[%i, %j] : tensor<2x99xf32>
    linalg.yield %v : f32
  }
  return %r : tensor<2xf32>
}
