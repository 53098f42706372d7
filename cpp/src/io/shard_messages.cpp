// What passes between a sharded fit's client and its workers. It is the body of a model file, without a
// header.
#include "io/fields.h"
#include "sharding/shard_task.h"

namespace fuserec::io {

template <class Stream>
void visit(Archive<Stream>& archive, FactorOptions& options) {
  auto& [rank, effort, draft, seed, most_sweeps] = options;
  archive(FUSEREC_NAMED(rank, effort, draft, seed, most_sweeps));
}

template <class Stream>
void visit(Archive<Stream>& archive, FactorPlan& plan) {
  auto& [blank, user_offsets, user_offset_variance, item_offset_variance, offsets_error] = plan;
  archive(FUSEREC_NAMED(blank, user_offsets, user_offset_variance, item_offset_variance, offsets_error));
}

template <class Stream>
void visit(Archive<Stream>& archive, ShardTask& task) {
  auto& [data, first_user, rated_items, mean_value, typical_count, options, plan] = task;
  archive(FUSEREC_NAMED(data, first_user, rated_items, mean_value, typical_count, options, plan));
}

template <class Stream>
void visit(Archive<Stream>& archive, ShardResult& result) {
  auto& [factors, choices] = result;
  archive(FUSEREC_NAMED(factors, choices));
}

}  // namespace fuserec::io

namespace fuserec {
namespace {

template <class Message>
Bytes write_message(const Message& given) {
  Message& message = const_cast<Message&>(given);  // A stream that writes changes nothing.
  io::Counter counter;
  io::Archive<io::Counter>{counter}(FUSEREC_NAMED(message));
  Bytes bytes;
  bytes.reserve(counter.size);
  io::Writer writer([&](std::string_view part) { bytes.insert(bytes.end(), part.begin(), part.end()); });
  io::Archive<io::Writer>{writer}(FUSEREC_NAMED(message));
  writer.finish();
  return bytes;
}

template <class Message>
Message read_message(std::string_view bytes) {
  require(bytes.size() >= sizeof(io::Checksum::Value), "a shard's message is cut short");
  io::Reader reader([&](char* out, std::size_t n) { bytes.remove_prefix(bytes.copy(out, n)); }, {},
                    bytes.size() - sizeof(io::Checksum::Value));
  Message message;
  io::Archive<io::Reader> archive(reader);
  archive(FUSEREC_NAMED(message));
  archive.finish();
  reader.finish();
  return message;
}

}  // namespace

Bytes to_bytes(const ShardTask& task) { return write_message(task); }
Bytes to_bytes(const ShardResult& result) { return write_message(result); }
ShardTask read_task(std::string_view bytes) { return read_message<ShardTask>(bytes); }
ShardResult read_result(std::string_view bytes) { return read_message<ShardResult>(bytes); }

}  // namespace fuserec
