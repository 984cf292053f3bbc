// RUN: transformd opt -one-shot-bufferize=bufferize-function-boundaries -verify-diagnostics -split-input-file

func.func @f(%t: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{op was not bufferized}}
  %0 = arith.negf %t : tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

func.func @f(%m: memref<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{to_tensor ops without `restrict` are not supported by One-Shot Analysis}}
  %0 = bufferization.to_tensor %m : memref<8xf32> to tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

func.func @f(%t: tensor<8xf32>, %u: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  // expected-error @below {{not bufferizable under the given constraints: cannot avoid RaW conflict}}
  %0 = bufferization.materialize_in_destination %t in %u : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0, %u : tensor<8xf32>, tensor<8xf32>
}

// -----

func.func @f(%t: tensor<8xf32>, %u: tensor<8xf32> {bufferization.writable = false}) -> tensor<8xf32> {
  // expected-error @below {{not bufferizable under the given constraints: would write to read-only buffer}}
  %0 = bufferization.materialize_in_destination %t in %u : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

func.func @f(%t: tensor<8xf32>, %u: tensor<8xf32>, %p: i1) -> tensor<8xf32> {
  %0 = scf.while (%a = %t) : (tensor<8xf32>) -> tensor<8xf32> {
    // expected-error @below {{Condition arg #0 is not equivalent to the corresponding iter bbArg}}
    scf.condition(%p) %u : tensor<8xf32>
  } do {
  ^bb0(%a: tensor<8xf32>):
    scf.yield %a : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}

// -----

func.func @f(%t: tensor<8xf32>, %v: vector<4xf32>, %mask: vector<4xi1>, %i: index) -> (tensor<8xf32>, tensor<8xf32>) {
  // expected-error @below {{'vector.mask' op body must bufferize in-place}}
  %0 = vector.mask %mask { vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<8xf32> } : vector<4xi1> -> tensor<8xf32>
  return %0, %t : tensor<8xf32>, tensor<8xf32>
}
