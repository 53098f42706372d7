// Alters model files, gives them a right size and checksum again, and uses whatever the reader lets through.
// FUSEREC_FUZZ_ROUNDS asks for a longer run.
#include <cstdlib>
#include <cstring>
#include <limits>
#include <optional>
#include <random>

#include "allocations.h"
#include "harness.h"
#include "io/checksum.h"
#include "samples.h"

namespace fuserec::testing {
namespace {

constexpr std::size_t kSizeAt = 16, kHeader = 24, kChecksum = 8;
constexpr std::size_t kMostGrowth = 8;  // Bytes allocated while loading, per byte of the file.

template <class T>
T get(const std::string& bytes, std::size_t at) {
  T value;
  std::memcpy(&value, &bytes[at], sizeof value);
  return value;
}

template <class T>
void put(std::string& bytes, std::size_t at, T value) {
  std::memcpy(&bytes[at], &value, sizeof value);
}

void seal(std::string& bytes) {
  put<std::uint64_t>(bytes, kSizeAt, bytes.size());
  io::Checksum checksum;
  checksum.add({bytes.data(), bytes.size() - kChecksum});
  put(bytes, bytes.size() - kChecksum, checksum.value());
}

class Mutator {
 public:
  // Most bytes belong to floats, so the places that look like counts and indices get half of the changes.
  explicit Mutator(std::string whole) : whole_(std::move(whole)) {
    for (std::size_t at = kHeader; at + 2 * kChecksum <= whole_.size(); ++at) {
      if (const auto value = get<std::uint32_t>(whole_, at); value > 0 && value < 256)
        integers_.push_back(at);
    }
  }

  std::string next() {
    std::string bytes = whole_;
    for (std::size_t n = 1 + below(3) / 2; n > 0; --n) overwrite(bytes);
    if (below(5) == 0) resize_list(bytes);
    seal(bytes);
    return bytes;
  }

 private:
  std::size_t below(std::size_t n) { return random_() % n; }
  std::size_t integer_place() { return integers_[below(integers_.size())]; }

  template <class T>
  T extreme() {
    using Limits = std::numeric_limits<T>;
    const T values[] = {0,     T(-1), Limits::min(), Limits::max(), Limits::lowest(), Limits::quiet_NaN(),
                        T(1e9)};
    return values[below(std::size(values))];
  }

  void overwrite(std::string& bytes) {
    const std::size_t anywhere = kHeader + below(bytes.size() - kHeader - kChecksum), at = integer_place();
    switch (below(6)) {
      case 0:
        return put(bytes, at, get<std::uint32_t>(bytes, at) + std::uint32_t(below(5)) - 2);
      case 1:
        return put(bytes, at, extreme<std::int32_t>());
      case 2:
        return put(bytes, at, get<std::uint32_t>(bytes, integer_place()));
      case 3:
        return put(bytes, anywhere, extreme<float>());
      case 4:
        return put(bytes, anywhere, extreme<double>());
      default:
        bytes[anywhere] ^= char(1 << below(8));
    }
  }

  // Drops a list's first entry or adds one, which leaves a file that still parses.
  void resize_list(std::string& bytes) {
    std::size_t at = integer_place();
    while (get<std::uint64_t>(whole_, at) >= 1 << 16) at = integer_place();
    const std::size_t entry = std::size_t(1) << below(4);
    const bool longer = below(2) == 0 || at + 8 + entry + kChecksum > bytes.size();
    put(bytes, at, get<std::uint64_t>(bytes, at) + (longer ? 1 : -1));
    longer ? bytes.insert(at + 8, bytes.substr(at + 8, entry)) : bytes.erase(at + 8, entry);
  }

  const std::string whole_;
  std::vector<std::size_t> integers_;
  std::mt19937 random_{1};
};

std::optional<SavedModel> load_or_refuse(const std::string& bytes) try {
  return from_bytes(bytes);
} catch (const ModelFileError&) {
  return {};
}

void fuzz(const Model& model) {
  const char* asked = std::getenv("FUSEREC_FUZZ_ROUNDS");
  const int n_rounds = asked != nullptr ? std::atoi(asked) : 1500;
  Mutator mutator(to_bytes({model, Ids({"a", "b", "c", "d", "e", "f"})}));
  int n_loaded = 0;
  for (int round = 0; round < n_rounds; ++round) {
    const std::string bytes = mutator.next();
    allocations.reset();
    const std::optional<SavedModel> saved = load_or_refuse(bytes);
    CHECK(allocations.bytes.load() < kMostGrowth * bytes.size() + 4096);
    if (!saved) continue;
    ++n_loaded;
    try {
      use_everything(saved->model);
    } catch (const std::invalid_argument&) {  // Altered numbers may give ratings that are not finite.
    }
  }
  CHECK(n_loaded > n_rounds / 20 && n_loaded < n_rounds * 9 / 10);
}

TEST_CASE(no_file_crashes_the_library_or_makes_the_reader_allocate_more_than_its_size_justifies) {
  for (const Options& options : kinds_of_fit()) {
    fuzz(fit(with_everything(5, 4), options));
    fuzz(fit(planted(6, 5).data, options));
  }
  fuzz(fit(events_only(5, 4)));
}

}  // namespace
}  // namespace fuserec::testing
