// Stands for a liblikwid that likwid-perfctr -m has set up, which needs hardware that test machines lack.
#include <stdio.h>

void likwid_markerInit(void) { puts("init"); }
void likwid_markerClose(void) { puts("close"); }
int likwid_markerStartRegion(const char* tag) { return puts(tag) < 0 ? 0 : 7; }
int likwid_markerStopRegion(const char* tag) { return puts(tag) < 0; }

void likwid_markerGetRegion(const char* tag, int* event_count, double* events, double* seconds, int* calls) {
  *event_count = 1;
  *events = *seconds = tag[0];
  *calls = 42;
}
