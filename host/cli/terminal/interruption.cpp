#include "cli/terminal/interruption.hpp"

#include <semaphore.h>

#include "base/concurrency/threads.hpp"

namespace mortise::cli {
namespace {

// Posting to a semaphore is one of the few things that a signal handler may do.
sem_t signalled;
volatile std::sig_atomic_t latest_signal = 0;

void wakeWatcher(int signal) {
  latest_signal = signal;
  sem_post(&signalled);
}

}  // namespace

Interruption::Interruption() {
  latest_signal = 0;
  sem_init(&signalled, 0, 0);
  watcher_ = startThread([this] {
    while (sem_wait(&signalled) != 0) {
    }
    source_.request_stop();
  });

  struct sigaction action{};
  action.sa_handler = wakeWatcher;
  // SA_RESETHAND restores the default action, so the same signal again ends the program.
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals.at(index), nullptr, &before_.at(index));
    const bool ignored = before_.at(index).sa_handler == SIG_IGN;  // as under nohup
    if (!ignored) sigaction(signals.at(index), &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals.at(index), &before_.at(index), nullptr);
  }
  // Wakes the watcher, in case no signal came.
  sem_post(&signalled);
  watcher_.join();
}

int Interruption::latestSignal() {
  return latest_signal;
}

}  // namespace mortise::cli
