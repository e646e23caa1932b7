// RUN: %opt %s --pass-pipeline='builtin.module(bench-restrict-tensors)' | FileCheck %s
// RUN: %bench-once %s --entry=written_later --input=m=1,2,3,4 --save-outputs=%t
// RUN: %python -c "import numpy; assert numpy.load('%t/result0.npy').tolist() == [2, 4, 6, 8]"

// CHECK-LABEL: func @last_access
// CHECK-NOT: memref.copy
// CHECK: bufferization.to_tensor %alloc restrict writable
func.func @last_access(%v: f32) -> tensor<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  linalg.fill ins(%v : f32) outs(%m : memref<4xf32>)
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %t : tensor<4xf32>
}

// torch-mlir's tm-tensor-bufferize puts the op before the writes.
// CHECK-LABEL: func @uninitialized
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: bufferization.to_tensor %alloc restrict writable
func.func @uninitialized(%v: f32) -> tensor<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  linalg.fill ins(%v : f32) outs(%m : memref<4xf32>)
  return %t : tensor<4xf32>
}

// CHECK-LABEL: func @read_only
// CHECK-NEXT: bufferization.to_tensor %arg0 restrict :
func.func @read_only(%m: memref<4xf32>) -> tensor<4xf32> {
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %t : tensor<4xf32>
}

// CHECK-LABEL: func @written_later
// CHECK: memref.copy %arg0, %[[COPY:.*]] :
// CHECK-NEXT: bufferization.to_tensor %[[COPY]] restrict writable
func.func @written_later(%m: memref<?xf32>, %v: f32) -> tensor<?xf32> {
  %t = bufferization.to_tensor %m : memref<?xf32> to tensor<?xf32>
  linalg.fill ins(%v : f32) outs(%m : memref<?xf32>)
  %r = arith.addf %t, %t : tensor<?xf32>
  return %r : tensor<?xf32>
}

// Each iteration reads the elements that the previous one left.
// CHECK-LABEL: func @in_loop
// CHECK: scf.for
// CHECK: memref.copy
func.func @in_loop(%n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<4xf32>
  scf.for %i = %c0 to %n step %c1 {
    %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
    %u = tensor.insert %v into %t[%i] : tensor<4xf32>
  }
  return
}

// CHECK-LABEL: func @two_tensors
// CHECK: memref.copy
// CHECK-NEXT: bufferization.to_tensor
// CHECK-NEXT: bufferization.to_tensor %alloc restrict writable
func.func @two_tensors(%v: f32) -> (tensor<4xf32>, tensor<4xf32>) {
  %m = memref.alloc() : memref<4xf32>
  linalg.fill ins(%v : f32) outs(%m : memref<4xf32>)
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %u = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  return %t, %u : tensor<4xf32>, tensor<4xf32>
}
