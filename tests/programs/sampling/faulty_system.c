// Preloaded after perfint, it gives the system the fault named by $FAULT:
//   full       every write to a file fails with ENOSPC
//   read_only  mkdir fails with EROFS
//   frozen     mkdir never returns
//   no_perf    perf_event_open is refused

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int has_fault(const char* name) {
  const char* fault = getenv("FAULT");
  return fault && strcmp(fault, name) == 0;
}

static int fail_with(int error) {
  errno = error;
  return -1;
}

long syscall(long number, ...) {
  static long (*next)(long, ...);
  if (!next) next = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
  if (number == SYS_perf_event_open && has_fault("no_perf")) return fail_with(EACCES);
  long word[6];
  va_list arguments;
  va_start(arguments, number);
  for (int index = 0; index < 6; index++) word[index] = va_arg(arguments, long);
  va_end(arguments);
  return next(number, word[0], word[1], word[2], word[3], word[4], word[5]);
}

ssize_t write(int descriptor, const void* bytes, size_t count) {
  return has_fault("full") ? fail_with(ENOSPC) : syscall(SYS_write, descriptor, bytes, count);
}

int mkdir(const char* path, mode_t mode) {
  while (has_fault("frozen")) pause();
  return has_fault("read_only") ? fail_with(EROFS) : (int)syscall(SYS_mkdirat, -100 /* AT_FDCWD */, path, mode);
}
