// RUN: transformd opt -allow-unregistered-dialect -canonicalize -split-input-file
// REFERENCE: differs, it drops the first loop and sends the other loops' tiles to the wrong outputs
func.func @span_wider_than_its_type() {
  %low = arith.constant -100 : i8
  %high = arith.constant 100 : i8
  %step = arith.constant 10 : i8
  scf.for %i = %low to %high step %step : i8 {
    "test.use"(%i) : (i8) -> ()
  }
  return
}

// -----

func.func @updates_out_of_order(%t: tensor<8xf32>, %p: tensor<1xf32>, %q: tensor<1xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %loose = tensor.cast %t : tensor<8xf32> to tensor<?xf32>
  %r:2 = scf.forall (%i) in (8) shared_outs(%a = %loose, %b = %loose) -> (tensor<?xf32>, tensor<?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %q into %b[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
      tensor.parallel_insert_slice %p into %a[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return %r#0, %r#1 : tensor<?xf32>, tensor<?xf32>
}

// -----

func.func @one_iteration_out_of_order(%t: tensor<8xf32>, %p: tensor<1xf32>, %q: tensor<1xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%a = %t, %b = %t) -> (tensor<8xf32>, tensor<8xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %q into %b[0] [1] [1] : tensor<1xf32> into tensor<8xf32>
      tensor.parallel_insert_slice %p into %a[0] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  }
  return %r#0, %r#1 : tensor<8xf32>, tensor<8xf32>
}
