#include "store/database.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/blocked.h"
#include "base/random.h"
#include "io/clock.h"
#include "store/action_log.h"
#include "store/backup.h"
#include "store/postgres_session.h"
#include "store/postgres_text.h"
#include "store/retention.h"
#include "store/schema.h"
#include "store/sqlite_file.h"
#include "support/test_place.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Optional;
using testing::StartsWith;
using testing::ThrowsMessage;

class Stored : public testing::Test {
 protected:
  static void mark(Database& database, std::string_view host, std::int64_t since = 0) {
    database.run("INSERT INTO host_marks VALUES ('lab', ?, 'closed', ?)", {host, since});
  }

  std::vector<std::string> marked() {
    std::vector<std::string> hosts;
    records.run("SELECT host FROM host_marks ORDER BY host", {},
                [&](const Database::Row& row) { hosts.push_back(row.text(0)); });
    return hosts;
  }

  TempDir dir;
  StatePlace place = test_place(dir);
  Database records{place};
};

TEST_F(Stored, TextStaysTextAndIntegersWhole) {
  const std::string name = "x'); DROP TABLE host_marks; -- ?";
  constexpr std::int64_t kTime = 1'800'000'000'000'000'001;
  mark(records, name, kTime);
  EXPECT_EQ(Database(place).integer("SELECT since FROM host_marks WHERE host = ? AND mark <> '?' AND '' = ?",
                                    {name, std::string_view()}),
            kTime);
  EXPECT_EQ(records.integer("SELECT sum(since) FROM host_marks"), kTime);
}

TEST_F(Stored, NumbersComeBackExactly) {
  for (const double number : {0.1, -1e-300, 1.0 / 3, 5e18}) {
    double read = 0;
    records.run("SELECT ?", {number}, [&](const Database::Row& row) { read = row.real(0); });
    EXPECT_EQ(read, number);
  }
  EXPECT_EQ(records.integer("SELECT ?", {2.75}), 2);
  EXPECT_EQ(records.integer("SELECT ?2 > ?1", {std::int64_t{1}, std::int64_t{2}}), 1);
}

TEST_F(Stored, AnyBytesComeBackAsTheyWent) {
  const std::array<std::string_view, 12> pieces{{{"\0", 1},
                                                 "a",
                                                 "\xc3",
                                                 "\xa9",
                                                 "\xed",
                                                 "\xa0",
                                                 "\xf4\x8f",
                                                 "\xbf",
                                                 "\x80",
                                                 "\xe0",
                                                 "\xff",
                                                 "\U0010ff41"}};
  Random random(1, "bytes");
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (std::size_t left = random.below(8); left > 0; --left) text += pieces.at(random.below(pieces.size()));
    std::string read = "nothing";
    records.run("SELECT ?", {text}, [&](const Database::Row& row) { read = row.text(0); });
    EXPECT_EQ(read, text);
    EXPECT_EQ(restored_text(storable_text(text)), text);
  }
  EXPECT_EQ(storable_text("né 😀"), "né 😀");
}

TEST_F(Stored, TextIsOrderedByItsBytes) {
  for (const char* host : {"a", "é", "B", "a-2", "a1", "z"}) mark(records, host);
  EXPECT_THAT(marked(), ElementsAre("B", "a", "a-2", "a1", "z", "é"));
}

TEST_F(Stored, ATransactionThatThrowsLeavesNothingAndNamesNoValue) {
  const auto insert_twice = [&] {
    records.transaction([&] { mark(records, "private"); });
    mark(records, "private");
  };
  EXPECT_THAT([&] { records.transaction(insert_twice); },
              ThrowsMessage<StorageError>(Not(HasSubstr("private"))));
  EXPECT_THAT(marked(), ElementsAre());
}

TEST(Database, ThreadsCreateOneSchemaAndNeverTakeTheSameNumber) {
  const TempDir dir;
  const StatePlace place = test_place(dir);
  const auto count_up = [&place] {
    Database records(place);
    for (int round = 0; round < 10; ++round) {
      records.transaction([&] {
        const std::int64_t next = records.integer("SELECT max(since) FROM host_marks").value_or(0) + 1;
        records.run("INSERT INTO host_marks VALUES ('lab', ?, '', ?)", {std::to_string(next), next});
      });
    }
  };
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([&] { EXPECT_NO_THROW(count_up()); });
  threads.clear();
  EXPECT_EQ(Database(place).integer("SELECT max(since) FROM host_marks"), 40);
}

