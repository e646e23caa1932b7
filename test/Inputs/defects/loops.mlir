// Each function has one defect, or is the corrected form of the function before it.

func.func @one_accumulator(%x: memref<2048xf32>, %y: memref<2048xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %step = arith.constant 8 : index
  %size = arith.constant 2048 : index
  %zero = arith.constant dense<0.0> : vector<8xf32>
  %sum = scf.for %i = %c0 to %size step %step iter_args(%partial = %zero) -> vector<8xf32> {
    %a = vector.load %x[%i] : memref<2048xf32>, vector<8xf32>
    %b = vector.load %y[%i] : memref<2048xf32>, vector<8xf32>
    %next = vector.fma %a, %b, %partial : vector<8xf32>
    scf.yield %next : vector<8xf32>
  }
  %result = vector.reduction <add>, %sum : vector<8xf32> into f32
  return %result : f32
}

func.func @eight_accumulators(%x: memref<4096xf32>, %y: memref<4096xf32>) -> vector<64xf32> {
  %c0 = arith.constant 0 : index
  %step = arith.constant 64 : index
  %size = arith.constant 4096 : index
  %zero = arith.constant dense<0.0> : vector<64xf32>
  %sum = scf.for %i = %c0 to %size step %step iter_args(%partial = %zero) -> vector<64xf32> {
    %a = vector.load %x[%i] : memref<4096xf32>, vector<64xf32>
    %b = vector.load %y[%i] : memref<4096xf32>, vector<64xf32>
    %next = vector.fma %a, %b, %partial : vector<64xf32>
    scf.yield %next : vector<64xf32>
  }
  return %sum : vector<64xf32>
}

func.func @unvectorized(%x: memref<4096xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 4096 : index
  %half = arith.constant 0.5 : f32
  scf.for %i = %c0 to %size step %c1 {
    %a = memref.load %x[%i] : memref<4096xf32>
    %b = arith.mulf %a, %half : f32
    memref.store %b, %x[%i] : memref<4096xf32>
  } {loop_annotation = #llvm.loop_annotation<vectorize = <disable = true>, unroll = <disable = true>>}
  return
}

func.func @column_order(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %x, %c0 : memref<?x?xf32>
  %columns = memref.dim %x, %c1 : memref<?x?xf32>
  scf.for %j = %c0 to %columns step %c1 {
    scf.for %i = %c0 to %rows step %c1 {
      %a = memref.load %x[%i, %j] : memref<?x?xf32>
      %b = arith.addf %a, %a : f32
      memref.store %b, %y[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

func.func @row_order(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %x, %c0 : memref<?x?xf32>
  %columns = memref.dim %x, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %a = memref.load %x[%i, %j] : memref<?x?xf32>
      %b = arith.addf %a, %a : f32
      memref.store %b, %y[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// The size of the buffer changes in each iteration, so it cannot be hoisted.
func.func @allocation(%x: memref<128x128xf32>, %y: memref<128x128xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 128 : index
  scf.for %i = %c1 to %size step %c1 {
    %row = memref.alloc(%i) : memref<?xf32>
    scf.for %j = %c0 to %i step %c1 {
      %a = memref.load %x[%i, %j] : memref<128x128xf32>
      %b = arith.mulf %a, %a : f32
      memref.store %b, %row[%j] : memref<?xf32>
    }
    scf.for %j = %c0 to %i step %c1 {
      %a = memref.load %row[%j] : memref<?xf32>
      %b = arith.addf %a, %a : f32
      memref.store %b, %y[%i, %j] : memref<128x128xf32>
    }
    memref.dealloc %row : memref<?xf32>
  }
  return
}

func.func private @cbrtf(f32) -> f32

func.func @library_call(%x: memref<256xf32>, %y: memref<256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 256 : index
  scf.for %i = %c0 to %size step %c1 {
    %a = memref.load %x[%i] : memref<256xf32>
    %b = func.call @cbrtf(%a) : (f32) -> f32
    memref.store %b, %y[%i] : memref<256xf32>
  }
  return
}
