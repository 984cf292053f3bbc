// Calls the library that `transformd compile` made of dense.mlir, through MLIR's C interface.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 512 };
typedef struct { float *allocated, *aligned; int64_t offset, sizes[2], strides[2]; } Matrix;
typedef struct { float *allocated, *aligned; int64_t offset, size, stride; } Vector;

void _mlir_ciface_dense(Matrix *result, Matrix *x, Matrix *w, Vector *bias);

static float x[N * N], w[N * N], bias[N];

int main(void) {
  for (int i = 0; i < N * N; i++) x[i] = 1, w[i] = 0.5;
  for (int j = 0; j < N; j++) bias[j] = -j;

  Matrix y;
  _mlir_ciface_dense(&y, &(Matrix){x, x, 0, {N, N}, {N, 1}}, &(Matrix){w, w, 0, {N, N}, {N, 1}},
                     &(Vector){bias, bias, 0, N, 1});
  printf("y[0][0] = %g, y[0][511] = %g\n", y.aligned[0], y.aligned[511]);
  free(y.allocated);
}
