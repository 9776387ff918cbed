/* Runs a call on host arrays. Chunks of columns take turns on a few streams, so that one is copied
 * in while another is worked on and a third is copied out. Each chunk is a call of its own, whose
 * columns count from 1. */
#include "runtime/guest/gpu/gpu.h"

/* Large enough to hide the cost of a launch, and small enough to fill the pipeline early. */
static const int64_t USUAL_CHUNK_BYTES = INT64_C(128) << 20;

typedef struct job {
  graupel_context *context;
  const graupel_value *host;
  const graupel_cut *cuts; /* null where the call is one chunk */
  int64_t first, count;    /* the columns; `first` counts from 0 */
  int64_t width;           /* of a full chunk */
} job;

/* The values of the scalars that change from chunk to chunk. Both architectures are little-endian,
 * so each serves as an integer of either size. */
typedef struct numbers {
  int64_t first, count;
} numbers;

static int32_t role_of(const job *work, int32_t index) {
  return work->cuts ? work->cuts[index].role : GRAUPEL_WHOLE;
}

static bool has_columns(const job *work, int32_t index) {
  return role_of(work, index) == GRAUPEL_CUT || role_of(work, index) == GRAUPEL_LEADING;
}

static int64_t integer_at(const graupel_value *values, int32_t index) {
  return parameter(index)->type == GRAUPEL_I64 ? *(const int64_t *)values[index].data
                                               : *(const int32_t *)values[index].data;
}

/* Leaves the call as one chunk unless its columns are independent and lie inside every array. A
 * mask may keep the kernel within a shorter array, whose size no chunk must then change. */
static void find_columns(job *work) {
  const graupel_gpu_code *code = graupel_kernel_needs.gpu;
  const int32_t count = graupel_kernel_library.parameter_count;
  if (!code->cuts)
    return;
  const int64_t last = is_on_device(code->last)
                           ? work->host[code->last].extent[code->cuts[code->last].dimension]
                           : integer_at(work->host, code->last);
  int64_t first = 1;
  for (int32_t index = 0; index < count; ++index)
    if (code->cuts[index].role == GRAUPEL_FIRST)
      first = integer_at(work->host, index);
  if (first < 1 || last < first)
    return;
  for (int32_t index = 0; index < count; ++index) {
    const graupel_cut cut = code->cuts[index];
    const int64_t needed = cut.role == GRAUPEL_CUT ? last : first;
    if ((cut.role == GRAUPEL_CUT || cut.role == GRAUPEL_LEADING) &&
        work->host[index].extent[cut.dimension] < needed)
      return;
    if (cut.role == GRAUPEL_COUNT && integer_at(work->host, index) < last)
      return;
  }
  work->cuts = code->cuts;
  work->first = first - 1;
  work->count = last - first + 1;
}

static int64_t chunk_count(const job *work) { return ((work->count - 1) / work->width) + 1; }

static int64_t width_of(const job *work, int64_t chunk) {
  const int64_t left = work->count - (chunk * work->width);
  return left < work->width ? left : work->width;
}

static lane *lane_of(const job *work, int64_t chunk) {
  return &work->context->device->chunks[chunk % CHUNK_LANES];
}

/* The part of a host array that a chunk gets. */
static graupel_value part_of(const job *work, int32_t index, int64_t chunk) {
  graupel_value part = work->host[index];
  if (!has_columns(work, index))
    return part;
  const int32_t d = work->cuts[index].dimension;
  const int64_t start =
      work->first + (role_of(work, index) == GRAUPEL_CUT ? chunk * work->width : 0);
  const int64_t left = part.extent[d] - start;
  part.data = (char *)part.data + (start * part.stride[d] * element_bytes(parameter(index)));
  part.extent[d] = left < width_of(work, chunk) ? left : width_of(work, chunk);
  return part;
}

static bool passes_through(int32_t index) { return is_on_device(index) && !is_resident(index); }

/* An array's room is that of a full chunk, so that it stays in its place. */
static int64_t room_for(const job *work, int32_t index) {
  graupel_value part = part_of(work, index, 0);
  return passes_through(index) ? align_for_device(compact(&part, index)) : 0;
}

static int64_t room_for_all(const job *work) {
  int64_t bytes = 0;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index)
    bytes += room_for(work, index);
  return bytes;
}

/* A chunk's arguments on the device. */
static const graupel_value *describe(const job *work, int64_t chunk, numbers *scalars) {
  graupel_value *values = work->context->device->values;
  char *memory = lane_of(work, chunk)->arrays.data;
  *scalars = (numbers){1, width_of(work, chunk)};
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index) {
    values[index] = part_of(work, index, chunk);
    if (passes_through(index)) {
      compact(&values[index], index);
      values[index].data = memory;
      memory += room_for(work, index);
    } else if (!is_on_device(index) && role_of(work, index) != GRAUPEL_WHOLE) {
      values[index].data =
          role_of(work, index) == GRAUPEL_FIRST ? &scalars->first : &scalars->count;
    }
  }
  for (int32_t index = graupel_kernel_library.parameter_count; index < count_with_kept(); ++index)
    values[index] = work->host[index];
  return values;
}