TEST_F(Stored, ALoneWriteWaitsForATransaction) {
  Database other(place);
  std::jthread writer;
  records.transaction([&] {
    writer = std::jthread([&] { mark(other, "late"); });
    sleep_for(100);
    EXPECT_THAT(marked(), ElementsAre());
  });
  writer.join();
  EXPECT_THAT(marked(), ElementsAre("late"));
}

TEST_F(Stored, ALeaseHasOneHolderAtATimeAndNamesIt) {
  Database other(place);
  EXPECT_EQ(Lease::holder(other, "lab"), std::nullopt);
  Lease first(records, "lab");
  EXPECT_THAT(Lease::holder(other, "lab"), Optional(StartsWith("process " + std::to_string(getpid()))));
  EXPECT_THAT([&] { Lease(other, "lab"); }, ThrowsMessage<Blocked>(HasSubstr("already acting on lab")));
  EXPECT_TRUE(Lease(other, "serve/lab").is_held());
  first.release();
  EXPECT_EQ(Lease::holder(other, "lab"), std::nullopt);
  {
    Lease second(other, "lab");
    EXPECT_FALSE(first.is_held());
    EXPECT_THROW(first.renew(), Blocked);
    second.renew();
  }
  first.take();
  first.renew();
}

TEST_F(Stored, PruningKeepsWhatIsUnfinishedOrRecentAndNoNumberIsUsedAgain) {
  Lease lease(records, "lab");
  ActionLog log(lease);
  const auto add = [&](ActionState state, Millis changed) {
    RunRecord run{.applied = 1, .actions = {{.state = state, .changed = changed}}};
    log.add(run);
    log.add(LoneAction{.done = changed});
    return run.number;
  };
  add(ActionState::kSucceeded, 1);
  add(ActionState::kUnknown, 1);
  add(ActionState::kSucceeded, kDay);
  add(ActionState::kFailed, 1);
  add(ActionState::kSucceeded, 1);
  prune_history(records, "other", kNever);
  EXPECT_EQ(past_runs(records, "lab", {}).size(), 5);
  prune_history(records, "lab", kHour);
  std::vector<std::int64_t> kept;
  for (const RunRecord& run : past_runs(records, "lab", {})) kept.push_back(run.number);
  EXPECT_THAT(kept, ElementsAre(2, 3, 5));
  EXPECT_EQ(past_lone_actions(records, "lab", {}).size(), 2);
  EXPECT_EQ(add(ActionState::kSucceeded, 1), 6);
}

TEST(Database, RefusesWhatIsNotItsOwnOrIsNewer) {
  const TempDir dir;
  Database(dir.path() / "newer.db").run("PRAGMA user_version = 999");
  EXPECT_THAT([&] { Database(dir.path() / "newer.db"); },
              ThrowsMessage<StorageError>(HasSubstr("upgrade Berth")));
  Database(dir.path() / "other.db").run("PRAGMA application_id = 1");
  EXPECT_THAT([&] { Database(dir.path() / "other.db"); },
              ThrowsMessage<StorageError>(HasSubstr("another program's")));
  EXPECT_THAT([&] { Database(dir.write("notes.txt", "These are some notes, and no database.")); },
              ThrowsMessage<StorageError>(HasSubstr("notes.txt")));
}

TEST_F(Stored, RecordsOfEveryOlderVersionAreBroughtUpToDate) {
  for (std::int64_t version = 1; version < std::ssize(schema_steps()); ++version) {
    const TempDir folder;
    const StatePlace old = test_place(folder);
    const auto engine = old.postgres.empty() ? open_sqlite(old.file) : open_postgres(old.postgres);
    engine->begin();
    for (std::int64_t step = 0; step < version; ++step) engine->take_step(schema_steps()[step], step + 1);
    engine->run("INSERT INTO host_marks VALUES ('lab', 'a', 'closed', 7)", {}, {});
    engine->commit();
    EXPECT_EQ(Database(old).integer("SELECT since FROM host_marks"), 7);
    EXPECT_EQ(engine->version(), std::ssize(schema_steps()));
  }
}

