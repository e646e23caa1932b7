// RUN: %opt %s --pass-pipeline='builtin.module(bench-simplify-math)' | FileCheck %s

// CHECK-LABEL: func.func @square(
// CHECK-NOT:     math.fpowi
// CHECK:         %[[SQUARE:.*]] = arith.mulf %arg0, %arg0
// CHECK-NEXT:    return %[[SQUARE]]
func.func @square(%x: f32) -> f32 {
  %two = arith.constant 2 : i32
  %square = math.fpowi %x, %two : f32, i32
  return %square : f32
}

// The polynomial is evaluated in f32.
// CHECK-LABEL: func.func @approximate(
// CHECK:         arith.extf %arg0 : f16 to f32
// CHECK-NOT:     math.exp
// CHECK:         arith.mulf {{.*}} : f32
// CHECK-NOT:     math.exp
// CHECK:         arith.truncf {{.*}} : f32 to f16
func.func @approximate(%x: f16) -> f16 {
  %y = math.exp %x fastmath<afn> : f16
  return %y : f16
}

// An op without `afn` is not approximated, and `math.sin` is only on vectors.
// CHECK-LABEL: func.func @exact(
// CHECK-NEXT:    math.exp
// CHECK-NEXT:    math.sin
// CHECK-NEXT:    return
func.func @exact(%x: f32) -> f32 {
  %y = math.exp %x fastmath<nnan> : f32
  %z = math.sin %y fastmath<afn> : f32
  return %z : f32
}
