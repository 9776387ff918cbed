/* The memory of a generated host. Each call's arguments come from the standard input, and go to the
 * standard output after the call.
 *
 * An argument lies between two pages that cannot be touched. It ends at the second in one call and
 * starts at the first in the next, so a stray read on either side stops the program. The rest of
 * its pages holds NaNs, which must still be there after the call. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 128, FILL = 0xFF };

typedef struct argument {
  unsigned char *pages, *data;
  size_t room, bytes;
} argument;

static argument arguments[MOST_ARGUMENTS];
static int count, calls;

static void require(int condition, const char *complaint) {
  if (condition)
    return;
  (void)fprintf(stderr, "%s\n", complaint);
  abort();
}

static void give_back(const argument *each) {
  for (const unsigned char *at = each->pages; at < each->pages + each->room; ++at)
    require(*at == FILL || (at >= each->data && at < each->data + each->bytes),
            "the call wrote outside an array");
  require(fwrite(each->data, 1, each->bytes, stdout) == each->bytes, "cannot write a result");
}

/* Writes the last call's results, and returns whether there is another call to make. */
int32_t next_case(void) {
  for (int n = 0; n < count; ++n)
    give_back(&arguments[n]);
  require(fflush(stdout) == 0, "cannot write a result");
  count = 0;
  ++calls;
  return getchar() != EOF;
}

void *next_argument(void) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE);
  uint64_t bytes = 0;
  require(count < MOST_ARGUMENTS && fread(&bytes, sizeof bytes, 1, stdin) == 1, "bad input");
  const size_t room = ((bytes / page) + 1) * page;
  unsigned char *start =
      mmap(NULL, room + (2 * page), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(start != MAP_FAILED && mprotect(start + page, room, PROT_READ | PROT_WRITE) == 0,
          "cannot map an argument");
  unsigned char *pages = memset(start + page, FILL, room);
  unsigned char *data = calls % 2 ? pages + room - bytes : pages;
  require(fread(data, 1, bytes, stdin) == bytes, "bad input");
  arguments[count++] = (argument){pages, data, room, bytes};
  return data;
}
