// What store.hpp promises of every store.
#include <atomic>
#include <random>

#include "base/concurrency/threads.hpp"
#include "host/store/child.hpp"
#include "host/store/kinds.hpp"
#include "host/store/samples.hpp"
#include "store/memory_store.hpp"
#include "support/matchers.hpp"

namespace mortise::store {
namespace {

using namespace std::string_literals;
using test::failsWith;
using testing::IsEmpty;

class AnyStore : public StoreOfKind {
 protected:
  std::unique_ptr<Store> store = open();
};

INSTANTIATE_TEST_SUITE_P(Each, AnyStore, all_kinds, kindName);

TEST_P(AnyStore, KeepsWhatARunBeganAndEndedWith) {
  const Time before = now();
  const auto claim = store->create({"r", "ada", "home", "chat", "[agent]", "\"Go.\""});
  RunRecord run = store->find("r").value();
  EXPECT_EQ((Strings{run.id, run.scope, run.agent, run.conversation, run.manifest, run.start}),
            (Strings{"r", "ada", "home", "chat", "[agent]", "\"Go.\""}));
  EXPECT_EQ(run.status, Status::running);
  EXPECT_EQ(run.outcome, "");
  EXPECT_TRUE(before <= run.created && run.created == run.updated && run.updated <= now());

  claim->release(Status::done, "42");
  run = store->list({}, 1).at(0);
  EXPECT_EQ(run.status, Status::done);
  EXPECT_EQ((Strings{run.start, run.outcome, run.manifest}), (Strings{"\"Go.\"", "42", ""}));
}

TEST_P(AnyStore, RedactsOneEntryOfOneRun) {
  const std::vector<Entry> two{{"0", "reply", "first", now()}, {"1", "reply", "second", now()}};
  for (const char* id : {"a", "b"}) store->create({.id = id})->append(two, Durability::process);
  store->redact("a", 1, "gone");
  store->redact("a", 2, "none");
  store->redact("absent", 0, "none");
  Strings bodies;
  for (const char* id : {"a", "b"}) {
    for (const Entry& entry : store->entries(id)) bodies.push_back(entry.body);
  }
  EXPECT_EQ(bodies, (Strings{"first", "gone", "first", "second"}));
  EXPECT_EQ(store->forget({.number_below = 0}).runs, 0);
}

TEST_P(AnyStore, AListReadsOnlyTheDetailThatIsAskedFor) {
  store->create({.id = "long", .start = "whole start", .brief_start = "start"})
      ->release(Status::done, "whole outcome", {.brief_outcome = "outcome"});
  addRun(*store, {.id = "short", .start = "all"}, Status::done);
  const auto read = [&](const char* id, Detail detail) {
    const RunRecord run = store->list({.id = id}, 1, detail).at(0);
    return run.start + '|' + run.outcome;
  };
  EXPECT_EQ(read("long", Detail::none), "|");
  EXPECT_EQ(read("long", Detail::brief), "start|outcome");
  EXPECT_EQ(read("long", Detail::whole), "whole start|whole outcome");
  EXPECT_EQ(read("short", Detail::brief), "all|{}");
  EXPECT_EQ(idsOf(*store, {.number_above = 0}), (Strings{"long", "short"}));
}

TEST_P(AnyStore, CountsWhatWaitsUntilItsRunIsClaimedOrForgotten) {
  const auto pause = [&](const char* id, const Wait& wait) {
    store->create({.id = id, .agent = "desk"})->release(Status::paused, "{}", {.waits = {wait}});
  };
  pause("due", {"approval", 2, now()});
  pause("later", {"approval", 1, now() + std::chrono::hours(1)});
  pause("asks", {"question", 1});
  EXPECT_EQ(store->backlog("desk").calls["approval"], 3);
  EXPECT_EQ(store->backlog("other").oldest, std::nullopt);
  EXPECT_EQ(idsOf(*store, {.wait_expired_by = now()}), Strings{"due"});
  EXPECT_EQ(idsOf(*store, {.waiting_for = "question"}), Strings{"asks"});

  const auto claim = store->claim(store->find("due").value(), {});
  store->forget({.id = "asks"});
  Backlog left = store->backlog("desk");
  EXPECT_EQ(left.calls["approval"], 1);
  EXPECT_EQ(left.calls["question"], 0);
}

TEST_P(AnyStore, AMessageIsHandedOutUntilItIsSettledOrItsRunIsForgotten) {
  constexpr std::chrono::hours lease{1};
  for (const char* id : {"kept", "forgotten"}) {
    store->create({.id = id, .agent = "desk"})->release(Status::done, "{}", {.message = id});
  }
  store->forget({.id = "forgotten"});
  EXPECT_THAT(store->takeMessages("other", 9, lease), IsEmpty());
  const std::vector<Message> taken = store->takeMessages("desk", 9, lease);
  ASSERT_EQ(each(taken, &Message::body), Strings{"kept"});
  EXPECT_THAT(store->takeMessages("desk", 9, lease), IsEmpty());
  store->settleMessage(taken[0], Duration(-1));
  EXPECT_EQ(store->takeMessages("desk", 9, Duration(-1)).at(0).tries, 2);
  store->settleMessage(taken[0], std::nullopt);
  EXPECT_THAT(store->takeMessages("desk", 9, lease), IsEmpty());
}

TEST_P(AnyStore, KnowsNothingOfOtherRuns) {
  EXPECT_FALSE(store->find("nobody"));
  EXPECT_THAT(store->entries("nobody"), IsEmpty());
  EXPECT_FALSE(store->requestCancel("nobody"));
}

TEST_P(AnyStore, RefusesAnIdThatIsTaken) {
  addRun(*store, {.id = "r", .start = "first"}, Status::done);
  EXPECT_THAT([&] { store->create({.id = "r"}); }, failsWith(ErrorKind::conflict, "already"));
  EXPECT_EQ(store->find("r")->start, "first");
}

TEST_P(AnyStore, GivesEntriesBackExactlyAndInOrder) {
  const Strings bodies{"", "a\0b"s, "\xFF清华", "007", "'); --", std::string(3 * mebibyte, 'x')};
  const auto claim = store->create({.id = "r"});
  const auto other = store->create({.id = "other"});
  append(*claim, bodies);
  append(*other, {"apart"});
  claim->append({}, Durability::machine);
  EXPECT_TRUE(bodiesOf(*store, "r") == bodies);

  const Entry entry{"3.1/0.0", "intent", "{}", Time(Duration(1234))};
  other->append({&entry, 1}, Durability::machine);
  const Entry read = store->entries("other").at(1);
  EXPECT_EQ(std::tie(read.key, read.kind, read.time), std::tie(entry.key, entry.kind, entry.time));
}

TEST_P(AnyStore, GivesOnlyTheEntriesThatAReaderLacks) {
  append(*store->create({.id = "r"}), {"a", "b", "c"});
  append(*store->create({.id = "next"}), {"d"});
  EXPECT_EQ(each(store->entries("r", 1), &Entry::body), (Strings{"b", "c"}));
  EXPECT_THAT(store->entries("r", 3), IsEmpty());
  EXPECT_THAT(store->entries("r", everything), IsEmpty());
}

TEST_P(AnyStore, TellsAWatchOfEachAppendReleaseAndClaim) {
  auto claim = store->create({.id = "r"});
  EXPECT_TRUE(isTold(*store, "r", [&] { append(*claim, {"step"}); }));
  EXPECT_TRUE(isTold(*store, "r", [&] { claim->release(Status::paused, ""); }));
  EXPECT_TRUE(isTold(*store, "r", [&] { claim = store->claim(*store->find("r"), {}); }));
}

TEST_P(AnyStore, AReleasedClaimCanDoNothing) {
  const auto claim = store->create({.id = "r"});
  claim->release(Status::paused, "first");
  EXPECT_THAT([&] { append(*claim, {"late"}); }, failsWith(ErrorKind::conflict, "no longer owns"));
  EXPECT_THAT([&] { claim->release(Status::done, ""); }, failsWith(ErrorKind::conflict, "run r"));
  EXPECT_THAT(store->entries("r"), IsEmpty());
  EXPECT_EQ(store->find("r")->outcome, "first");
}

TEST_P(AnyStore, ADroppedClaimLeavesItsRunInterrupted) {
  addRun(*store, {.id = "r"}, Status::paused);
  const RunRecord paused = *store->find("r");
  store->claim(paused, entriesOf({"approved"}));
  const RunRecord dropped = *store->find("r");
  EXPECT_EQ(dropped.status, Status::interrupted);
  EXPECT_EQ(dropped.outcome, paused.outcome);
  EXPECT_GT(dropped.epoch, paused.epoch);

  append(*store->claim(dropped, {}), {"resumed"});
  EXPECT_EQ(bodiesOf(*store, "r"), (Strings{"approved", "resumed"}));
}

TEST_P(AnyStore, AnOldClaimDoesNotDisturbTheNextOwner) {
  auto first = store->create({.id = "r"});
  first->release(Status::paused, "");
  const auto second = store->claim(*store->find("r"), {});
  EXPECT_THAT([&] { append(*first, {"late"}); }, failsWith(ErrorKind::conflict, "run r"));
  first.reset();
  EXPECT_EQ(store->find("r")->status, Status::running);
}

TEST_P(AnyStore, AClaimNeedsAFreshLookAtARunWithNoOwner) {
  const auto claiming = [&](const RunRecord& seen) {
    return [this, seen] { store->claim(seen, entriesOf({"refused"})); };
  };
  const auto owner = store->create({.id = "r"});
  const RunRecord running = *store->find("r");
  EXPECT_THAT(claiming(running), failsWith(ErrorKind::conflict, "still running"));
  owner->release(Status::paused, "");
  EXPECT_THAT(claiming(running), failsWith(ErrorKind::conflict, "now paused"));

  const RunRecord paused = *store->find("r");
  store->claim(paused, {})->release(Status::paused, "");
  EXPECT_THAT(claiming(paused), failsWith(ErrorKind::conflict, "moved on"));
  EXPECT_THAT(store->entries("r"), IsEmpty());

  store->forget({.id = "r"});
  EXPECT_THAT(claiming(paused), failsWith(ErrorKind::not_found, "no run r"));
  addRun(*store, {.id = "r"}, Status::paused);
  EXPECT_THAT(claiming(paused), failsWith(ErrorKind::not_found, "no run r"));
}

TEST_P(AnyStore, OfManyThreadsThatClaimOneWins) {
  addRun(*store, {.id = "r"}, Status::paused);
  const RunRecord seen = *store->find("r");
  std::atomic<int> refused = 0;
  runTogether(16, [&](std::size_t /*index*/) {
    try {
      store->claim(seen, entriesOf({"approved"}))->release(Status::done, "");
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::conflict) ++refused;
    }
  });
  EXPECT_EQ(refused, 15);
  EXPECT_EQ(bodiesOf(*store, "r"), Strings{"approved"});
}

TEST_P(AnyStore, BranchesAppendAtOnceAndAFailureHarmsNoOther) {
  constexpr std::size_t branches = 16;
  constexpr std::size_t rounds = 50;
  const auto claim = store->create({.id = "r"});
  runTogether(branches, [&](std::size_t branch) {
    for (std::size_t round = 0; round < rounds; ++round) {
      const std::string mark = fmt::format("{}.{}", branch, round);
      claim->append(entriesOf({mark, mark}),
                    round % 10 ? Durability::process : Durability::machine);
      EXPECT_THROW(store->create({.id = "r"}), Error);
    }
  });
  const Strings bodies = bodiesOf(*store, "r");
  ASSERT_EQ(bodies.size(), 2 * branches * rounds);
  EXPECT_EQ(std::set(bodies.begin(), bodies.end()).size(), branches * rounds);
  for (std::size_t at = 0; at < bodies.size(); at += 2) ASSERT_EQ(bodies[at], bodies[at + 1]);
}

TEST_P(AnyStore, ACancelReachesOnlyThePresentOwnerOfItsRun) {
  const auto claim = store->create({.id = "r"});
  const auto bystander = store->create({.id = "other"});
  const std::stop_callback uses_store(claim->cancelRequested(), [&] { append(*claim, {"bye"}); });
  EXPECT_TRUE(store->requestCancel("r"));
  EXPECT_TRUE(awaitStop(claim->cancelRequested()));
  EXPECT_FALSE(bystander->cancelRequested().stop_requested());
  while (store->entries("r").empty()) std::this_thread::yield();

  claim->release(Status::paused, "");
  EXPECT_FALSE(store->requestCancel("r"));
  EXPECT_FALSE(store->claim(*store->find("r"), {})->cancelRequested().stop_requested());
}

bool chooses(const RunFilter& filter, const RunRecord& run) {
  return filter.id.value_or(run.id) == run.id && filter.scope.value_or(run.scope) == run.scope &&
         filter.agent.value_or(run.agent) == run.agent &&
         filter.conversation.value_or(run.conversation) == run.conversation &&
         filter.status.value_or(run.status) == run.status &&
         run.updated < filter.updated_before.value_or(Time::max()) &&
         run.number < filter.number_below.value_or(run.number + 1);
}

/// A filter on the fields of `like` whose bits are set.
RunFilter filterLike(const RunRecord& like, unsigned bits) {
  RunFilter filter;
  if (bits & 1U) filter.id = like.id;
  if (bits & 2U) filter.scope = like.scope;
  if (bits & 4U) filter.agent = like.agent;
  if (bits & 8U) filter.conversation = like.conversation;
  if (bits & 16U) filter.status = like.status;
  if (bits & 32U) filter.updated_before = like.updated + Duration(bits & 2U ? 1 : 0);
  if (bits & 64U) filter.number_below = like.number + 5;
  return filter;
}

TEST_P(AnyStore, ListsByEveryCombinationOfFields) {
  std::mt19937 random(7);
  const auto name = [&] { return std::string(random() % 3, 'x'); };
  std::vector<std::unique_ptr<Claim>> claims;
  std::vector<RunRecord> newest_first;
  for (int index = 0; index < 70; ++index) {
    const auto status = static_cast<Status>(index % 7);
    claims.push_back(store->create({std::to_string(index), name(), name(), name()}));
    if (status != Status::running) claims.back()->release(status, "");
    newest_first.insert(newest_first.begin(), *store->find(std::to_string(index)));
    ASSERT_EQ(newest_first.front().status, status);
  }
  for (unsigned trial = 0; trial < 128 * 8; ++trial) {
    const RunFilter filter = filterLike(newest_first[random() % 70], trial % 128);
    const std::size_t most = random() % 2 ? everything : random() % 5;
    Strings expected;
    for (const RunRecord& run : newest_first) {
      if (expected.size() < most && chooses(filter, run)) expected.push_back(run.id);
    }
    ASSERT_EQ(idsOf(*store, filter, most), expected) << "trial " << trial;
  }
}

TEST_P(AnyStore, ForgetsWhatMatchesButNotWhatIsRunning) {
  append(*store->create({.id = "dropped", .scope = "ada", .manifest = "shared"}), {"gone"});
  addRun(*store, {.id = "paused", .scope = "ada"}, Status::paused);
  addRun(*store, {.id = "kept", .scope = "bob", .manifest = "shared"}, Status::done);
  const auto live = store->create({.id = "live", .scope = "ada"});
  append(*live, {"stays"});
  store->setNote({"ada", "memory"}, "k", "v");
  store->setNote({"bob", "memory"}, "k", "v");

  EXPECT_EQ(store->forget({.scope = "ada", .status = Status::done}).notes, 0);
  const Forgotten forgotten = store->forget({.scope = "ada"});
  EXPECT_THAT(forgotten, testing::FieldsAre(2, 1, 1));
  EXPECT_EQ(idsOf(*store), (Strings{"live", "kept"}));
  EXPECT_THAT(store->entries("dropped"), IsEmpty());
  EXPECT_EQ(store->find("kept")->manifest, "shared");
  EXPECT_FALSE(store->note({"ada", "memory"}, "k"));
  EXPECT_TRUE(store->note({"bob", "memory"}, "k"));
  append(*live, {"and goes on"});
  EXPECT_EQ(bodiesOf(*store, "live"), (Strings{"stays", "and goes on"}));
}

TEST_P(AnyStore, NeverUsesANumberAgain) {
  addRun(*store, {.id = "first"}, Status::done);
  const std::int64_t number = store->find("first")->number;
  store->forget({});
  addRun(*store, {.id = "second"}, Status::done);
  EXPECT_GT(store->find("second")->number, number);
}

TEST_P(AnyStore, KeepsNotesApartAndListsTheLatestFirst) {
  const NoteSpace space{"ada", "memory"};
  for (const char* key : {"a/1", "a/2", "a0", "A/3", "a%", "\xFF\xFF", "a/1"}) {
    store->setNote(space, key, key + "!"s);
  }
  store->setNote({"ada", "lessons"}, "a/4", "");
  store->setNote({"bob", "memory"}, "a/5", "other");
  const auto keys = [&](const std::string& prefix, std::size_t most = everything) {
    return each(store->notes(space, prefix, most, everything), &Note::key);
  };
  EXPECT_EQ(keys("a/"), (Strings{"a/1", "a/2"}));
  EXPECT_EQ(keys("a%"), Strings{"a%"});
  EXPECT_EQ(keys("\xFF"), Strings{"\xFF\xFF"});
  EXPECT_EQ(keys("", 3), (Strings{"a/1", "\xFF\xFF", "a%"}));
  EXPECT_EQ(store->notes(space, "a/", everything, 8).size(), 2);
  EXPECT_EQ(each(store->notes(space, "a/", everything, 7), &Note::key), Strings{"a/1"});
  EXPECT_EQ(store->note(space, "a/2")->value, "a/2!");
  EXPECT_EQ(store->note({"ada", "lessons"}, "a/4")->value, "");
  EXPECT_FALSE(store->note(space, "a/5"));

  store->setNote(space, "a/2", std::nullopt);
  EXPECT_EQ(keys("a/"), Strings{"a/1"});
}

TEST(MemoryStore, KeepsUnfinishedRunsAndThoseThatEndedLast) {
  const auto store = openStore("memory");
  const auto slow = store->create({.id = "slow"});
  addRun(*store, {.id = "paused"}, Status::paused);
  addRun(*store, {.id = "retried"}, Status::failed);
  store->claim(*store->find("retried"), {});
  for (std::size_t index = 0; index <= ended_runs_in_memory; ++index) {
    addRun(*store, {.id = std::to_string(index)}, Status::done);
  }
  slow->release(Status::done, "");

  EXPECT_EQ(idsOf(*store).size(), ended_runs_in_memory + 2);
  for (const char* id : {"slow", "paused", "retried", "2"}) EXPECT_TRUE(store->find(id)) << id;
  EXPECT_FALSE(store->find("1"));
}

TEST(StoreLocation, AUrlIsRefusedWithoutItsPassword) {
  const auto opening = [] { openStore("ftp://ada:hunter2@localhost/runs"); };
  EXPECT_THAT(opening, failsWith(ErrorKind::store, "ftp://", "not supported", "memory"));
  EXPECT_THAT(opening, testing::Not(failsWith(ErrorKind::store, "hunter2")));
  EXPECT_THAT([] { openStore(""); }, failsWith(ErrorKind::store, "empty"));
}

TEST(StoreLocation, TheDefaultComesFromTheEnvironment) {
  Child child([](Child::Parent /*parent*/) {
    ::clearenv();
    EXPECT_THAT(defaultLocation, failsWith(ErrorKind::store, "HOME", "--store"));
    ::setenv("HOME", "/home/ada", 1);
    ::setenv("XDG_STATE_HOME", "relative", 1);
    ::setenv("MORTISE_STORE", "", 1);
    EXPECT_EQ(defaultLocation(), "/home/ada/.local/state/mortise/store.db");
    ::setenv("XDG_STATE_HOME", "/state", 1);
    EXPECT_EQ(defaultLocation(), "/state/mortise/store.db");
    ::setenv("MORTISE_STORE", "memory", 1);
    EXPECT_EQ(defaultLocation(), "memory");
  });
  child.go();
  EXPECT_TRUE(child.passed());
}

TEST_P(AnyStore, ListsAConversationOfOneUserOrOfAll) {
  store->create({.id = "none", .conversation = "c"});
  store->create({.id = "ann", .conversation = ofUser("c", "ann")});
  store->create({.id = "other", .conversation = "c 2"});
  EXPECT_EQ(store->list({.conversation = "c"}, 9).size(), 1);
  EXPECT_EQ(store->list({.conversation = ofUser("c", "ann")}, 9).at(0).id, "ann");
  EXPECT_EQ(store->list({.conversation = "c", .of_any_user = true}, 9).size(), 2);
}

Charge chargeOf(std::string key, std::int64_t amount, Duration lasts = std::chrono::hours(1)) {
  return {.meter = "m", .key = std::move(key), .amount = amount, .most = 10, .lasts = lasts};
}

void appendWith(Claim& claim, const std::vector<Charge>& charges) {
  claim.append(entriesOf({"paid"}), Durability::process, charges);
}

TEST_P(AnyStore, TakesEntriesAndChargesTogetherOrNotAtAll) {
  const auto claim = store->create({.id = "r", .scope = "ann"});
  appendWith(*claim, {chargeOf("a", 7)});
  const Charge other{.meter = "other", .amount = 1, .lasts = std::chrono::hours(1)};
  EXPECT_THROW(appendWith(*claim, {other, chargeOf("b", 4)}), OverQuotaError);
  EXPECT_EQ(store->entries("r").size(), 1);
  EXPECT_EQ(store->readMeter("ann", "other").total, 0);

  appendWith(*claim, {chargeOf("b", 3)});
  appendWith(*claim, {chargeOf("a", 7)});  // which it has paid already
  EXPECT_EQ(store->readMeter("ann", "m").total, 10);
  EXPECT_GT(store->readMeter("ann", "m").falls_in, std::chrono::minutes(50));
  EXPECT_EQ(store->readMeter("bob", "m").total, 0);
}

TEST_P(AnyStore, AChargeExpires) {
  const auto claim = store->create({.id = "r"});
  appendWith(*claim, {chargeOf("a", 2)});
  appendWith(*claim, {chargeOf("b", 8, Duration(30))});
  EXPECT_TRUE(eventually([&] { return store->readMeter("", "m").total == 2; }));
  appendWith(*claim, {chargeOf("c", 8)});
  EXPECT_EQ(store->readMeter("", "m").total, 10);
}

TEST_P(AnyStore, ChargesOutlastTheirRunButNotTheirScope) {
  const std::vector charges{chargeOf("", 6)};
  store->create({.id = "r", .scope = "ann"}, charges)->release(Status::done, "");
  store->forget({.id = "r"});
  EXPECT_THROW(store->create({.id = "r", .scope = "ann"}, charges), OverQuotaError);
  EXPECT_FALSE(store->find("r"));
  store->forget({.scope = "ann"});
  EXPECT_EQ(store->readMeter("ann", "m").total, 0);
  EXPECT_TRUE(store->create({.id = "r", .scope = "ann"}, charges));
}

TEST_P(AnyStore, KeepsBlobsWithTheirRunAndNoLonger) {
  const std::string bytes = "\0\xFF'\\x"s;
  auto claim = store->create({.id = "r", .blobs = {{"a1", bytes}}});
  const std::vector<Entry> entries{
      {.key = "0", .kind = "k", .body = "{}", .blobs = {{"f1", ""}, {"r1", "long"}}},
      {.key = "1", .kind = "k", .body = "[]"}};
  claim->append(entries, Durability::process);
  claim->release(Status::done, "");
  EXPECT_EQ(store->blob("r", "a1"), bytes);
  EXPECT_EQ(store->blob("r", "f1"), "");
  EXPECT_EQ(store->blob("other", "r1"), std::nullopt);
  EXPECT_EQ(each(store->entriesAt("r", "1"), &Entry::body), Strings{"[]"});
  store->forget({.id = "r"});
  claim = store->create({.id = "r"});
  EXPECT_EQ(store->blob("r", "r1"), std::nullopt);
}

TEST_P(AnyStore, APostIsEitherSeenByTheOwnerOrRefused) {
  auto claim = store->create({.id = "r"});
  const RunRecord seen = store->find("r").value();
  EXPECT_TRUE(store->post(seen, "one"));
  EXPECT_TRUE(store->post(seen, "two\0"s));
  EXPECT_THROW(claim->release(Status::done, "", {.posts = 1}), UnseenPostError);
  EXPECT_EQ(claim->postCount(), 2);
  EXPECT_EQ(store->posts("r", 1), Strings{"two\0"s});
  claim->release(Status::paused, "", {.posts = 2});
  EXPECT_FALSE(store->post(seen, "late"));
  EXPECT_TRUE(store->post(store->find("r").value(), "three"));
  claim = store->claim(store->find("r").value(), {});
  EXPECT_EQ(claim->postCount(), 3);
  claim->release(Status::done, "");
  store->forget({.id = "r"});
  claim = store->create({.id = "r"});
  EXPECT_THAT(store->posts("r", 0), IsEmpty());
}

}  // namespace
}  // namespace mortise::store
