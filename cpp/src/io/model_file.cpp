// A model file is   header | metadata | user ids | item ids | ModelState (fields.h) | checksum.
#include <array>

#include "data/limits.h"
#include "fuserec/atomic_file.h"
#include "fuserec/errors.h"
#include "fuserec/io.h"
#include "io/check.h"
#include "io/fields.h"
#include "io/system.h"
#include "io/version1.h"

namespace fuserec {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

constexpr std::array<char, 8> kMagic = {'f', 'u', 's', 'e', 'r', 'e', 'c', '\0'};

constexpr std::string_view kBodyNames = "metadata, users, items, model";

// The same in every version.
struct Header {
  std::array<char, 8> magic = kMagic;
  std::uint64_t version = kFormatVersion;
  std::uint64_t size = 0;  // Of the whole file.
};
static_assert(sizeof(Header) == 24);

void check_ids(const SavedModel& saved) {
  if (!saved.users.empty()) io::require_size(saved.users.all(), saved.model.n_users(), "user ids");
  if (!saved.items.empty()) io::require_size(saved.items.all(), saved.model.n_items(), "item ids");
}

template <class Stream>
void write_to(Stream& stream, Header header, const SavedModel& saved) {
  stream.transfer(&header, sizeof header);
  io::Archive<Stream> archive(stream);
  archive(kBodyNames, const_cast<std::string&>(saved.metadata), const_cast<Texts&>(saved.users.all()),
          const_cast<Texts&>(saved.items.all()), const_cast<ModelState&>(saved.model.state()));
}

// Refuses what could not be loaded again, before anything is written.
Header header_for(const SavedModel& saved) try {
  check_ids(saved);
  saved.model.prepare_lists();
  io::check_state(saved.model.state());
  io::Counter counter;
  write_to(counter, {}, saved);
  require(counter.size <= limits::kModelFileBytes, "it is larger than the limit of ", limits::kModelFileBytes,
          " bytes");
  return {kMagic, kFormatVersion, counter.size};
} catch (const std::invalid_argument& fault) {
  throw std::invalid_argument(std::string("the model cannot be saved: ") + fault.what());
}

void write(const io::Sink& sink, const Header& header, const SavedModel& saved) {
  io::Writer writer(sink);
  write_to(writer, header, saved);
  writer.finish();
}

Header read_header(const io::Source& source, std::uint64_t size) {
  Header header;
  source(reinterpret_cast<char*>(&header), std::min<std::uint64_t>(size, sizeof header));
  require(size > 0, "is empty");
  require(header.magic == kMagic, "is not a fuserec model");
  require(size >= sizeof header + sizeof(io::Checksum::Value), "is cut short: it has only ", size, " bytes");
  require(header.version >= 1, "is damaged: its format version is 0");
  require(header.version <= kFormatVersion, "has format version ", header.version,
          ", which is newer than the ", kFormatVersion, " of fuserec " FUSEREC_VERSION ": upgrade fuserec");
  require(size >= header.size, "is cut short: it has ", size, " of ", header.size, " bytes");
  require(size == header.size, "is damaged: it has ", size, " bytes instead of ", header.size);
  require(size <= limits::kModelFileBytes, "is larger than the limit of ", limits::kModelFileBytes, " bytes");
  return header;
}

SavedModel read_body(const io::Source& source, const Header& header) try {
  io::Reader reader(source, {reinterpret_cast<const char*>(&header), sizeof header},
                    header.size - sizeof header - sizeof(io::Checksum::Value));
  io::Body body;
  if (header.version == 1) {
    io::read_version1(reader, body);
  } else {
    io::Archive<io::Reader> archive(reader);
    archive(kBodyNames, body.metadata, body.users, body.items, *body.model);
    archive.finish();
  }
  reader.finish();

  ModelState& state = *body.model;
  require(state.data != nullptr, "there are no ratings");
  io::check_dataset(*state.data);
  std::const_pointer_cast<Dataset>(state.data)->index();
  io::check_state(state);
  if (state.data->size() > 0) state.errors.index();
  if (const auto choices = state.choices.share([] { return nullptr; }))
    std::const_pointer_cast<ChoiceModel>(choices)->index();
  if (state.fused) state.fused->index(*state.data);
  SavedModel saved{Model(body.model), Ids(std::move(body.users)), Ids(std::move(body.items)),
                   std::move(body.metadata)};
  check_ids(saved);
  return saved;
} catch (const std::invalid_argument& fault) {
  throw std::invalid_argument(std::string("is damaged: ") + fault.what());
}

SavedModel read(const io::Source& source, std::uint64_t size, const std::string& name) try {
  return read_body(source, read_header(source, size));
} catch (const std::invalid_argument& fault) {
  throw ModelFileError(name + " " + fault.what());
}

SavedModel read(std::string_view bytes, const std::string& name) {
  return read([&](char* out, std::size_t n) { bytes.remove_prefix(bytes.copy(out, n)); }, bytes.size(), name);
}

// A pipe has no size. It is read for as long as it looks like a model, and no further than its header says.
std::string drain(std::FILE* pipe) {
  Header header;
  std::string bytes;
  const std::size_t got = std::fread(&header, 1, sizeof header, pipe);
  bytes.assign(reinterpret_cast<const char*>(&header), got);
  std::vector<char> chunk(io::kChunk);
  const std::uint64_t size = std::min<std::uint64_t>(header.size, limits::kModelFileBytes);
  while (header.magic == kMagic && bytes.size() <= size && !std::feof(pipe) && !std::ferror(pipe)) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), pipe));
  }
  return bytes;
}

}  // namespace

void save(const fs::path& path, const SavedModel& saved) {
  const Header header = header_for(saved);
  AtomicFile file(path);
  write([&](std::string_view bytes) { file.write(bytes); }, header, saved);
  file.commit();
}

std::string to_bytes(const SavedModel& saved) {
  const Header header = header_for(saved);
  std::string all;
  all.reserve(header.size);
  write([&](std::string_view bytes) { all += bytes; }, header, saved);
  return all;
}

SavedModel load(const fs::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(io::open_file(path, "rb"), std::fclose);
  const auto check_file = [&] {
    if (!file || std::ferror(file.get())) throw fs::filesystem_error("cannot read", path, io::last_error());
  };
  check_file();
  const auto utf8 = path.u8string();
  const std::string name(utf8.begin(), utf8.end());
  const std::optional<std::uint64_t> size = io::regular_size(file.get());
  if (!size) {
    const std::string bytes = drain(file.get());
    check_file();
    return read(bytes, name);
  }
  const auto source = [&](char* out, std::size_t n) {
    const bool whole = std::fread(out, 1, n, file.get()) == n;
    check_file();
    require(whole, "it shrank while it was being read");
  };
  return read(source, *size, name);
}

SavedModel from_bytes(std::string_view bytes) { return read(bytes, "the model file"); }

}  // namespace fuserec
