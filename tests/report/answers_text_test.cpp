#include <gmock/gmock.h>

#include <sstream>

#include "report/answers/wording.h"
#include "report/example_answers.h"
#include "report/text.h"

namespace berth {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST(PlanText, LeadsWithTheSummaryAndTheBlockers) {
  EXPECT_EQ(plan_text(example_inquiry(), example_plan()), R"(One VM moves and one is stuck.

Blocked
  - db: 2 hosts lack a required tag (storage:ceph)
    To unblock: give another host storage:ceph

Actions (about 6m in all, with independent ones run together)
  1. Close a to new VMs
       it is drained
  2. Power on c (about 5m)
       room is short
  3. Migrate 101 (mail) from a to c (about 40s; 45ms pause; after 1 and 2; needs approval)
       a is drained

Hosts, before -> after
                                       CPUs      Memory              Memory
Host  State                 VMs   allocated   allocated    CPU used    used
----  -----------------  ------  ----------  ----------  ----------  ------
a     on -> maintenance  2 -> 1  50% -> 25%  75% -> 50%  40% -> 10%       -
b     on                      0          0%          0%           -       -
c     off -> on          0 -> 1   0% -> 25%   0% -> 25%           -       -

Costs, most important first
Term                  Before  After
--------------------  ------  -----
VMs on drained hosts       2      1
Spread                  0.13   0.00

Failover afterwards: There is room for any one host to fail.

Stopped VMs and templates left on drained hosts (--move-stopped moves them too)
  - golden on a

Notes
  - no host is hot
)");
}

TEST(PlanText, NamesABlockersSubjectOnce) {
  const ExplainedPlan plan{.blockers = {{.subject = "101", .reason = "stuck"},
                                        {.subject = "101", .reason = "101 (mail) stays on a"}}};
  EXPECT_THAT(plan_text(example_inquiry(), plan), HasSubstr("- 101: stuck\n  - 101 (mail) stays on a\n"));
}

TEST(PlanText, JoinsRunsOfDependenciesAndSaysWhenThePlatformChooses) {
  ExplainedPlan plan = example_plan();
  plan.plan.actions.back().after = {8, 0, 2, 3, 4};
  EXPECT_THAT(plan_text(example_inquiry(), plan), HasSubstr("after 1, 3-5 and 9"));
  plan.plan.actions.back().platform_chooses = true;
  EXPECT_THAT(plan_text(example_inquiry(), plan), HasSubstr("a host that the platform chooses, such as c"));
}

TEST(PlanText, CutsABigPlanToWhatChangesUnlessAllIsAskedFor) {
  Inquiry inquiry = example_inquiry();
  ExplainedPlan plan = example_plan();
  plan.plan.actions.resize(1050, move_mail());
  inquiry.snapshot.hosts.resize(100, {.spec = {.name = "idle"}});
  plan.before.resize(100);
  plan.after.resize(100);
  EXPECT_THAT(plan_text(inquiry, plan), AllOf(HasSubstr("and 1,000 more; see --json or --all"),
                                              HasSubstr("the 2 of 100 that change"), Not(HasSubstr("idle"))));
  inquiry.list_all = true;
  EXPECT_THAT(plan_text(inquiry, plan),
              AllOf(HasSubstr("1050. Migrate"), HasSubstr("idle"), Not(HasSubstr("--all"))));
}

TEST(AnswerText, KeepsAnyNameWithinTheTerminalAndUnableToSteerIt) {
  Inquiry inquiry = example_inquiry();
  inquiry.snapshot.hosts[kHostA].spec.name = "\x1b[2J{}" + std::string(150, 'x');
  inquiry.snapshot.vms[kMail].spec.display_name = "\x1b[2J{}\n";
  std::istringstream text(plan_text(inquiry, example_plan()) +
                          explanation_text(inquiry, example_explanation()) +
                          capacity_text(inquiry, example_capacity(), true));
  EXPECT_THAT(text.str(), AllOf(HasSubstr("\\x1b[2J{}"), Not(HasSubstr("\x1b"))));
  for (std::string line; std::getline(text, line);) EXPECT_LE(display_width(line), kTerminalWidth) << line;
}

TEST(FailoverText, ClaimsNoMoreThanWasShown) {
  EXPECT_THAT(plan_text(example_inquiry(), {}), Not(HasSubstr("Failover")));
  EXPECT_THAT(failover_text({.wanted = 1}), HasSubstr("would leave VMs without room"));
  EXPECT_THAT(failover_text({.wanted = 3, .survivable = 2}),
              ContainsRegex("any 2 hosts.*not for the 3 asked for"));
  EXPECT_THAT(failover_text({.wanted = 1, .survivable = 1, .verified = false}), HasSubstr("unverified"));
  EXPECT_THAT(failover_text({.wanted = 2, .survivable = 2, .exhaustive = false}),
              HasSubstr("too many combinations"));
}

TEST(PlacementText, RanksHostsWithTheTermsThatCountAndMarksALostSpare) {
  const std::string text = placement_text(example_inquiry(), example_ranking());
  EXPECT_THAT(text, StartsWith("b is best.\n"));
  EXPECT_THAT(text, ContainsRegex("1  b +1.50 +1 +25% +50% +- +-\n2  c \\* +2.00"));
  EXPECT_THAT(text, AllOf(HasSubstr("Fullness"), Not(HasSubstr("Tenant"))));
  EXPECT_THAT(text, AllOf(HasSubstr("and 3 more with room"), HasSubstr("- 2 hosts lack")));
}

TEST(PlacementText, BreaksScoresDownOnceSeveralTermsCount) {
  HostRanking ranking = example_ranking();
  EXPECT_THAT(placement_text(example_inquiry(), ranking), HasSubstr("one term: Fullness."));
  ranking.best.back().terms.back().score = 7;
  EXPECT_THAT(placement_text(example_inquiry(), ranking), ContainsRegex("Fullness +Tenant\n.*2.00 +7.00\n"));
}

TEST(PlacementText, SaysWhatWouldHelpWhenNothingFits) {
  const HostRanking none{.summary = "No host fits.", .ruled_out = {lacks_ceph()}, .remedy = "add the tag"};
  EXPECT_EQ(placement_text(example_inquiry(), none),
            "No host fits.\n\nRuled out\n  - 2 hosts lack a required tag (storage:ceph)\n\nTo unblock: add "
            "the tag\n");
}

TEST(ExplanationText, SetsTheCurrentHostBesideTheOthersAndSaysWhatAPlanDoes) {
  VmExplanation explanation = example_explanation();
  EXPECT_THAT(explanation_text(example_inquiry(), explanation),
              AllOf(HasSubstr("- its host is drained"), ContainsRegex("now  a +3.00"),
                    HasSubstr("Migrate 101 (mail) from a to c (about 40s; 45ms pause; needs approval)")));
  explanation.planned.clear();
  EXPECT_THAT(explanation_text(example_inquiry(), explanation), HasSubstr("leaves it where it is"));
}

TEST(CapacityText, CallsAFailureThatStrandsATiedVmOnlyPartlySurvivable) {
  EXPECT_THAT(capacity_text(example_inquiry(), {.failures = {{.hosts = {kHostA}, .tied = {kDb}}}}, false),
              ContainsRegex("a +partly +no other host can ever run db"));
}

TEST(CapacityText, PutsTheRoomiestHostAndTheWorstFailureFirst) {
  const std::string text = capacity_text(example_inquiry(), example_capacity(), false);
  EXPECT_THAT(text, HasSubstr("that are off would make room for 4 more"));
  EXPECT_THAT(text, ContainsRegex("b +on +5  has too few free cpus\na "));
  EXPECT_THAT(text,
              ContainsRegex("a +no +no room for 101 \\(mail\\); no other host can ever run db\nb +yes"));
  EXPECT_THAT(text, Not(HasSubstr("commonest")));
  EXPECT_THAT(capacity_text(example_inquiry(), example_capacity(), true), HasSubstr("commonest"));
}

}  // namespace
}  // namespace berth
