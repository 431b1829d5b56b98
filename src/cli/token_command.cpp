#include "cli/commands.h"
#include "cli/common_options.h"
#include "config/state_config.h"
#include "formats/values.h"
#include "io/clock.h"
#include "report/facts.h"
#include "report/table.h"
#include "store/lease.h"
#include "store/tokens.h"

namespace berth {
namespace {

ExitStatus create(const Arguments& args, Console& console) {
  const std::string& name = args.required("NAME");
  const serve::TokenRole role =
      args.choice_as<serve::TokenRole>("--role", serve::kTokenRoleNames).value_or(serve::TokenRole::kViewer);
  Database records(load_state_place(config_path(args)));
  const std::string secret = serve::create_token(records, name, role, operator_name(), wall_clock());
  if (args.has("--json")) {
    console.out << facts_json({{"name", name}, {"role", args.required("--role")}, {"token", secret}});
  } else {
    console.out << secret << '\n';
    console.err << "Keep it now. Berth stores only its hash, and cannot show it again.\n";
  }
  return ExitStatus::kDone;
}

ExitStatus list(const Arguments& args, Console& console) {
  Database records(load_state_place(config_path(args)));
  Table table{
      .columns = {
          {"Name", Align::kLeft}, {"Role", Align::kLeft}, {"Created", Align::kLeft}, {"By", Align::kLeft}}};
  std::vector<TextMembers> objects;
  for (const serve::TokenRecord& token : serve::stored_tokens(records)) {
    const std::string role(serve::kTokenRoleNames.at(static_cast<std::size_t>(token.role)));
    const std::string created = iso_second_text(token.created);
    table.rows.push_back({{token.name, role, created, token.created_by}});
    objects.push_back(
        {{"name", token.name}, {"role", role}, {"created", created}, {"created_by", token.created_by}});
  }
  if (args.has("--json")) {
    console.out << facts_json({{"tokens", objects}});
  } else {
    console.out << (objects.empty() ? "There are no tokens. Make one with 'berth token create'.\n"
                                    : table_text(table));
  }
  return ExitStatus::kDone;
}

ExitStatus revoke(const Arguments& args, Console& console) {
  const std::string& name = args.required("NAME");
  Database records(load_state_place(config_path(args)));
  serve::revoke_token(records, name, operator_name(), wall_clock());
  console.out << (args.has("--json")
                      ? facts_json({{"name", name}, {"revoked", true}})
                      : paragraph(name + " is revoked. A running service refuses it within a few seconds."));
  return ExitStatus::kDone;
}

}  // namespace

Command token_command() {
  const Positional name{.name = "NAME", .help = "What the audit trail calls its holder", .required = true};
  const Option role{.name = "--role",
                    .value = "viewer|operator",
                    .help = "A viewer may read, and an operator may also change things",
                    .required = true};
  return {.name = "token",
          .summary = "Make, list and revoke the tokens that 'berth serve' accepts",
          .subcommands = {{.name = "create",
                           .summary = "Make a token, and print it once",
                           .examples = {"berth token create alice --role operator"},
                           .positionals = {name},
                           .options = {role, config_option(), json_option()},
                           .run = create},
                          {.name = "list",
                           .summary = "List the tokens, without their secrets",
                           .examples = {"berth token list"},
                           .options = {config_option(), json_option()},
                           .run = list},
                          {.name = "revoke",
                           .summary = "End a token",
                           .examples = {"berth token revoke alice"},
                           .positionals = {name},
                           .options = {config_option(), json_option()},
                           .run = revoke}}};
}

}  // namespace berth
