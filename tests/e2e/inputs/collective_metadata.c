// Preloaded into graupel-run, this makes a hang that only some MPI libraries show into a failure.
//
// On a parallel handle, libnetcdf reads a variable's metadata on first use, in a collective call.
// So each rank must make the same first uses, in the same order. They go to $FIRST_USES.PID.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_VARIABLES = 100, READ_ONLY = 0 };

static int input = -1;
static char used[1 + MOST_VARIABLES]; // The global attributes have the number -1.

static void use(int file, int variable) {
  if (file != input || used[1 + variable])
    return;
  used[1 + variable] = 1;
  char name[4096];
  snprintf(name, sizeof name, "%s.%d", getenv("FIRST_USES"), getpid());
  FILE *log = fopen(name, "a");
  if (!log)
    abort();
  fprintf(log, "%d\n", variable);
  fclose(log);
}

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

// Open MPI's communicators and infos are pointers.
int nc_open_par(const char *path, int mode, void *communicator, void *info, int *file) {
  int status = NEXT(nc_open_par)(path, mode, communicator, info, file);
  if (mode == READ_ONLY)
    input = *file;
  return status;
}

int nc_inq_var(int file, int variable, char *name, int *type, int *rank, int *dimensions,
               int *attributes) {
  use(file, variable);
  return NEXT(nc_inq_var)(file, variable, name, type, rank, dimensions, attributes);
}

int nc_inq_att(int file, int variable, const char *name, int *type, size_t *length) {
  use(file, variable);
  return NEXT(nc_inq_att)(file, variable, name, type, length);
}

int nc_get_vara_double(int file, int variable, const size_t *start, const size_t *count,
                       double *values) {
  use(file, variable);
  return NEXT(nc_get_vara_double)(file, variable, start, count, values);
}
