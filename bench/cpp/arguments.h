// The command line of fuserec-bench: a table of flags, read by getopt_long.
#pragma once

#include <map>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace fuserec::bench {

std::string help();

class Arguments {
 public:
  Arguments(int argc, char** argv);

  // Whether a flag was given, or has a default.
  bool has(const std::string& flag) const { return words_.count(flag) > 0; }
  const std::string& word(const std::string& flag) const { return words_.at(flag); }

  template <class T>
  std::optional<T> number(const std::string& flag) const {
    return has(flag) ? std::optional(parse<T>(flag, word(flag))) : std::nullopt;
  }

  // From "1,2,4".
  std::vector<int> numbers(const std::string& flag) const;

  template <class T>
  T choice(const std::string& flag, const std::map<std::string, T>& known) const {
    if (known.count(word(flag)) == 0) throw refusal(flag, word(flag));
    return known.at(word(flag));
  }

 private:
  static std::invalid_argument refusal(const std::string& flag, const std::string& word) {
    return std::invalid_argument("--" + flag + " cannot be '" + word + "': see --help");
  }

  template <class T>
  static T parse(const std::string& flag, const std::string& word) {
    std::istringstream stream(word);
    T value{};
    if (!(stream >> value) || !stream.eof()) throw refusal(flag, word);
    return value;
  }

  std::map<std::string, std::string> words_;
};

}  // namespace fuserec::bench
