#include "loader/mcp/catalog.hpp"

#include <algorithm>
#include <set>

#include <mortise/text.hpp>

#include "base/concurrency/threads.hpp"
#include "base/log.hpp"

namespace mortise::loader::mcp {
namespace {

constexpr std::size_t max_listed_tools = 100'000;
constexpr std::size_t max_pages = 10'000;
constexpr std::size_t max_instructions_bytes = 16 * kibibyte;
constexpr Duration longest_listing = std::chrono::minutes(5);

/// A list of tools is cached for the server's `ttlMs`, clamped to this range.
constexpr Duration min_ttl = std::chrono::seconds(30);
constexpr Duration max_ttl = std::chrono::days(1);

}  // namespace

struct Catalog::Listing {
  JsonArray tools;
  std::string instructions;
  Duration ttl = max_ttl;
};

Catalog::~Catalog() {
  closing_.request_stop();
  if (fetcher_.joinable()) fetcher_.join();
}

Catalog::State Catalog::current() {
  std::unique_lock lock(mutex_);
  const bool due = changes_seen_ != pool_.changes() || Clock::now() >= expiry_;
  if (due && !fetching_) beginFetch();
  while (fetching_ && !was_slow_) {
    const Clock::time_point deadline = wait_until_;
    changed_.wait_until(lock, deadline);
    was_slow_ |= fetching_ && Clock::now() >= wait_until_;
  }
  return state_;
}

void Catalog::beginFetch() {
  if (fetcher_.joinable()) fetcher_.join();
  // A program may have to install itself first. Its start has a limit of its own, and is a fault.
  wait_until_ = Clock::now() + (pool_.startsProcesses() ? 2 * time_to_start : time_to_list);
  fetcher_ = startThread([this] { fetch(); });
  fetching_ = true;
}

void Catalog::fetch() {
  std::optional<McpClientError> fault;
  try {
    take(pool_.use(tenant_, [this](Connection& connection) { return list(connection); },
                   {closing_.get_token()}));
  } catch (const McpClientError& error) {
    fault = error;
  } catch (const std::exception& error) {
    fault.emplace(Status::failed, error.what());
  }

  const std::scoped_lock lock(mutex_);
  if (fault) {
    expiry_ = Clock::now() + min_ttl;
    changes_seen_ = pool_.changes();
    if (!state_.list && !was_slow_) state_.fault = fault;
    if ((state_.list || was_slow_) && !closing_.stop_requested()) {
      logAt(LogLevel::warning, "{}: {}: {}", pool_.name(),
            state_.list ? "keeping the last list of tools" : "there is still no list of tools",
            pool_.redact(fault->what(), tenant_.headers));
    }
  }
  fetching_ = false;
  changed_.notify_all();
}

Catalog::Listing Catalog::list(Connection& connection) {
  {
    const std::scoped_lock lock(mutex_);
    changes_seen_ =
        pool_.changes();  // so a change that is announced from now on causes another fetch
    wait_until_ = std::min(wait_until_, Clock::now() + time_to_list);
    changed_.notify_all();
  }

  const Waiting waiting{Cancellation{closing_.get_token()}.within(longest_listing)};
  Listing listing{.instructions = shorten(trim(textField(connection.greeting(), "instructions")),
                                          max_instructions_bytes)};
  std::set<std::string> cursors;
  JsonObject params;
  JsonArray page;
  while (cursors.size() < max_pages && listing.tools.size() <= max_listed_tools) {
    const Json result = connection.request("tools/list", params, waiting);
    // Some servers give the same cursor for ever, and with it the same page.
    if (arrayField(result, "tools") != page) {
      page = arrayField(result, "tools");
      listing.tools.insert(listing.tools.end(), page.begin(), page.end());
    }
    if (const auto ttl = integerField(result, "ttlMs")) {
      listing.ttl = std::clamp(Duration(*ttl), min_ttl, listing.ttl);
    }
    const Json* cursor = findField(result, "nextCursor");
    const bool is_last = !cursor || !cursors.insert(writeJson(*cursor)).second;
    if (is_last && listing.tools.size() <= max_listed_tools) return listing;
    if (cursor) params["cursor"] = *cursor;
  }
  throw McpClientError(Status::failed, fmt::format("its list goes on past {} tools or {} pages",
                                                   max_listed_tools, max_pages));
}

void Catalog::take(Listing listing) {
  const std::scoped_lock lock(mutex_);
  expiry_ = Clock::now() + listing.ttl;
  was_slow_ = false;
  if (state_.list && listing.tools == listed_) return;

  listed_ = std::move(listing.tools);
  ToolList fresh = readToolList(listed_);
  fresh.instructions = std::move(listing.instructions);
  state_ = {std::make_shared<const ToolList>(std::move(fresh))};
}

}  // namespace mortise::loader::mcp
