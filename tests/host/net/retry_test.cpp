#include "net/retry.hpp"

#include <ctime>

#include <fmt/chrono.h>
#include <gmock/gmock.h>

namespace mortise::net {
namespace {

auto delayBetween(int least, int most) {
  return testing::Optional(
      testing::AllOf(testing::Ge(Duration(least)), testing::Le(Duration(most))));
}

TEST(Retry, KnowsWhichStatusesPass) {
  for (const int status : {408, 409, 429, 500, 503, 529}) EXPECT_TRUE(isTransient({status}));
  for (const int status : {200, 302, 400, 401, 402, 404}) EXPECT_FALSE(isTransient({status}));
  EXPECT_TRUE(isTransient({.status = 400, .headers = {{"X-Should-Retry", "true"}}}));
  EXPECT_FALSE(isTransient({.status = 500, .headers = {{"X-Should-Retry", "false"}}}));
}

TEST(Retry, BacksOffUpToALimit) {
  EXPECT_THAT(retryDelay(1), delayBetween(375, 500));
  EXPECT_THAT(retryDelay(2), delayBetween(750, 1000));
  EXPECT_THAT(retryDelay(5), delayBetween(6000, 8000));
  EXPECT_THAT(retryDelay(1000), delayBetween(6000, 8000));
}

TEST(Retry, WaitsAsLongAsTheServerAsks) {
  EXPECT_EQ(retryDelay(1, {{"Retry-After", "1.5"}}), Duration(1500));
  EXPECT_EQ(retryDelay(1, {{"Retry-After", "0"}}), Duration(0));
  EXPECT_EQ(retryDelay(1, {{"Retry-After", "9"}, {"retry-after-ms", "20"}}), Duration(20));
  EXPECT_EQ(retryDelay(1, {{"Retry-After", "121"}}), std::nullopt);
  EXPECT_EQ(retryDelay(1, {{"Retry-After", "1e300"}}), std::nullopt);

  const std::string date =
      fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::time(nullptr) + 100));
  EXPECT_THAT(retryDelay(1, {{"Retry-After", date}}), delayBetween(10'000, 100'000));
}

TEST(Retry, IgnoresAWaitThatMakesNoSense) {
  for (const char* const text : {"", "soon", "-1", "nan", "Sun, 06 Nov 1994 08:49:37 GMT"}) {
    EXPECT_THAT(retryDelay(1, {{"Retry-After", text}}), delayBetween(375, 500)) << text;
  }
}

}  // namespace
}  // namespace mortise::net
