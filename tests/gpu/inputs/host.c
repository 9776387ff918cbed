/* Calls a GPU library through its header, on host arrays: rightly, and then wrongly. */
#include "pointwise.h"

#include <stdio.h>

int main(void) {
  const int64_t extents[] = {3, 1};
  double a[] = {1, 2, 3};
  const double b[] = {2, 2, 2};
  int32_t status = pointwise_graupel_run_host(NULL, 3, 1, a, extents, b, extents);
  printf("%d %g %s\n", status, a[2], pointwise_graupel_error(NULL));
  status = pointwise_graupel_run_async(NULL, 3, 1, a, extents, b, extents);
  printf("%d %g %s\n", status, a[2], pointwise_graupel_error(NULL));
  return 0;
}
