; What LLVM calls to round to bfloat on a CPU with no instruction for it. GCC's library has these
; only from release 13. They are weak, since no call is there yet when `opt` drops unused functions.
define weak hidden bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %half = add i32 %odd, 32767
  %sum = add i32 %bits, %half
  %nearest = lshr i32 %sum, 16
  %quiet = or i32 %high, 64
  %is.nan = fcmp uno float %x, %x
  %chosen = select i1 %is.nan, i32 %quiet, i32 %nearest
  %short = trunc i32 %chosen to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}

; An inexact float is made odd, so that the second rounding meets no false tie.
define weak hidden bfloat @__truncdfbf2(double %x) {
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %size = call double @llvm.fabs.f64(double %x)
  %back.size = call double @llvm.fabs.f64(double %back)
  %is.past = fcmp ogt double %back.size, %size
  %is.inexact = fcmp one double %back, %x
  %past = zext i1 %is.past to i32
  %inexact = zext i1 %is.inexact to i32
  %bits = bitcast float %near to i32
  %cut = sub i32 %bits, %past
  %odd = or i32 %cut, %inexact
  %float = bitcast i32 %odd to float
  %result = call bfloat @__truncsfbf2(float %float)
  ret bfloat %result
}
