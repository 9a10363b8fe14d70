// What the BLAS programs share. Each one's header gives the calls that a profile of it must show.
#pragma once

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

typedef double Dot(const int* n, const double* x, const int* incx, const double* y, const int* incy);
Dot ddot_;
void dgemm_(const char* transa, const char* transb, const int* m, const int* n, const int* k, const double* alpha,
            const double* a, const int* lda, const double* b, const int* ldb, const double* beta, double* c,
            const int* ldc, size_t transa_length, size_t transb_length);
void cblas_dgemm(int layout, int transa, int transb, int m, int n, int k, double alpha, const double* a, int lda,
                 const double* b, int ldb, double beta, double* c, int ldc);
void dgesv_(const int* n, const int* nrhs, double* a, const int* lda, int* pivots, double* b, const int* ldb,
            int* info);

static const double ramp[8] = {1, 2, 3, 4, 5, 6, 7, 8};
static const int ramp_length = 8, unit = 1;
static const double ramp_dot_ramp = 204;
#define RAMP_ARGUMENTS &ramp_length, ramp, &unit, ramp, &unit

// Opens a library that lies beside the program, by its absolute path.
static inline void* open_beside(const char* name, int flags) {
  char path[4096] = "";
  CHECK(readlink("/proc/self/exe", path, sizeof path - 256) > 0);
  snprintf(strrchr(path, '/') + 1, 255, "%s", name);
  void* library = dlopen(path, flags);
  if (!library) fprintf(stderr, "%s\n", dlerror());
  CHECK(library);
  return library;
}

// Has plugin.c make so many calls, and returns the OFFSET of the toy BLAS that they reached.
static inline int run_plugin(void* plugin, int calls) {
  int (*run)(int) = (int (*)(int))dlsym(plugin, "plugin_run");
  CHECK(run);
  return run(calls);
}
