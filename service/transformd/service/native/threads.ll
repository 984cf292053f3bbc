; Runs `task(context, i)` for each i below `count`, on up to `threads` threads, the caller's among
; them. Each takes the next chunk when it is free. A job is {task, context, count, chunk, next}.
declare i32 @pthread_attr_init(ptr)
declare i32 @pthread_attr_destroy(ptr)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare i32 @pthread_join(i64, ptr)

@transformd.is.inside = internal thread_local global i1 false

define internal void @transformd.parallel(ptr %task, ptr %context, i64 %count, i64 %threads) {
entry:
  %job = alloca [5 x i64]
  %handles = alloca i64, i64 %threads
  %attributes = alloca [16 x i64] ; larger than any system's pthread_attr_t
  %shares = mul i64 %threads, 16
  %share = sdiv i64 %count, %shares
  %chunk = call i64 @llvm.smax.i64(i64 %share, i64 1)
  %context.at = getelementptr i64, ptr %job, i64 1
  %count.at = getelementptr i64, ptr %job, i64 2
  %chunk.at = getelementptr i64, ptr %job, i64 3
  %next.at = getelementptr i64, ptr %job, i64 4
  store ptr %task, ptr %job
  store ptr %context, ptr %context.at
  store i64 %count, ptr %count.at
  store i64 %chunk, ptr %chunk.at
  store i64 0, ptr %next.at
  ; A loop in a function that a parallel loop calls stays on its thread.
  %flag = call ptr @llvm.threadlocal.address.p0(ptr @transformd.is.inside)
  %was.inside = load i1, ptr %flag
  %useful = call i64 @llvm.smin.i64(i64 %threads, i64 %count)
  %wanted = select i1 %was.inside, i64 1, i64 %useful
  %made = call i32 @pthread_attr_init(ptr %attributes)
  call void @transformd.place(ptr %attributes)
  br label %start
start:
  %running = phi i64 [1, %entry], [%more, %create]
  %is.short = icmp slt i64 %running, %wanted
  br i1 %is.short, label %create, label %work
create:
  %handle.at = getelementptr i64, ptr %handles, i64 %running
  %error = call i32 @pthread_create(ptr %handle.at, ptr %attributes, ptr @transformd.work, ptr %job)
  %more = add i64 %running, 1
  %has.started = icmp eq i32 %error, 0
  br i1 %has.started, label %start, label %work
work:
  %freed = call i32 @pthread_attr_destroy(ptr %attributes)
  %ignored = call ptr @transformd.work(ptr %job)
  store i1 %was.inside, ptr %flag
  br label %wait
wait:
  %i = phi i64 [1, %work], [%i.next, %join]
  %is.left = icmp slt i64 %i, %running
  br i1 %is.left, label %join, label %done
join:
  %at = getelementptr i64, ptr %handles, i64 %i
  %handle = load i64, ptr %at
  %joined = call i32 @pthread_join(i64 %handle, ptr null)
  %i.next = add i64 %i, 1
  br label %wait
done:
  ret void
}

define internal ptr @transformd.work(ptr %job) {
entry:
  %flag = call ptr @llvm.threadlocal.address.p0(ptr @transformd.is.inside)
  store i1 true, ptr %flag
  %context.at = getelementptr i64, ptr %job, i64 1
  %count.at = getelementptr i64, ptr %job, i64 2
  %chunk.at = getelementptr i64, ptr %job, i64 3
  %next.at = getelementptr i64, ptr %job, i64 4
  %task = load ptr, ptr %job
  %context = load ptr, ptr %context.at
  %count = load i64, ptr %count.at
  %chunk = load i64, ptr %chunk.at
  br label %take
take:
  %first = atomicrmw add ptr %next.at, i64 %chunk monotonic
  %after = add i64 %first, %chunk
  %end = call i64 @llvm.smin.i64(i64 %after, i64 %count)
  %is.left = icmp slt i64 %first, %count
  br i1 %is.left, label %run, label %done
run:
  %i = phi i64 [%first, %take], [%i.next, %run]
  call void %task(ptr %context, i64 %i)
  %i.next = add i64 %i, 1
  %is.more = icmp slt i64 %i.next, %end
  br i1 %is.more, label %run, label %take
done:
  ret ptr null
}
