// RUN: transformd opt -mlir-elide-elementsattrs-if-larger=3 -mlir-print-elementsattrs-with-hex-if-larger=2 -mlir-elide-resource-strings-if-larger=16
"x.op"() {
  decimal = dense<[1, 2]> : tensor<2xi8>, hex = dense<[1, 2, 3]> : tensor<3xi8>,
  large = dense<[1, 2, 3, 4]> : tensor<4xi8>, splat = dense<1> : tensor<400xi8>,
  sparse = sparse<[[0, 1], [1, 1]], [1, 2]> : tensor<2x2xi8>,
  kept = dense_resource<kept> : tensor<2xi8>, long = dense_resource<long> : tensor<3xi8>
} : () -> ()
{-# dialect_resources: {builtin: {kept: "0x010000000102", long: "0x01000000010203"}} #-}
