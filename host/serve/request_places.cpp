#include "serve/request_places.hpp"

#include <sys/resource.h>

#include "serve/http/http.hpp"

namespace mortise::serve {

std::size_t connectionLimit(const Settings& settings) {
  constexpr std::size_t beside_runs = 4096;
  rlimit descriptors{.rlim_cur = RLIM_INFINITY};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  // Each run needs a descriptor for its model, and the store and the plugins need some.
  const std::size_t for_the_work =
      std::min<std::size_t>(descriptors.rlim_cur / 2, settings.max_runs + 1024);
  return std::min<std::size_t>(settings.max_runs + beside_runs,
                               descriptors.rlim_cur - for_the_work);
}

RequestPlaces::RequestPlaces(std::size_t connections)
    : places_(connections - std::min<std::size_t>(connections / 8, 256)) {}

std::shared_ptr<void> RequestPlaces::take(const std::string& scope) {
  const std::scoped_lock lock(mutex_);
  if (!places_.hasRoomFor(scope)) {
    throw HttpError(429, "busy", "too many requests of this scope are under way; try again soon");
  }
  places_.take(scope);
  return {nullptr, [this, scope](void* /*none*/) {
            const std::scoped_lock giving_back(mutex_);
            places_.giveBack(scope);
          }};
}

}  // namespace mortise::serve
