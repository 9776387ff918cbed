/* Calls `leaving` of in_range.f90 on blocks without points, whose arrays are null. */
#include "kernel.h"

#include <stdio.h>

int main(void) {
  static const int32_t sizes[][2] = {{0, 5}, {5, 0}, {0, 0}, {-2, 5}, {5, -1}};
  for (int i = 0; i < 5; ++i) {
    const int64_t block[] = {sizes[i][0], sizes[i][1]};
    const int64_t none[] = {0};
    if (kernel_graupel_run(NULL, sizes[i][0], sizes[i][1], NULL, block, NULL, block, NULL, block,
                           NULL, none, NULL, none, NULL, none) != GRAUPEL_OK) {
      puts(kernel_graupel_error(NULL));
      return 1;
    }
  }
  puts("passed");
  return 0;
}
