// RUN: transformd opt
// REFERENCE: differs, since it leaves an alias in a foreign body undefined, and refuses foreign types in a memref
#shift = affine_map<(i) -> (i + 1)>
!element = complex<f32>
"x.op"() {layout = #x.layout<#shift, "#shift", !element>, buffer = memref<2x!x.token, #x.shared>} : () -> ()
{-# dialect_resources: {x: {blob: "0x0100000007"}} #-}
