; What `memref.copy` calls for buffers that are not contiguous. An argument is {rank, descriptor},
; and a descriptor is {allocated, aligned, offset, sizes..., strides...}.
define internal void @memrefCopy(i64 %bytes, ptr %source, ptr %target) alwaysinline {
  %rank = load i64, ptr %source
  %s.at = getelementptr i64, ptr %source, i64 1
  %t.at = getelementptr i64, ptr %target, i64 1
  %s = load ptr, ptr %s.at
  %t = load ptr, ptr %t.at
  %from = call ptr @transformd.first(ptr %s, i64 %bytes)
  %to = call ptr @transformd.first(ptr %t, i64 %bytes)
  %sizes = getelementptr i64, ptr %s, i64 3
  %t.sizes = getelementptr i64, ptr %t, i64 3
  %from.strides = getelementptr i64, ptr %sizes, i64 %rank
  %to.strides = getelementptr i64, ptr %t.sizes, i64 %rank
  call void @transformd.copy(i64 %bytes, i64 %rank, ptr %sizes, ptr %from, ptr %from.strides, ptr %to, ptr %to.strides)
  ret void
}

define internal ptr @transformd.first(ptr %descriptor, i64 %bytes) {
  %aligned.at = getelementptr i64, ptr %descriptor, i64 1
  %offset.at = getelementptr i64, ptr %descriptor, i64 2
  %aligned = load ptr, ptr %aligned.at
  %offset = load i64, ptr %offset.at
  %skipped = mul i64 %offset, %bytes
  %first = getelementptr i8, ptr %aligned, i64 %skipped
  ret ptr %first
}

define internal void @transformd.copy(i64 %bytes, i64 %rank, ptr %sizes, ptr %from, ptr %from.strides, ptr %to, ptr %to.strides) {
entry:
  %is.element = icmp eq i64 %rank, 0
  br i1 %is.element, label %run, label %dimension
dimension:
  %size = load i64, ptr %sizes
  %from.stride = load i64, ptr %from.strides
  %to.stride = load i64, ptr %to.strides
  %is.last = icmp eq i64 %rank, 1
  %from.is.dense = icmp eq i64 %from.stride, 1
  %to.is.dense = icmp eq i64 %to.stride, 1
  %are.dense = and i1 %from.is.dense, %to.is.dense
  %is.run = and i1 %is.last, %are.dense
  br i1 %is.run, label %run, label %loop
run:
  %count = phi i64 [1, %entry], [%size, %dimension]
  %length = mul i64 %count, %bytes
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %length, i1 false)
  ret void
loop:
  %i = phi i64 [0, %dimension], [%next, %body]
  %is.left = icmp slt i64 %i, %size
  br i1 %is.left, label %body, label %done
body:
  %scaled = mul i64 %i, %bytes
  %from.skipped = mul i64 %scaled, %from.stride
  %to.skipped = mul i64 %scaled, %to.stride
  %from.i = getelementptr i8, ptr %from, i64 %from.skipped
  %to.i = getelementptr i8, ptr %to, i64 %to.skipped
  %inner = sub i64 %rank, 1
  %inner.sizes = getelementptr i64, ptr %sizes, i64 1
  %inner.from = getelementptr i64, ptr %from.strides, i64 1
  %inner.to = getelementptr i64, ptr %to.strides, i64 1
  call void @transformd.copy(i64 %bytes, i64 %inner, ptr %inner.sizes, ptr %from.i, ptr %inner.from, ptr %to.i, ptr %inner.to)
  %next = add i64 %i, 1
  br label %loop
done:
  ret void
}
