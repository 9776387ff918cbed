#include "runtime/support/Team.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <netcdf.h>
#include <numeric>
#include <unistd.h>

#ifdef GRAUPEL_HAVE_MPI
#include <mpi.h>
#include <netcdf_par.h>
#endif

namespace graupel::runtime {

/// The first of these environment variables that is set, as a number; else 0.
static int fromLauncher(std::initializer_list<const char *> names) {
  for (const char *name : names)
    if (const char *value = std::getenv(name))
      return static_cast<int>(parseNumber(value).value_or(0));
  return 0;
}

static bool launchedAmongOthers() {
  return fromLauncher({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) > 1;
}

int Team::localRank() {
  return std::max(0,
                  fromLauncher({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}));
}

#ifdef GRAUPEL_HAVE_MPI

constexpr int failureTag = 1;

Team::Team() {
  if (!launchedAmongOthers())
    return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &ownRank);
  MPI_Comm_size(MPI_COMM_WORLD, &rankCount);
  communicator = MPI_Comm_c2f(MPI_COMM_WORLD);
}

int Team::finish(int status) {
  int started = 0;
  MPI_Initialized(&started);
  if (started) {
    MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    MPI_Finalize();
  }
  return status;
}

void Team::together(const std::function<void()> &work) {
  if (rankCount == 1)
    return work();

  std::exception_ptr error;
  std::vector<MPI_Request> notices;
  try {
    work();
  } catch (...) {
    error = std::current_exception();
    notices.resize(rankCount);
    for (int rank = 0; rank < rankCount; ++rank)
      MPI_Isend(nullptr, 0, MPI_BYTE, rank, failureTag, MPI_Comm_f2c(communicator), &notices[rank]);
  }

  int failed = error ? 1 : 0;
  std::vector<int> failures(rankCount);
  MPI_Allgather(&failed, 1, MPI_INT, failures.data(), 1, MPI_INT, MPI_Comm_f2c(communicator));
  for (int rank = 0; rank < rankCount; ++rank)
    if (failures[rank])
      MPI_Recv(nullptr, 0, MPI_BYTE, rank, failureTag, MPI_Comm_f2c(communicator),
               MPI_STATUS_IGNORE);
  MPI_Waitall(static_cast<int>(notices.size()), notices.data(), MPI_STATUSES_IGNORE);

  auto lowest = std::ranges::find(failures, 1) - failures.begin();
  if (lowest == ownRank)
    std::rethrow_exception(error);
  if (lowest < rankCount)
    throw ReportedElsewhere();
}

bool Team::anotherFailed() const {
  int notified = 0;
  if (rankCount > 1)
    MPI_Iprobe(MPI_ANY_SOURCE, failureTag, MPI_Comm_f2c(communicator), &notified,
               MPI_STATUS_IGNORE);
  return notified != 0;
}

std::string Team::broadcast(std::string text) const {
  if (rankCount > 1) {
    text.resize(sum(ownRank == 0 ? std::ssize(text) : 0));
    MPI_Bcast(text.data(), static_cast<int>(text.size()), MPI_CHAR, 0, MPI_Comm_f2c(communicator));
  }
  return text;
}

int64_t Team::sum(int64_t value) const {
  if (rankCount > 1)
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, MPI_SUM, MPI_Comm_f2c(communicator));
  return value;
}

std::vector<std::string> Team::gather(const std::string &text) const {
  if (rankCount == 1)
    return {text};
  int size = static_cast<int>(text.size());
  std::vector<int> sizes(rankCount), starts(rankCount + 1);
  MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_Comm_f2c(communicator));
  std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
  std::string all(starts.back(), '\0');
  MPI_Allgatherv(text.data(), size, MPI_CHAR, all.data(), sizes.data(), starts.data(), MPI_CHAR,
                 MPI_Comm_f2c(communicator));
  std::vector<std::string> texts(rankCount);
  for (int rank = 0; rank < rankCount; ++rank)
    texts[rank] = all.substr(starts[rank], sizes[rank]);
  return texts;
}

void Team::withFirst(int count, const std::function<void(Team &)> &work) {
  if (rankCount == 1)
    return work(*this);
  MPI_Comm all = MPI_Comm_f2c(communicator), chosen = MPI_COMM_NULL;
  MPI_Comm_split(all, ownRank < count ? 0 : MPI_UNDEFINED, ownRank, &chosen);
  std::exception_ptr error;
  if (ownRank < count) {
    Team part = *this;
    part.rankCount = count;
    part.communicator = MPI_Comm_c2f(chosen);
    try {
      work(part);
    } catch (const ReportedElsewhere &) { // NOLINT(bugprone-empty-catch): that rank says so below.
    } catch (...) {
      error = std::current_exception();
    }
    MPI_Comm_free(&chosen);
  }
  // A blocking call would spin, on a processor that the others may need.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(all, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done;)
    usleep(10000);
  together([&] {
    if (error)
      std::rethrow_exception(error);
  });
}

int Team::open(const std::string &path, int mode, int *id) const {
  if (rankCount == 1)
    return nc_open(path.c_str(), mode, id);
  return nc_open_par(path.c_str(), mode, MPI_Comm_f2c(communicator), MPI_INFO_NULL, id);
}

#else

Team::Team() {
  if (!launchedAmongOthers())
    return;
  // Each rank says so, because the launcher may end the others as soon as one has failed.
  throw Error("this graupel-run was built without MPI; install libopenmpi-dev and "
              "libnetcdf-mpi-dev, and configure with -DGRAUPEL_ENABLE_MPI=ON");
}

int Team::finish(int status) { return status; }
void Team::together(const std::function<void()> &work) { work(); }
bool Team::anotherFailed() const { return false; }
std::string Team::broadcast(std::string text) const { return text; }
int64_t Team::sum(int64_t value) const { return value; }
std::vector<std::string> Team::gather(const std::string &text) const { return {text}; }
void Team::withFirst(int, const std::function<void(Team &)> &work) { work(*this); }

int Team::open(const std::string &path, int mode, int *id) const {
  return nc_open(path.c_str(), mode, id);
}

#endif

} // namespace graupel::runtime
