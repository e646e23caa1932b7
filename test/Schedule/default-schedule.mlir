// RUN: %opt %s --pass-pipeline='builtin.module(bench-default-schedule{vector-bits=256 registers=16})' | FileCheck %s

// CHECK: memref.global "private" constant @filter.packed : memref<576xf32>
memref.global "private" constant @filter : memref<16x4x3x3xf32> = dense<1.0>

// Twelve accumulators, two vectors and a broadcast fit sixteen registers.
// CHECK-LABEL: @matmul
// CHECK: :12 = scf.for {{.*}} -> (vector<8xf32>,
// CHECK: arith.mulf {{.*}} fastmath<contract> : vector<8xf32>
func.func @matmul(%a: memref<48x32xf32>, %b: memref<32x64xf32>, %c: memref<48x64xf32>) {
  linalg.matmul ins(%a, %b : memref<48x32xf32>, memref<32x64xf32>) outs(%c : memref<48x64xf32>)
  return
}

// CHECK-LABEL: @small_image
// CHECK: memref.get_global @filter.packed
// CHECK: vector.load
func.func @small_image(%x: memref<1x4x4x4xf32>, %y: memref<1x16x2x2xf32>) {
  %filter = memref.get_global @filter : memref<16x4x3x3xf32>
  linalg.conv_2d_nchw_fchw ins(%x, %filter : memref<1x4x4x4xf32>, memref<16x4x3x3xf32>) outs(%y : memref<1x16x2x2xf32>)
  return
}

// CHECK-LABEL: @elementwise
// CHECK: math.exp {{.*}} fastmath<afn> : vector<16xf32>
// CHECK: vector.maskedload {{.*}} vector<16xf32>
// CHECK-COUNT-2: vector.store {{.*}} vector<8xf32>
func.func @elementwise(%x: memref<1003xf32>) {
  linalg.exp ins(%x : memref<1003xf32>) outs(%x : memref<1003xf32>)
  return
}

// CHECK-LABEL: @in_loop
// CHECK: affine.for
// CHECK: math.exp {{.*}} : vector<16xf32>
func.func @in_loop(%x: memref<1024xf32>) {
  affine.for %i = 0 to 2 {
    linalg.exp ins(%x : memref<1024xf32>) outs(%x : memref<1024xf32>)
  }
  return
}

// The epilogue follows each tile, inside the loops of the matmul.
// CHECK-LABEL: @epilogue
// CHECK: scf.execute_region
// CHECK-NOT: scf.execute_region
// CHECK: arith.mulf
// CHECK-NOT: scf.execute_region
// CHECK: math.absf
// CHECK-LABEL: @epilogue_overwrites_input
// CHECK-COUNT-2: scf.execute_region
// CHECK-LABEL: @epilogue_transposes
// CHECK-COUNT-2: scf.execute_region
!square = memref<32x32xf32>
func.func @epilogue(%a: !square, %c: !square) {
  linalg.matmul ins(%a, %a : !square, !square) outs(%c : !square)
  linalg.abs ins(%c : !square) outs(%c : !square)
  return
}
func.func @epilogue_overwrites_input(%a: !square, %c: !square) {
  linalg.matmul ins(%a, %a : !square, !square) outs(%c : !square)
  linalg.abs ins(%c : !square) outs(%a : !square)
  return
}
func.func @epilogue_transposes(%a: !square, %c: !square) -> !square {
  linalg.matmul ins(%a, %a : !square, !square) outs(%c : !square)
  %d = memref.alloc() : !square
  linalg.transpose ins(%c : !square) outs(%d : !square) permutation = [1, 0]
  return %d : !square
}

// All panels share one scratch buffer.
// CHECK-LABEL: @packed_panels
// CHECK-NOT: scf.for
// CHECK: %[[PANEL:.*]] = memref.alloc
// CHECK: } {loop_annotation
// CHECK: memref.dealloc %[[PANEL]]
// CHECK-NEXT: scf.yield
func.func @packed_panels(%a: memref<48x512xf32>, %b: memref<512x64xf32>, %c: memref<48x64xf32>) {
  linalg.matmul ins(%a, %b : memref<48x512xf32>, memref<512x64xf32>) outs(%c : memref<48x64xf32>)
  return
}

// LLVM vectorizes the outer loop, which it can do only if it may unroll the inner one.
// CHECK-LABEL: @short_reduction
// CHECK-NOT: {{vector|loop_annotation}}
// CHECK: return
func.func @short_reduction(%x: memref<8192x6xi32>, %y: memref<8192xi32>) {
  linalg.reduce { arith.addi } ins(%x : memref<8192x6xi32>) outs(%y : memref<8192xi32>) dimensions = [1]
  return
}

// CHECK-LABEL: @unchanged
// CHECK-COUNT-2: linalg.exp
func.func @unchanged(%x: memref<1024xf32>, %tiny: memref<4xf32>) {
  linalg.exp ins(%tiny : memref<4xf32>) outs(%tiny : memref<4xf32>)
  %shifted = memref.subview %x[1] [1000] [1] : memref<1024xf32> to memref<1000xf32, strided<[1], offset: 1>>
  %start = memref.subview %x[0] [1000] [1] : memref<1024xf32> to memref<1000xf32, strided<[1]>>
  linalg.exp ins(%start : memref<1000xf32, strided<[1]>>) outs(%shifted : memref<1000xf32, strided<[1], offset: 1>>)
  return
}
