// RUN: transformd opt -transform-interpreter -split-input-file -verify-diagnostics

// A path of string and type keys.
!op = !transform.any_op
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
    "CPU" = #dlti.target_device_spec<"cache" = #dlti.map<"L1" = 32768, i8 = 64 : i32>>>} {
  // expected-remark @below {{found 64 : i32}}
  func.func private @f()
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %p = transform.dlti.query ["CPU", "cache", i8] at %op : (!op) -> !transform.any_param
    transform.debug.emit_param_as_remark %p, "found" at %op : !transform.any_param, !op
    transform.yield
  }
}

// -----

// A missing key.
!op = !transform.any_op
// expected-note @below {{key "GPU" has no DLTI-mapping}}
module attributes {dlti.target_system_spec = #dlti.target_system_spec<
    "CPU" = #dlti.target_device_spec<"cache" = #dlti.map<"L1" = 32768, i8 = 64 : i32>>>} {
  // expected-error @below {{target op of failed DLTI query}}
  func.func private @f()
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{'transform.dlti.query' op failed to apply}}
    %p = transform.dlti.query ["GPU"] at %op : (!op) -> !transform.any_param
    transform.yield
  }
}