TEST(Database, ABadAddressIsRefusedWithoutBeingShown) {
  for (const char* address : {"hunter2", "postgresql://me:hunter2%zz@[", "host=/none password=a hunter2",
                              "postgresql://me:a@hunter2@%2Fnone/db"}) {
    EXPECT_THAT([&] { Database(StatePlace{.postgres = address}); },
                ThrowsMessage<StorageError>(AllOf(HasSubstr("[database]"), Not(HasSubstr("hunter2")))));
  }
}

TEST(Backup, IsOfOneMomentWhileAnotherWritesAndIsPrivate) {
  const TempDir dir;
  const StatePlace place{.file = dir / "berth.db"};
  Database records(place);
  const std::jthread writer([&](const std::stop_token& stop) {
    for (std::int64_t round = 0; !stop.stop_requested(); ++round) {
      records.transaction([&] {
        for (const std::string_view mark : {"a", "b"})
          records.run("INSERT INTO host_marks VALUES ('', ?, ?, 0)", {std::to_string(round), mark});
      });
      sleep_for(1);
    }
  });
  for (std::int64_t rows = 0; rows < 10;) {
    back_up(place, dir / "copy.db");
    rows = Database(dir / "copy.db").integer("SELECT count(*) FROM host_marks").value_or(0);
    EXPECT_EQ(rows % 2, 0);
  }
  using std::filesystem::perms;
  EXPECT_EQ(status(dir / "copy.db").permissions(), perms::owner_read | perms::owner_write);
}

TEST(Backup, ThatFailsLeavesTheOlderOneAndNothingElse) {
  const TempDir dir;
  const auto copy = dir.write("copy.db", "older");
  const auto fails = [](const StatePlace& place, const std::filesystem::path& target, const char* why) {
    EXPECT_THAT([&] { back_up(place, target); }, ThrowsMessage<InputError>(HasSubstr(why)));
  };
  fails({.file = dir / "none.db"}, copy, "nothing to back up");
  fails({.file = dir.write("notes.txt", "These are some notes, and no database.")}, copy, "not a database");
  fails({.file = copy}, copy, "the state file itself");
  fails({.file = copy}, dir.path(), "a plain file");
  fails({.postgres = "host=/none"}, copy, "pg_dump");
  EXPECT_EQ(dir.read("copy.db"), "older");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 2);
}

TEST(Backup, NeverReplacesALockOrAnotherBerthsStateFile) {
  const TempDir dir;
  const StatePlace place{.file = dir / "state.db"};
  Database records(place);
  Database others(dir / "other.db");
  const Lease own_lease(records, "lab");
  const Lease other_lease(others, "lab");
  std::filesystem::create_symlink("state.db", dir / "link.db");
  std::filesystem::create_hard_link(place.file, dir / "twin.db");
  for (const std::string name : {"link.db", "twin.db", "state.db-journal"})
    EXPECT_THAT([&] { back_up(place, dir / name); }, ThrowsMessage<InputError>(HasSubstr("itself"))) << name;
  EXPECT_THAT([&] { back_up(place, lock_file_of(place.file, "lab")); },
              ThrowsMessage<InputError>(HasSubstr("a part of it")));
  EXPECT_THAT([&] { back_up(place, dir / "other.db"); }, ThrowsMessage<InputError>(HasSubstr("no backup")));
  EXPECT_THROW(Lease(records, "lab"), Blocked);
}

TEST(Backup, OfAnEmptiedOrDamagedStateFileLeavesTheOlderOne) {
  const TempDir dir;
  const StatePlace place{.file = dir / "state.db"};
  Database(place).run("INSERT INTO host_marks VALUES ('lab', 'a', 'closed', 1)");
  back_up(place, dir / "copy.db");
  const std::string good = dir.read("copy.db");
  constexpr std::size_t kPage = 4096;
  dir.write("state.db", std::string(good).replace(kPage, kPage, kPage, 'x'));
  EXPECT_THAT([&] { back_up(place, dir / "copy.db"); }, ThrowsMessage<InputError>(HasSubstr("damaged")));
  dir.write("state.db", "");
  EXPECT_THAT([&] { back_up(place, dir / "copy.db"); }, ThrowsMessage<InputError>(HasSubstr("no records")));
  EXPECT_TRUE(dir.read("copy.db") == good);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dir.path()), {}), 2);
}

class Postgres : public Stored {
 protected:
  void SetUp() override {
    if (test_postgres() == nullptr) GTEST_SKIP() << "tests/live/run postgres gives it a server";
  }

