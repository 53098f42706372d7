#include <pybind11/stl/filesystem.h>

#include "bind.h"
#include "fuserec/atomic_file.h"

namespace fuserec::bindings {
namespace {

using Path = std::filesystem::path;
using Texts = std::vector<std::string>;

void translate_errors(py::module_& module) {
  static const py::handle model_file_error =
      py::exception<ModelFileError>(module, "ModelFileError", PyExc_ValueError).release();
  model_file_error.attr("__doc__") = "A model file is cut, altered, of a newer format, or no model at all.";
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(thrown);
    } catch (const ModelFileError& error) {  // It names a path, which need not be UTF-8.
      py::set_error(model_file_error, py::bytes(error.what()).attr("decode")("utf-8", "backslashreplace"));
    } catch (const std::filesystem::filesystem_error& error) {
      const std::error_condition cause = error.code().default_error_condition();
      const py::str path = error.path1().empty() ? py::str() : py::str(py::cast(error.path1()));
      py::set_error(PyExc_OSError, py::make_tuple(cause.value(), cause.message(), path));
    }
  });
}

}  // namespace

void bind_io(py::module_& module, py::class_<Model>& model) {
  using namespace py::literals;
  translate_errors(module);
  module.attr("FORMAT_VERSION") = kFormatVersion;

  py::class_<Inputs>(module, "Inputs")
      .def_readonly("n_user_features", &Inputs::n_user_features)
      .def_readonly("n_item_features", &Inputs::n_item_features)
      .def_readonly("has_ratings", &Inputs::has_ratings)
      .def_readonly("n_words", &Inputs::n_words)
      .def_readonly("has_time", &Inputs::has_time)
      .def_readonly("context_levels", &Inputs::context_levels);

  model.def_property_readonly("inputs", &Model::inputs)
      .def(py::pickle(
          [](const Model& self) { return py::bytes(without_gil([&] { return to_bytes({self}); })); },
          [](const py::bytes& bytes) {
            const std::string_view view = bytes;
            return without_gil([&] { return from_bytes(view).model; });
          }));

  module.def(
      "save",
      [](const Path& path, const Model& fitted, Texts users, Texts items, std::string metadata) {
        save(path, {fitted, Ids(std::move(users)), Ids(std::move(items)), std::move(metadata)});
      },
      "path"_a, "model"_a, "users"_a, "items"_a, "metadata"_a, py::call_guard<py::gil_scoped_release>());
  module.def(
      "load",
      [](const Path& path) {
        const SavedModel saved = without_gil([&] { return load(path); });
        return py::tuple(py::cast(std::tuple<Model, const Texts&, const Texts&, py::bytes>(
            saved.model, saved.users.all(), saved.items.all(), saved.metadata)));
      },
      "path"_a);

  py::class_<AtomicFile>(module, "AtomicFile")
      .def(py::init([](const Path& path) {
             return without_gil([&] { return std::make_unique<AtomicFile>(path); });
           }),
           "path"_a)
      .def("fileno", &AtomicFile::descriptor)
      .def("commit", &AtomicFile::commit, py::call_guard<py::gil_scoped_release>())
      .def("discard", &AtomicFile::discard);
}

}  // namespace fuserec::bindings
