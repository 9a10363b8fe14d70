// A one-routine BLAS. ddot_ adds OFFSET to its result, so that a caller can tell
// which build it reached. INTEGER is the integer type (int: LP64, long: ILP64).
double ddot_(const INTEGER* n, const double* x, const INTEGER* incx, const double* y, const INTEGER* incy) {
  double s = OFFSET;
  for (INTEGER i = 0; i < *n; i++) s += x[i * *incx] * y[i * *incy];
  return s;
}
