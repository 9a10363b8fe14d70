// A user's tool that wants only parallel_for.
#include <stdint.h>
#include <stdio.h>

void kokkosp_begin_parallel_for(const char* name, uint32_t device, uint64_t* id) { *id = device + (uint64_t)name[0]; }
void kokkosp_end_parallel_for(uint64_t id) { printf("tool %c\n", (int)id); }
