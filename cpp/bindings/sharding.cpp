#include "bind.h"
#include "sharding/sharded_fit.h"

namespace fuserec::bindings {
namespace {

// Hands the shards' sums to a Python object, as arrays that it changes in place.
class PythonShards : public Shards {
 public:
  explicit PythonShards(py::handle peers) : peers_(peers) {
    index = peers.attr("index").cast<Index>();
    size = peers.attr("size").cast<Index>();
  }

  void add(float* values, Offset n) const override { call("add", values, n); }
  void add(double* values, Offset n) const override { call("add", values, n); }
  void broadcast(Index from, void* bytes, Offset n) const override {
    call("broadcast", static_cast<std::uint8_t*>(bytes), n, from);
  }

 private:
  template <class T, class... More>
  void call(const char* verb, T* values, Offset n, More... more) const {
    if (n == 0 || size == 1) return;
    const py::gil_scoped_acquire acquire;
    peers_.attr(verb)(Array<T>(n, values, py::none()), more...);
  }

  py::handle peers_;
};

std::string_view view_of(const Array<std::uint8_t>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), std::size_t(bytes.size())};
}

}  // namespace

void bind_sharding(py::module_& module) {
  using namespace py::literals;
  py::class_<ShardedFit>(module, "ShardedFit")
      .def(py::init<const PreparedData&, const Options&>(), "data"_a, "options"_a)
      .def_static("supports", &ShardedFit::supports, "options"_a)
      .def(
          "next_stage",
          [](ShardedFit& self, Index most_shards, int threads, const py::object& on_progress) {
            return without_gil([&, runtime = interruptible(threads, on_progress)] {
              return self.next_stage(most_shards, runtime);
            });
          },
          "most_shards"_a, "threads"_a, "on_progress"_a)
      .def(
          "task",
          [](const ShardedFit& self, Index shard) {
            return to_array(without_gil([&] { return to_bytes(self.task(shard)); }));
          },
          "shard"_a)
      .def(
          "take",
          [](ShardedFit& self, Index shard, const Array<std::uint8_t>& result) {
            without_gil([&, bytes = view_of(result)] { self.take(shard, read_result(bytes)); });
          },
          "shard"_a, "result"_a)
      .def("model", &ShardedFit::model);

  // The task's bytes are fetched here, so that they are freed before the work begins.
  module.def(
      "run_shard",
      [](const py::object& peers, int threads) {
        ShardTask task = read_task(view_of(peers.attr("fetch_task")()));
        PythonShards shards(peers);
        const Runtime runtime = interruptible(threads);
        return to_array(without_gil([&] { return to_bytes(run_task(std::move(task), shards, runtime)); }));
      },
      "peers"_a, "threads"_a);
}

}  // namespace fuserec::bindings
