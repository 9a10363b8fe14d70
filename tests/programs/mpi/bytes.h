// Three ranks move data in every way that MPI has. Each call says beside it what it must be charged with.
#pragma once

#include <mpi.h>

#include "check.h"

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define NOT_KNOWN (-1)

extern int rank, right, left;
extern int in[4096], out[4096];

// Writes "FILE LINE SENT RECEIVED" to expected-RANK.txt.
void expect(const char* file, int line, long sent, long received);
// Writes "matrix FROM TO BYTES" there.
void expect_message(int from, int to, long bytes);

#define MOVES(sent, received, call) (expect(__FILE__, __LINE__, sent, received), succeed(call))
static inline void succeed(int result) { CHECK(result == MPI_SUCCESS); }

void messages(void);
void collectives(void);
void remote_memory_and_files(void);
