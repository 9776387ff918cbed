#include "runtime/bench/Timing.h"
#include "runtime/icon/Icon.h"
#include "runtime/support/Error.h"
#include "runtime/support/PendingFile.h"

#include <filesystem>
#include <fstream>
#include <gtest/gtest.h>

using namespace graupel::runtime;

namespace {

TEST(Text, OnlyAWholeFiniteNumberParses) {
  EXPECT_EQ(parseNumber("-1.5D2"), -150);
  for (const char *text : {"", "1x", "1 2", "nan", "inf", "1e999"})
    EXPECT_FALSE(parseNumber(text)) << text;
}

TEST(Text, RoundingNeverMakesAShareNoneOrAll) {
  EXPECT_EQ(percent(0), "0.00%");
  EXPECT_EQ(percent(1e-9), "<0.01%");
  EXPECT_EQ(percent(1 - 1e-9), ">99.99%");
  EXPECT_EQ(percent(1), "100.00%");
}

TEST(Bench, GridsAndMedians) {
  EXPECT_EQ(icon::gridColumns("R2B6"), 327680);
  EXPECT_EQ(icon::gridColumns("r02b08"), 5242880);
  EXPECT_EQ(icon::gridColumns("R3B7"), 2949120);
  EXPECT_THROW(icon::gridColumns("R2B6x"), UsageError);
  EXPECT_EQ(quantile({9, 1, 2}, 0.5), 2);
  EXPECT_EQ(quantile({9, 1, 2, 4}, 0.5), 3);
}

TEST(PendingFile, ReplacesTheTargetOfALinkOnlyOnCommit) {
  namespace fs = std::filesystem;
  std::string name = testing::TempDir() + "graupel-XXXXXX";
  fs::path folder = mkdtemp(name.data()), target = folder / "target", link = folder / "link";
  std::ofstream(target) << "old";
  fs::permissions(target, fs::perms::owner_all);
  fs::create_symlink(target, link);
  for (bool commit : {false, true}) {
    PendingFile pending(link, {});
    std::ofstream(pending.path()) << "newer";
    EXPECT_EQ(fs::file_size(target), 3U);
    if (commit)
      pending.commit();
  }
  EXPECT_EQ(fs::file_size(target), 5U);
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_all);
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(fs::remove_all(folder), 3U); // Nothing else was left there.
}

} // namespace
