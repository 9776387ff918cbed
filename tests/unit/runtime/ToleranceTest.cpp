#include "runtime/parity/Tolerance.h"

#include "runtime/parity/Budgets.h"

#include <cmath>
#include <gtest/gtest.h>
#include <map>

using namespace graupel::runtime;

namespace {

using Values = std::vector<double>;

TEST(Tolerance, ThePeakAndEachPointsSizeIncludeTheInput) {
  Comparison result = compareF64(Values{0, 5e-12, 0}, Values{0, 0, 0}, Values{-100, 0.0009, 0});
  EXPECT_DOUBLE_EQ(result.shares[0], 5e-12 / (1e-11 * 100));
  EXPECT_DOUBLE_EQ(result.shares[1], 5e-12 / (1e-8 * 0.001));
  EXPECT_EQ(result.where, 1);
  EXPECT_DOUBLE_EQ(result.equalShare, 2.0 / 3);
}

TEST(Tolerance, AFieldOfZerosAllowsNoError) {
  Values zero{0};
  EXPECT_TRUE(compareF64(zero, zero, zero).passes());
  EXPECT_FALSE(compareF64(Values{1e-300}, zero, zero).passes());
  EXPECT_TRUE(compareF32(zero, zero, 0).passes());
  EXPECT_FALSE(compareF32(Values{1e-300}, zero, 0).passes());
}

TEST(Tolerance, AnEnergyWhoseTermsCancelIsJudgedAgainstThem) {
  auto drift = [](double liquid) {
    auto state = [&](double t) -> ArgumentValues {
      return [=](const std::string &name) {
        std::map<std::string, Values> given{
            {"t", {t}}, {"rho", {1}}, {"dz", {1}}, {"qc", {liquid}}};
        return name.starts_with("q") ? given.emplace(name, Values{0}).first->second : given[name];
      };
    };
    return judgeBudgets(Manifest::shipped(), 1, 1, state(300), state(300 * (1 + 1e-9)))
        .back()
        .drift;
  };
  EXPECT_NEAR(drift(0), 1e-9, 1e-12);
  // So much cloud water that its latent heat takes away all but 0.5% of the sensible.
  EXPECT_NEAR(drift(0.1022), 1e-9, 1e-11);
}

TEST(Tolerance, F32AllowsThreeEnvelopes) {
  EXPECT_TRUE(compareF32(Values{1, 4}, Values{1, 1}, 1).passes());
  EXPECT_FALSE(compareF32(Values{1, 4.01}, Values{1, 1}, 1).passes());
}

TEST(Tolerance, ExactSeesTheSignOfZero) {
  EXPECT_TRUE(compareExactly(Values{-0.0}, Values{-0.0}).passes());
  EXPECT_FALSE(compareExactly(Values{0.0}, Values{-0.0}).passes());
}

TEST(Tolerance, WhatIsNotFiniteNeverPasses) {
  Values good{1, 2, 3};
  for (double value : {NAN, INFINITY}) {
    Values bad{1, value, 3};
    EXPECT_FALSE(compareF64(bad, good, good).passes());
    EXPECT_FALSE(compareF64(good, bad, good).passes());
    EXPECT_FALSE(compareF64(good, good, bad).passes());
    EXPECT_FALSE(compareF32(bad, bad, 1).passes());
    EXPECT_FALSE(compareF32(good, good, value).passes());
    EXPECT_FALSE(compareExactly(bad, bad).passes());
  }
}

} // namespace
