// RUN: transformd opt

func.func @flags_and_names(%i: i32, %f: f32, %v: vector<4xf32>, %m: vector<4xi1>, %s: f8E8M0FNU) -> (i8) {
  %0 = arith.addi %i, %i overflow<nuw, nsw> : i32
  %1 = arith.divsi %0, %i exact : i32
  %2 = arith.mulf %f, %f fastmath<ninf,nnan> {note} : f32
  %3 = arith.truncf %2 toward_zero fastmath<fast> : f32 to f16
  %4 = arith.extf %3 fastmath<none> : f16 to f32
  %5 = arith.trunci %1 overflow<nsw> : i32 to i8
  %6 = arith.scaling_truncf %f, %s upward : f32, f8E8M0FNU to f4E2M1FN
  %7 = arith.scaling_extf %6, %s : f4E2M1FN, f8E8M0FNU to f32
  %8 = arith.cmpf ult, %v, %v fastmath<nsz> : vector<4xf32>
  %9 = arith.select %m, %v, %v : vector<4xi1>, vector<4xf32>
  %10:2 = arith.addui_extended %i, %i : i32, i1
  %11:2 = arith.mulsi_extended %i, %i : i32
  %12 = arith.constant -3 : i8
  %13 = arith.constant dense<[0.5, 448.0, 0x7F]> : vector<3xf8E4M3FN>
  %14 = arith.constant 1.5 : f80
  %15 = math.clampf %f to [%4, %7] fastmath<afn> : f32
  %16:2 = math.sincos %f : f32
  %17 = math.fpowi %f, %i : f32, i32
  %18 = math.fma %f, %f, %f : f32
  %19 = math.isnan %v : vector<4xf32>
  %20 = ub.poison : tensor<2xf32>
  return %5 : i8
}
