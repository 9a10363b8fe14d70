// x86-64 only. Spends 0.3 s in each of two assembly loops that keep data in
// rbp and on the stack, as BLAS kernels do: one has no unwind information, the
// other has wrong unwind information.
// Right answer: it finishes. A profile shows both loops as leaves and invents no
// callers; the only true caller is drive().

#include <sys/mman.h>

#include "check.h"

#define BODY                                            \
  "push %rbp\n push %rsi\n push %rsi\n mov %rsi,%rbp\n" \
  "1: dec %rdi\n jnz 1b\n add $16,%rsp\n pop %rbp\n ret\n"
__asm__(
    ".text\n"
    ".globl bare_loop\n.type bare_loop,@function\nbare_loop:\n" BODY
    ".size bare_loop,.-bare_loop\n"
    ".globl lying_loop\n.type lying_loop,@function\nlying_loop:\n"
    ".cfi_startproc\n.cfi_def_cfa %rbp,16\n" BODY
    ".cfi_endproc\n"
    ".size lying_loop,.-lying_loop\n");
void bare_loop(long n, void* junk), lying_loop(long n, void* junk);

NOINLINE void drive(void (*loop)(long, void*)) {
  char* forbidden = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  void* junk[] = {(void*)0x1000, forbidden, (void*)0x3ff0000000000000, &forbidden};
  double end = cpu_seconds() + 0.3;
  for (int i = 0; cpu_seconds() < end; i++) loop(500000, junk[i % 4]);
}

int main(void) {
  drive(bare_loop);
  drive(lying_loop);
  return 0;
}
