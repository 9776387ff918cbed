/* The files in which a library records calls. docs/capture.md describes the format. */
#ifndef GRAUPEL_RUNTIME_GRAUPEL_CAPTURE_H
#define GRAUPEL_RUNTIME_GRAUPEL_CAPTURE_H

#define GRAUPEL_CAPTURE_MAGIC "graupel-capture\n"
#define GRAUPEL_CAPTURE_SUFFIX ".capture"

enum {
  GRAUPEL_CAPTURE_VERSION = 1,
  GRAUPEL_CAPTURE_STORED = 0,   /* an argument's extents and elements follow */
  GRAUPEL_CAPTURE_REPEATED = 1, /* it is as it was before the file's previous call */
};

#endif