  void hang_up_on(std::optional<std::int64_t> process) const {
    Database(place).run("SELECT pg_terminate_backend(CAST(? AS integer), 5000)", {process.value_or(0)});
  }

  // Runs `work` in another process, which must stop itself. Returns how long the lease then stays taken.
  Millis time_to_take_over(const std::function<void(Lease&)>& work) {
    const pid_t child = fork();
    if (child == 0) {
      Database own(place);
      Lease lease(own, "lab");
      try {
        work(lease);
        lease.renew();
      } catch (const std::runtime_error&) {
        _exit(0);
      }
      _exit(1);
    }
    int status = 0;
    waitpid(child, &status, WUNTRACED);
    const Millis stopped = wall_clock();
    EXPECT_TRUE(Lease::holder(records, "lab"));
    while (Lease::holder(records, "lab") && wall_clock() - stopped < kMinute) sleep_for(100);
    EXPECT_NO_THROW(Lease(records, "lab"));
    const Millis waited = wall_clock() - stopped;
    kill(child, SIGCONT);
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0) << "the former holder could go on";
    return waited;
  }
};

TEST_F(Postgres, RefusesWhatIsNotItsOwnOrIsNewer) {
  records.run("INSERT INTO berth_schema VALUES (999)");
  EXPECT_THAT([&] { Database{place}; }, ThrowsMessage<StorageError>(HasSubstr("upgrade Berth")));
  records.run("DROP TABLE berth_schema");
  EXPECT_THAT([&] { Database{place}; }, ThrowsMessage<StorageError>(HasSubstr("another program's")));
}

TEST_F(Postgres, ALostConnectionFailsItsTransactionAndTheNextCallReconnects) {
  const auto interrupted = [&] {
    mark(records, "before");
    hang_up_on(records.integer("SELECT pg_backend_pid()"));
    EXPECT_THROW(mark(records, "during"), StorageError);
    EXPECT_THROW(mark(records, "still"), StorageError);
  };
  EXPECT_THROW(records.transaction(interrupted), StorageError);
  hang_up_on(records.integer("SELECT pg_backend_pid()"));
  mark(records, "after");
  EXPECT_THAT(marked(), ElementsAre("after"));
}

TEST_F(Postgres, AFailureThatIsSwallowedIsNotTakenForACommit) {
  const auto careless = [&] {
    mark(records, "a");
    EXPECT_THAT([&] { records.run("SELECT CAST(? AS bigint)", {"private"}); },
                ThrowsMessage<StorageError>(Not(HasSubstr("private"))));
  };
  EXPECT_THROW(records.transaction(careless), StorageError);
  EXPECT_THAT(marked(), ElementsAre());
}

TEST_F(Postgres, ASilentServerIsGivenUp) {
  PostgresSession session(place.postgres, kSecond);
  EXPECT_THAT([&] { session.run("SELECT pg_sleep(5)"); },
              ThrowsMessage<StorageError>(HasSubstr("has not answered for 1s")));
  EXPECT_FALSE(session.is_open());
}

TEST_F(Postgres, NothingIsJournalledOnceTheLockIsLost) {
  Lease lease(records, "lab");
  hang_up_on(
      records.integer("SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM "
                      "pg_database WHERE datname = current_database())"));
  EXPECT_FALSE(lease.is_held());
  EXPECT_THAT([&] { ActionLog(lease).mark_closed("a"); }, ThrowsMessage<Blocked>(HasSubstr("lost its lock")));
  EXPECT_THAT(marked(), ElementsAre());
  lease.take();
  lease.renew();
}

TEST_F(Postgres, AFrozenHolderLosesItsLeaseAndOneThatOnlyWaitsKeepsIt) {
  Database other(place);
  Lease waiting(other, "slow");
  EXPECT_LT(time_to_take_over([](Lease&) { ASSERT_EQ(raise(SIGSTOP), 0); }), 10 * kSecond);
  sleep_for(kSecond);
  waiting.renew();
}

TEST_F(Postgres, AHolderThatFreezesInATransactionHoldsNoOneUp) {
  const auto freeze_while_writing = [](Lease& lease) {
    lease.records().transaction([&] {
      lease.renew();
      mark(lease.records(), "a");
      ASSERT_EQ(raise(SIGSTOP), 0);
    });
  };
  EXPECT_LT(time_to_take_over(freeze_while_writing), 10 * kSecond);
  EXPECT_THAT(marked(), ElementsAre());
}

}  // namespace
}  // namespace berth
