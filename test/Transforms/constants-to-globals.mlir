// RUN: %opt %s --pass-pipeline='builtin.module(bench-constants-to-globals{min-count=3})' | FileCheck %s
// RUN: %opt %s --pass-pipeline='builtin.module(bench-constants-to-globals{min-count=4})' \
// RUN:   | FileCheck %s --check-prefix=FEW
// RUN: %opt %s --pass-pipeline='builtin.module(bench-constants-to-globals{min-count=3},one-shot-bufferize)' \
// RUN:   | FileCheck %s --check-prefix=COPY

// FEW-NOT: memref.global

// Equal constants share a global.
// CHECK-DAG: memref.global "private" constant @[[ONES:.*]] : memref<4xf32> = dense<1.0{{.*}}> {alignment = 64
// CHECK-DAG: memref.global "private" constant @[[TWOS:.*]] : memref<4xf32> = dense<2.0{{.*}}> {alignment = 64
// CHECK:     memref.get_global @[[ONES]]
// CHECK:     memref.get_global @[[TWOS]]
// CHECK:     memref.get_global @[[ONES]]

// An op that updates a constant writes to a copy.
// COPY: %[[BUFFER:.*]] = memref.alloc
// COPY: linalg.add {{.*}} outs(%[[BUFFER]]
func.func @f() -> tensor<4xf32> {
  %a = arith.constant dense<1.0> : tensor<4xf32>
  %b = arith.constant dense<2.0> : tensor<4xf32>
  %c = arith.constant dense<1.0> : tensor<4xf32>
  %r = linalg.add ins(%a, %b : tensor<4xf32>, tensor<4xf32>) outs(%c : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