/* `out` arrays go in too, because their unwritten elements must keep their values. */
static bool move_arrays(const job *work, int64_t chunk, bool back) {
  char *memory = lane_of(work, chunk)->arrays.data;
  int code = 0;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count && code == 0; ++index) {
    const bool is_there = chunk >= CHUNK_LANES && !has_columns(work, index);
    if (passes_through(index) && (back ? parameter(index)->intent != GRAUPEL_IN : !is_there))
      code = graupel_move_array(work->context->device->driver, index, part_of(work, index, chunk),
                                memory, back, lane_of(work, chunk)->stream);
    memory += room_for(work, index);
  }
  return graupel_succeeded(work->context, code, "copying a chunk");
}

static bool run_chunk(const job *work, int64_t chunk, run_kind kind) {
  numbers scalars;
  return graupel_run_host_code(work->context, lane_of(work, chunk), kind,
                               describe(work, chunk, &scalars));
}

static bool rehearse_chunk(const job *work, int64_t chunk) {
  graupel_context *context = work->context;
  lane *on = lane_of(work, chunk);
  if (!on->stream &&
      !graupel_succeeded(context,
                         context->device->driver->create_stream(&on->stream, DRIVER_NON_BLOCKING),
                         "creating a stream"))
    return false;
  return graupel_grow_on_device(context, &on->arrays, room_for_all(work)) &&
         run_chunk(work, chunk, RUN_REHEARSE);
}

/* Allocates all that the call needs: a chunk is either like the first of its lane, or the last. */
static bool rehearse_chunks(const job *work) {
  const attachment *device = work->context->device;
  const int64_t chunks = chunk_count(work);
  if (device->chunks[0].arrays.data && device->chunks[0].arrays.bytes < room_for_all(work))
    graupel_empty_chunks(work->context);
  for (int64_t chunk = 0; chunk < chunks && chunk < CHUNK_LANES; ++chunk)
    if (!rehearse_chunk(work, chunk))
      return false;
  return rehearse_chunk(work, chunks - 1);
}

/* Halves the chunks until they fit, and remembers that size. */
static bool choose_width(job *work) {
  graupel_context *context = work->context;
  attachment *device = context->device;
  const int64_t most = device->chunk_bytes > 0 ? device->chunk_bytes : USUAL_CHUNK_BYTES;
  enum { WHOLE_WARPS = 64 };
  work->width = 1;
  int64_t column_bytes = 1;
  for (int32_t index = 0; index < graupel_kernel_library.parameter_count; ++index) {
    graupel_value column = part_of(work, index, 0);
    column_bytes += has_columns(work, index) ? compact(&column, index) : 0;
  }
  for (int64_t width = most / column_bytes;; width = work->width / 2) {
    width = width > WHOLE_WARPS ? width - (width % WHOLE_WARPS) : width + (width == 0);
    work->width = width < work->count ? width : work->count;
    if (rehearse_chunks(work))
      return true;
    if (context->status == GRAUPEL_KERNEL_FAILED && work->cuts) {
      /* The kernel's own checks accept the call, but not a part of it. */
      *work = (job){context, work->host, NULL, 0, 1, 1};
    } else if (context->status != GRAUPEL_OUT_OF_MEMORY || work->width == 1) {
      graupel_empty_chunks(context);
      device->chunk_bytes = 0;
      return false;
    } else {
      device->chunk_bytes = work->width / 2 * column_bytes;
    }
    graupel_empty_chunks(context);
    graupel_begin(context);
  }
}

/* A kernel that can fail is waited for, so that the failure of the lowest chunk is reported. */
static bool collect(const job *work, int64_t chunk) {
  lane *on = lane_of(work, chunk);
  failure failed = {0};
  if (on->word.data && !graupel_finish_lane(work->context, on, &failed))
    return false;
  /* An error that the source returns may come after all the work, whose results then count. */
  if ((failed.status == GRAUPEL_OK || failed.site->reply_count > 0) &&
      !move_arrays(work, chunk, true))
    return false;
  if (failed.status == GRAUPEL_OK)
    return true;
  if (work->first == 0 && chunk == 0)
    return graupel_report(work->context, failed);
  const int64_t first = work->first + (chunk * work->width) + 1;
  return graupel_report_in_columns(work->context, failed, first, first + width_of(work, chunk) - 1);
}

void graupel_run_in_chunks(graupel_context *context) {
  attachment *device = context->device;
  job work = {context, graupel_plan_packing(context), NULL, 0, 1, 1};
  if (!work.host || !graupel_run_host_code(context, NULL, RUN_CHECK, work.host))
    return;
  find_columns(&work);
  if (!choose_width(&work))
    return;
  if (work.host != context->arguments)
    graupel_pack(context);

  /* A copy to pageable memory blocks, so each chunk is collected once the next is under way. */
  const int64_t chunks = chunk_count(&work);
  for (int64_t chunk = 0; chunk <= chunks && context->status == GRAUPEL_OK; ++chunk) {
    const bool started = chunk == chunks ||
                         (move_arrays(&work, chunk, false) && run_chunk(&work, chunk, RUN_LAUNCH));
    if (started && chunk > 0)
      collect(&work, chunk - 1);
  }
  for (int32_t i = 0; i < CHUNK_LANES; ++i) {
    failure later;
    if (device->chunks[i].stream)
      graupel_finish_lane(context, &device->chunks[i], &later);
  }
  if (work.host != context->arguments)
    graupel_unpack(context);
}
