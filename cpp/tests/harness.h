// Test cases and their checks. A check that fails ends its case.
#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace fuserec::testing {

struct Case {
  std::string file, name;
  void (*run)();
};

inline std::vector<Case>& all_cases() {
  static std::vector<Case> cases;
  return cases;
}

// Not a std::exception, so that no handler in a test or in the library takes it for one of its own.
struct Failure {
  int line;
  std::string claim;
};

inline bool near(double value, double truth, double relative = 1e-5) {
  return std::abs(value - truth) <= relative * (1 + std::abs(truth));
}

template <class Error, class Call>
bool throws(const Call& call) try {
  call();
  return false;
} catch (const Error&) {
  return true;
}

}  // namespace fuserec::testing

#define TEST_CASE(function)                                                                         \
  void function();                                                                                  \
  const bool function##_is_listed = (all_cases().push_back({__FILE__, #function, function}), true); \
  void function()

#define CHECK(...) ((__VA_ARGS__) ? void() : throw Failure{__LINE__, #__VA_ARGS__})

#define CHECK_THROWS(Error, ...) \
  (throws<Error>([&] { __VA_ARGS__; }) ? void() : throw Failure{__LINE__, #__VA_ARGS__ " throws " #Error})
