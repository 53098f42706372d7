#include <random>

#include "harness.h"
#include "io/checksum.h"
#include "samples.h"

namespace fuserec::testing {
namespace {

namespace fs = std::filesystem;

struct Folder {
  const fs::path path =
      fs::temp_directory_path() / ("fuserec-test-" + std::to_string(std::random_device()()));
  Folder() { fs::create_directory(path); }
  ~Folder() { fs::remove_all(path); }
};

Ids numbered(const std::string& prefix, Index n) {
  std::vector<std::string> ids;
  for (Index k = 0; k < n; ++k) ids.push_back(prefix + std::to_string(k));
  return Ids(ids);
}

TEST_CASE(ids_are_found_by_their_text) {
  const Ids ids = numbered("id ", 1000);
  for (Index k = 0; k < ids.size(); ++k) CHECK(ids.find("id " + std::to_string(k)) == k);
  CHECK(ids.find("id 1000") == -1);
  CHECK(Ids().find("") == -1);
  CHECK_THROWS(std::invalid_argument, Ids({"a", "b", "a"}));
}

TEST_CASE(saving_and_loading_change_nothing) {
  const Folder folder;
  const PreparedData data = with_everything(20, 12);
  for (const Options& options : kinds_of_fit()) {
    const Model model = fit(data, options);
    const std::string note("any\0bytes", 9);
    save(folder.path / "model", {model, numbered("u", 21), numbered("i", 13), note});
    const SavedModel loaded = load(folder.path / "model");
    CHECK(use_everything(loaded.model) == use_everything(model));
    CHECK(loaded.users.find("u20") == 20);
    CHECK(loaded.items[3] == "i3" && loaded.metadata == note);

    const PreparedData more = with_everything(20, 12);
    CHECK(to_bytes({fit(more, options, &loaded.model)}) == to_bytes({fit(more, options, &model)}));
  }
}

TEST_CASE(a_save_that_is_refused_leaves_the_old_file) {
  const Folder folder;
  const Model model = fit(planted(6, 5).data);
  save(folder.path / "model", {model, {}, {}, "old"});
  CHECK_THROWS(std::invalid_argument, save(folder.path / "model", {model, numbered("too few", 5)}));
  CHECK(load(folder.path / "model").metadata == "old");
  CHECK_THROWS(fs::filesystem_error, save(folder.path / "absent" / "model", {model}));
  CHECK_THROWS(fs::filesystem_error, load(folder.path / "absent"));
}

TEST_CASE(the_checksum_does_not_depend_on_how_the_bytes_arrive) {
  std::mt19937 random(1);
  std::string bytes;
  for (int size = 0; size < 300; ++size, bytes += char(random())) {
    std::uint64_t lanes[8] = {}, defined = size;
    const std::string padded = bytes + std::string((64 - size % 64) % 64, '\0');
    for (std::size_t at = 0; at < padded.size(); at += 8) {
      std::uint64_t word = 0;
      for (int k = 0; k < 8; ++k) word |= std::uint64_t(std::uint8_t(padded[at + k])) << 8 * k;
      lanes[at / 8 % 8] = mix_bits(lanes[at / 8 % 8] + word + 1);
    }
    for (const std::uint64_t lane : lanes) defined = mix_bits(defined + lane + 1);

    io::Checksum checksum;
    for (std::size_t at = 0, step; at < bytes.size(); at += step) {
      step = random() % 150;
      checksum.add(std::string_view(bytes).substr(at, step));
    }
    CHECK(checksum.value() == defined);
  }
}

TEST_CASE(a_file_that_is_cut_or_altered_anywhere_is_refused) {
  const std::string whole = to_bytes({fit(planted(4, 3).data, kinds_of_fit()[0])});
  for (std::size_t at = 0; at < whole.size(); ++at) {
    CHECK_THROWS(ModelFileError, from_bytes(whole.substr(0, at)));
    std::string altered = whole;
    altered[at] ^= char(1 << at % 8);
    CHECK_THROWS(ModelFileError, from_bytes(altered));
  }
}

TEST_CASE(the_models_that_python_archived_open_with_their_ids) {
  int n_files = 0;
  for (const fs::path& path : fs::directory_iterator(FUSEREC_MODELS)) {
    if (path.extension() != ".fuserec") continue;
    const SavedModel saved = load(path);
    CHECK(saved.users.find("101") == 1 && saved.items.find("007") == 0 && saved.items.find("7") == -1);
    ++n_files;
  }
  CHECK(n_files >= kFormatVersion);
}

}  // namespace
}  // namespace fuserec::testing
