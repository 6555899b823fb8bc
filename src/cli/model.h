#pragma once
// The C API with ownership and exceptions.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/array.h"
#include "vulkite/vulkite.h"

namespace vulkite::cli {

// Frees an error and throws its message.
void check(vulkite_error* error);

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { Release(handle); }
};

template <class Handle, auto Release>
using Owned = std::unique_ptr<Handle, Releaser<Release>>;

// Reads a list that the API offers as a count and an index.
template <class Item>
std::vector<Item> collect(const auto* owner, auto count, auto item) {
  std::vector<Item> items;
  items.reserve(count(owner));
  for (size_t index = 0; index < count(owner); ++index) items.emplace_back(item(owner, index));
  return items;
}

// Tensors for a run's inputs or outputs, side by side as the API takes them.
class Tensors {
 public:
  // Null, for a run to fill.
  explicit Tensors(size_t count) : handles_(count) {}
  // Copies of the arrays. A null device is the host.
  Tensors(const std::vector<Array>& arrays, const vulkite_device* device);
  ~Tensors();
  Tensors(const Tensors&) = delete;
  Tensors& operator=(const Tensors&) = delete;

  std::vector<Array> read() const;

 private:
  friend class Model;
  std::vector<vulkite_tensor*> handles_;
};

// An input or output, as the model declares it.
struct ValueInfo {
  explicit ValueInfo(const vulkite_value_info* info);

  std::string name;
  ElementType type;
  std::optional<Shape> shape;  // -1: each run may have its own
  // One an axis. A size that the model does not name is called "<value's name>:<axis>".
  std::vector<std::string> size_names;
};

struct ModelOptions {
  std::string path;
  std::string device = "auto";
  std::vector<std::string> provider_options;  // each KEY=VALUE
};

class Model {
 public:
  explicit Model(const ModelOptions& options);

  const vulkite_session* session() const { return session_.get(); }
  const vulkite_device* device() const { return vulkite_session_device(session()); }
  std::vector<ValueInfo> inputs() const;
  std::vector<ValueInfo> outputs() const;

  void run(const Tensors& inputs, Tensors& outputs) const;

 private:
  Owned<vulkite_session, vulkite_session_release> session_;
};

}  // namespace vulkite::cli
