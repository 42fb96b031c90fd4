#include "run/services/searcher.hpp"

#include "base/random.hpp"
#include "run/gate/dispatch.hpp"

namespace mortise::run {

Searcher::Searcher(agent::AgentPtr agent, std::string scope,
                   const std::shared_ptr<store::Store>& notes, const Controls& controls)
    : agent_(std::move(agent)),
      run_(std::make_shared<RunHandle>("search-" + randomId(12), Request{.scope = std::move(scope)},
                                       agent_->secrets(), notes, controls.observer),
           *notes, agent_->manifest().limits, {}, nullptr),
      on_interrupt_(controls.interrupt,
                    [this] { run_.stop(Error(ErrorKind::interrupted, "it was interrupted")); }) {}

journal::Retrieval Searcher::search(const Query& query) {
  try {
    return retrieve(run_, agent_, std::to_string(calls_++), query);
  } catch (const Error& error) {
    throw run_.reasonFor(error);
  }
}

loader::Outcome Searcher::index(const agent::Source& source) {
  const Dispatch work{*source.instance, "index", "{}", std::to_string(calls_++), Duration::max()};
  try {
    return dispatch(run_, agent_, work);
  } catch (const Error& error) {
    throw run_.reasonFor(error);
  }
}

}  // namespace mortise::run
