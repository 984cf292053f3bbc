// RUN: transformd opt -split-input-file -verify-diagnostics

func.func @f(%t: tensor<?xf32>, %n: index) {
  // expected-error @below {{dynamic sizes not needed when copying a tensor}}
  %0 = bufferization.alloc_tensor(%n) copy(%t) : tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<6xf32>, %m: memref<6xf32>) {
  // expected-error @below {{'bufferization.materialize_in_destination' op 'writable' must be specified if and only if the destination is of memref type}}
  bufferization.materialize_in_destination %t in %m : (tensor<6xf32>, memref<6xf32>) -> ()
  return
}

// -----

func.func @f(%m: memref<6xf32>, %c: i1) {
  // expected-error @below {{'bufferization.dealloc' op must have the same number of conditions as memrefs to deallocate}}
  bufferization.dealloc (%m : memref<6xf32>) if (%c, %c)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{'tensor.empty' op attribute 'bufferization.manual_deallocation' can be used only on ops that have an allocation and/or free side effect}}
  %0 = tensor.empty() {bufferization.manual_deallocation} : tensor<6xf32>
  return
}
