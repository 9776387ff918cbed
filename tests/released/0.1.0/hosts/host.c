// Calls the scheme through the header's typed function, and through the library's description.
#include "physics.h"

#include <stdio.h>
#include <string.h>

enum { COLUMNS = 3, LEVELS = 4, POINTS = COLUMNS * LEVELS };

static double heat[POINTS], rise[COLUMNS];
static const double extra[COLUMNS] = {1, 2, 3};
static const int64_t field[] = {COLUMNS, LEVELS}, line[] = {COLUMNS}, none[] = {0};

static void step(graupel_context *context, double dt, int present, const char *cause) {
  int32_t code = -1;
  int32_t status = physics_graupel_run(context, dt, heat, field, 1, 1, 0.25, rise, line,
                                       present ? extra : NULL, present ? line : none, present,
                                       &code, 1.5);
  if (status == GRAUPEL_OK)
    printf("code %d: %.6f %.6f %.6f\n", code, rise[2], heat[0], heat[POINTS - 1]);
  else
    printf("status %d, which %s '%s'\n", status,
           strstr(physics_graupel_error(context), cause) ? "says" : "does not say", cause);
}

int main(void) {
  const graupel_library *library = physics_graupel_library();
  printf("%s, %s, %s\n", library->entry, library->kind, library->math);
  for (int i = 0; i < library->parameter_count; ++i) {
    const graupel_parameter *each = &library->parameters[i];
    printf("%s: type %d, intent %d, rank %d, flags %d\n", each->name, each->type, each->intent,
           each->rank, each->flags & (GRAUPEL_INQUIRY | GRAUPEL_FROM_INIT));
  }

  graupel_context *context = library->create();
  for (int i = 0; i < POINTS; ++i)
    heat[i] = i;
  step(NULL, 2, 0, "");
  step(context, 4, 1, "");
  step(context, -1, 1, "the time step must be positive");
  step(context, 101, 1, "the time step is too long");
  heat[5] = -1;
  step(context, 1, 1, "negative heat");
  printf("too few arguments: status %d\n", library->call(context, NULL, 0));
  printf("another signature: status %d\n", physics_graupel_match(context, 1));
  physics_graupel_release(context);
  printf("scratch: %d\n", (int)physics_graupel_scratch_bytes(context));
  physics_graupel_destroy(context);
  return 0;
}
