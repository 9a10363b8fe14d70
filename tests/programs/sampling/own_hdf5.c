// Uses its own HDF5: writes 100 integers, reads them back, and leaves the file
// for the library's exit handler to close. Build it against an HDF5 release
// other than the profiler's. Built with -shared, it is a plug-in for
// "own_hdf5_host" (this file with -DHOST), the way Python loads h5py. With
// any argument it only starts the library and creates no file.
// Right answer: the sum is 4950, and the library is the release in the headers.

#include <stdlib.h>

#include "check.h"
#ifdef HOST
#include <dlfcn.h>
int main(void) {
  void* plugin = dlopen("$ORIGIN/libown_hdf5.so", RTLD_NOW);
  CHECK(plugin);
  return ((int (*)(void))dlsym(plugin, "use_hdf5"))();
}
#else
#include <hdf5.h>
int use_hdf5(void) {
  unsigned major, minor, release;
  H5get_libversion(&major, &minor, &release);
  CHECK(major == H5_VERS_MAJOR && minor == H5_VERS_MINOR);
  char path[] = "/tmp/own_hdf5.XXXXXX";
  close(mkstemp(path));
  int out[100], in[100], sum = 0;
  hsize_t count = 100;
  for (int i = 0; i < 100; i++) out[i] = i;
  hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  unlink(path);
  hid_t set =
      H5Dcreate2(file, "x", H5T_NATIVE_INT, H5Screate_simple(1, &count, NULL), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, out);
  CHECK(H5Dread(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, H5P_DEFAULT, in) >= 0);
  for (int i = 0; i < 100; i++) sum += in[i];
  CHECK(sum == 4950);
  return 0;
}

int main(int argc, char** argv) {
  (void)argv;
  if (argc < 2) return use_hdf5();
  CHECK(H5open() >= 0);
  return 0;
}
#endif
