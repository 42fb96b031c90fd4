// A store that passes every call on, for tests that put a fault in the way of a few.
#pragma once

#include "store/store.hpp"

namespace mortise::store {

class ForwardingStore : public Store {
 public:
  std::unique_ptr<Claim> create(const NewRun& run, std::span<const Charge> charges) override {
    return real().create(run, charges);
  }
  std::unique_ptr<Claim> claim(const RunRecord& seen, std::span<const Entry> entries) override {
    return real().claim(seen, entries);
  }
  bool requestCancel(const std::string& id) override { return real().requestCancel(id); }
  std::optional<RunRecord> find(const std::string& id) override { return real().find(id); }
  std::vector<RunRecord> list(const RunFilter& filter, std::size_t most, Detail detail) override {
    return real().list(filter, most, detail);
  }
  Backlog backlog(const std::string& agent) override { return real().backlog(agent); }
  std::vector<Message> takeMessages(const std::string& agent, std::size_t most,
                                    Duration lease) override {
    return real().takeMessages(agent, most, lease);
  }
  void settleMessage(const Message& message, std::optional<Duration> retry_in) override {
    real().settleMessage(message, retry_in);
  }
  std::vector<Entry> entries(const std::string& id, std::size_t skipped) override {
    return real().entries(id, skipped);
  }
  std::vector<Entry> entriesAt(const std::string& id, const std::string& key) override {
    return real().entriesAt(id, key);
  }
  void redact(const std::string& id, std::size_t position, const std::string& body) override {
    real().redact(id, position, body);
  }
  std::optional<std::string> blob(const std::string& id, const std::string& name) override {
    return real().blob(id, name);
  }
  bool post(const RunRecord& seen, const std::string& text) override {
    return real().post(seen, text);
  }
  std::vector<std::string> posts(const std::string& id, std::size_t skipped) override {
    return real().posts(id, skipped);
  }
  Watch watch(const std::string& id, std::function<void()> changed) override {
    return real().watch(id, std::move(changed));
  }
  Forgotten forget(const RunFilter& filter, const std::stop_token& hurry) override {
    return real().forget(filter, hurry);
  }
  MeterReading readMeter(const std::string& scope, const std::string& meter) override {
    return real().readMeter(scope, meter);
  }
  std::optional<Note> note(const NoteSpace& space, const std::string& key) override {
    return real().note(space, key);
  }
  std::vector<Note> notes(const NoteSpace& space, const std::string& prefix, std::size_t most,
                          std::size_t most_bytes) override {
    return real().notes(space, prefix, most, most_bytes);
  }
  void setNote(const NoteSpace& space, const std::string& key,
               const std::optional<std::string>& value) override {
    real().setNote(space, key, value);
  }

 protected:
  virtual Store& real() const = 0;
};

}  // namespace mortise::store
