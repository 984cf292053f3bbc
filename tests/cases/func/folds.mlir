// RUN: transformd opt -canonicalize

func.func private @callee(i32) -> i32

func.func @known_callee(%x: i32) -> (i32) {
  %f = func.constant @callee : (i32) -> i32
  %there = builtin.unrealized_conversion_cast %x : i32 to f32
  %back = builtin.unrealized_conversion_cast %there : f32 to i32
  %0 = func.call_indirect %f(%back) : (i32) -> i32
  return %0 : i32
}
