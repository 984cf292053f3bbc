// RUN: transformd opt -canonicalize

func.func @at_both_widths(%x: index, %y: index) -> (index, index, index, i1, i1, i1, i1, index, index) {
  %big = index.constant 4294967298
  %two = index.constant 2
  %zero = index.constant 0
  %0 = index.add %big, %two
  %1 = index.divu %big, %two
  %a = index.mul %two, %x
  %2 = index.mul %a, %two
  %m = index.maxs %x, %two
  %3 = index.cmp sgt(%m, %zero)
  %4 = index.cmp ne(%m, %zero)
  %5 = index.cmp sgt(%m, %two)
  %d = index.sub %x, %y
  %6 = index.cmp eq(%zero, %d)
  %n = arith.constant -1 : i8
  %7 = index.castu %n : i8 to index
  %8 = index.sizeof
  return %0, %1, %2, %3, %4, %5, %6, %7, %8 : index, index, index, i1, i1, i1, i1, index, index
}
