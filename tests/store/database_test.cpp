#include "store/database.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "support/temp_dir.h"

namespace berth {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Database, KeepsTextAsTextAndIntegersWhole) {
  const TempDir dir;
  const std::string name = "x'); DROP TABLE host_marks; --";
  constexpr std::int64_t kTime = 1'800'000'000'000;
  Database(dir.path() / "berth.db").run("INSERT INTO host_marks VALUES ('', ?, 'closed', ?)", {name, kTime});
  EXPECT_EQ(
      Database(dir.path() / "berth.db")
          .integer("SELECT since FROM host_marks WHERE host = ? AND cluster = ?", {name, std::string_view()}),
      kTime);
}

TEST(Database, ATransactionThatThrowsLeavesNothing) {
  const TempDir dir;
  Database records(dir.path() / "berth.db");
  const auto insert = [&] { records.run("INSERT INTO host_marks VALUES ('lab', 'a', 'closed', 0)"); };
  const auto insert_twice = [&] {
    records.transaction(insert);
    insert();
  };
  EXPECT_THROW(records.transaction(insert_twice), InputError);
  EXPECT_EQ(records.integer("SELECT count(*) FROM host_marks"), 0);
}

TEST(Database, RefusesWhatIsNotItsOwnOrIsNewer) {
  const TempDir dir;
  Database(dir.path() / "newer.db").run("PRAGMA user_version = 999");
  EXPECT_THAT([&] { Database(dir.path() / "newer.db"); },
              ThrowsMessage<InputError>(HasSubstr("upgrade Berth")));
  Database(dir.path() / "other.db").run("PRAGMA application_id = 1");
  EXPECT_THAT([&] { Database(dir.path() / "other.db"); },
              ThrowsMessage<InputError>(HasSubstr("another program's")));
  EXPECT_THAT([&] { Database(dir.write("notes.txt", "These are some notes, and no database.")); },
              ThrowsMessage<InputError>(HasSubstr("notes.txt")));
}

}  // namespace
}  // namespace berth
