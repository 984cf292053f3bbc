; Keeps a new thread off its maker's core. In a virtual machine Linux often starts it there, and a
; loop of a few milliseconds then ends before it moves. Only glibc has the call that says so.
declare i32 @sched_getcpu()
declare i32 @sched_getaffinity(i32, i64, ptr)
declare extern_weak i32 @pthread_attr_setaffinity_np(ptr, i64, ptr)

define internal void @transformd.place(ptr %attributes) {
entry:
  %cores = alloca [16 x i64]
  %error = call i32 @sched_getaffinity(i32 0, i64 128, ptr %cores)
  %own = call i32 @sched_getcpu()
  %has.cores = icmp eq i32 %error, 0
  %has.own = icmp ult i32 %own, 1024
  %has.call = icmp ne ptr @pthread_attr_setaffinity_np, null
  %is.known = and i1 %has.cores, %has.own
  %is.possible = and i1 %is.known, %has.call
  br i1 %is.possible, label %exclude, label %done
exclude:
  %number = zext i32 %own to i64
  %word = lshr i64 %number, 6
  %bit = and i64 %number, 63
  %at = getelementptr i64, ptr %cores, i64 %word
  %before = load i64, ptr %at
  %mask = shl i64 1, %bit
  %others = xor i64 %mask, -1
  %after = and i64 %before, %others
  store i64 %after, ptr %at
  ; With no core left no thread starts, and the caller does all of the work.
  %ignored = call i32 @pthread_attr_setaffinity_np(ptr %attributes, i64 128, ptr %cores)
  br label %done
done:
  ret void
}
