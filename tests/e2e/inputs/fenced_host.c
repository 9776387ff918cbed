/* Calls a library once, with each argument next to a page that faults when it is touched.
 *
 *     fenced_host LIBRARY SYMBOL before|after
 *
 * For each argument, the input holds its size in bytes, seven extents and its data. The output
 * holds the data after the call. The exit status is the call's, and its error goes to stderr. */
#include "runtime/graupel_abi.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { FENCE = 1 << 16, MAX_ARGUMENTS = 64, BROKEN = 100 };

static char *allocate(size_t bytes, int fence_before) {
  size_t room = (bytes + FENCE - 1) / FENCE * FENCE;
  char *start = mmap(NULL, room + FENCE + FENCE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED ||
      (room > 0 && mprotect(start + FENCE, room, PROT_READ | PROT_WRITE) != 0))
    return NULL;
  return start + FENCE + (fence_before ? 0 : room - bytes);
}

int main(int argc, char **argv) {
  void *handle = argc == 4 ? dlopen(argv[1], RTLD_NOW) : NULL;
  void *symbol = handle ? dlsym(handle, argv[2]) : NULL;
  if (!symbol) {
    fprintf(stderr, "cannot load the library: %s\n", dlerror());
    return BROKEN;
  }
  const graupel_library *library = ((const graupel_library *(*)(void))symbol)();
  if (library->parameter_count > MAX_ARGUMENTS)
    return BROKEN;

  graupel_value values[MAX_ARGUMENTS];
  size_t sizes[MAX_ARGUMENTS];
  for (int i = 0; i < library->parameter_count; ++i) {
    graupel_value *value = &values[i];
    if (fread(&sizes[i], sizeof sizes[i], 1, stdin) != 1 ||
        fread(value->extent, sizeof value->extent, 1, stdin) != 1)
      return BROKEN;
    value->data = allocate(sizes[i], strcmp(argv[3], "before") == 0);
    if (!value->data || fread(value->data, 1, sizes[i], stdin) != sizes[i])
      return BROKEN;
    for (int d = 0; d < GRAUPEL_MAX_RANK; ++d)
      value->stride[d] = d == 0 ? 1 : value->stride[d - 1] * value->extent[d - 1];
  }

  graupel_context *context = library->create();
  int status = library->call(context, values, library->parameter_count);
  fputs(library->error(context), stderr);
  for (int i = 0; i < library->parameter_count; ++i)
    fwrite(values[i].data, 1, sizes[i], stdout);
  library->destroy(context);
  return status;
}
