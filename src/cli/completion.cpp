#include "cli/completion.h"

#include <iomanip>
#include <set>
#include <sstream>
#include <utility>

namespace berth {
namespace {

// Where the finished words of a line lead.
struct Cursor {
  const Command* command;
  const Option* awaits_value = nullptr;
  std::size_t positionals = 0;
  std::set<std::string> given;
};

// The last is the one being typed, and may be empty.
std::vector<std::string> words_of(const std::string& line) {
  std::vector<std::string> words;
  std::istringstream stream(line);
  while (!stream.eof() && !(stream >> std::ws).eof()) {
    const bool is_closed = static_cast<bool>(stream >> std::quoted(words.emplace_back()));
    if (!is_closed) return words;
  }
  if (words.empty() || line.ends_with(' ')) words.emplace_back();
  return words;
}

void take_word(Cursor& cursor, const std::string& word) {
  if (std::exchange(cursor.awaits_value, nullptr) != nullptr) return;
  if (word.starts_with('-') && word != "-") {
    const Option* option = cursor.command->option(word.substr(0, word.find('=')));
    if (option == nullptr) return;
    cursor.given.insert(option->name);
    if (!option->value.empty() && word.find('=') == std::string::npos) cursor.awaits_value = option;
  } else if (const Command* subcommand = cursor.command->subcommand(word)) {
    cursor = {.command = subcommand};
  } else if (word != "help" || cursor.command->subcommands.empty()) {
    ++cursor.positionals;
  }
}

Completions offer(const Names& choices, const std::string& lead) {
  Completions offered;
  for (const std::string& choice : choices) offered.words.push_back({lead + choice});
  return offered;
}

// The value begins at `start` of the word that is being typed.
Completions value_of(const Option& option, const std::string& typed, std::size_t start) {
  if (const std::size_t comma = typed.rfind(','); option.repeatable && comma != std::string::npos)
    start = comma + 1;
  const std::string lead = typed.substr(0, start);
  if (!option.choices.empty()) return offer(option.choices, lead);
  const std::string& value = option.value;
  if (value.find('|') == std::string::npos)
    return {.files = value == "FILE" || value == "DIR" || value.find('.') != std::string::npos};
  Names choices;
  std::istringstream stream(value);
  for (std::string word; std::getline(stream, word, '|');) choices.push_back(word);
  return offer(choices, lead);
}

Completions value_of(const Positional& positional) {
  return positional.choices.empty() ? Completions{.files = true} : offer(positional.choices, "");
}

Completions options_left(const Cursor& cursor) {
  Completions left{.words = {{"--help", "Show the help"}}};
  for (const Option& option : cursor.command->options) {
    if (!option.hidden && (option.repeatable || !cursor.given.contains(option.name)))
      left.words.push_back({option.name, option.help});
  }
  return left;
}

Completions candidates(const Cursor& cursor, const std::string& typed) {
  const Command& command = *cursor.command;
  if (cursor.awaits_value != nullptr) return value_of(*cursor.awaits_value, typed, 0);
  if (const std::size_t equals = typed.find('='); typed.starts_with("--") && equals != std::string::npos) {
    const Option* option = command.option(typed.substr(0, equals));
    return option == nullptr ? Completions() : value_of(*option, typed, equals + 1);
  }
  if (typed.starts_with('-')) return options_left(cursor);
  if (!command.subcommands.empty()) {
    Completions names;
    for (const Command& subcommand : command.subcommands)
      names.words.push_back({subcommand.name, subcommand.summary});
    return cursor.positionals == 0 ? names : Completions();
  }
  if (cursor.positionals < command.positionals.size())
    return value_of(command.positionals[cursor.positionals]);
  if (!command.positionals.empty() && command.positionals.back().repeatable)
    return value_of(command.positionals.back());
  return options_left(cursor);
}

}  // namespace

Completions complete(const Command& program, const std::string& line) {
  const std::vector<std::string> words = words_of(line);
  Cursor cursor{.command = &program};
  for (std::size_t index = 1; index + 1 < words.size(); ++index) take_word(cursor, words[index]);
  Completions found = candidates(cursor, words.back());
  std::erase_if(found.words,
                [&](const Completions::Word& word) { return !word.text.starts_with(words.back()); });
  return found;
}

}  // namespace berth
