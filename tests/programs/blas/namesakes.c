// No BLAS at all: functions that happen to have the names of routines.
long dcopy(long a, long b, long c, long d, long e, long f, long g, long h) { return a + b + c + d + e + f + g + h; }
double DSCAL(double x, int times) { return x * times; }
double dsum_(int first, double second) { return first + second; }
