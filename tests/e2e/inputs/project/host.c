#include "shift.h"

#include <stdio.h>

int main(void) {
  int32_t x = 10;
  const int32_t status = shift_graupel_run(NULL, &x);
  printf("%d\n", x);
  return status;
}
