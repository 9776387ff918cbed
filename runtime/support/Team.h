// The processes that share a run: the MPI ranks, or this process alone.
#ifndef GRAUPEL_RUNTIME_SUPPORT_TEAM_H
#define GRAUPEL_RUNTIME_SUPPORT_TEAM_H

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace graupel::runtime {

/// Ends a rank in silence, because another one reports the error.
struct ReportedElsewhere : std::exception {};

class Team {
public:
  /// Starts MPI only under a launcher such as mpirun or srun.
  Team();

  /// Waits for all ranks and ends MPI. Call it last, after any error has been printed. Returns the
  /// highest of the ranks' exit statuses: MPICH's launcher may overlook a status that only one has.
  int finish(int status);

  int rank() const { return ownRank; }
  /// Among the ranks on this node, as the launcher gives it; else 0.
  static int localRank();
  int size() const { return rankCount; }

  /// Runs `work` on every rank. If any of them throws, all do: the lowest one its own exception,
  /// and the others ReportedElsewhere. So no rank is left waiting in a later collective call.
  void together(const std::function<void()> &work);

  /// Whether another rank has already failed in the current `together`. Does not wait.
  bool anotherFailed() const;

  /// Rank 0's text.
  std::string broadcast(std::string text) const;
  int64_t sum(int64_t value) const;

  /// The items of each rank.
  template <typename Item>
  std::vector<std::vector<Item>> gather(const std::vector<Item> &items) const {
    std::vector<std::vector<Item>> all;
    const auto *start = reinterpret_cast<const char *>(items.data());
    for (const std::string &bytes :
         gather(std::string(start, start + items.size() * sizeof(Item)))) {
      std::vector<Item> &theirs = all.emplace_back(bytes.size() / sizeof(Item));
      bytes.copy(reinterpret_cast<char *>(theirs.data()), bytes.size());
    }
    return all;
  }
  std::vector<std::string> gather(const std::string &text) const;

  /// Like `together`, for a team of the first `count` ranks. The others sleep meanwhile.
  void withFirst(int count, const std::function<void(Team &)> &work);

  /// Opens a NetCDF-4 file on all ranks, with nc_open's mode. Returns a NetCDF status.
  int open(const std::string &path, int mode, int *id) const;

private:
  int ownRank = 0, rankCount = 1;
  int communicator = 0; ///< As Fortran holds it, which needs no header.
};

} // namespace graupel::runtime

#endif
