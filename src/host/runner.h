#pragma once

#include <memory>
#include <vector>

#include "host/tensor.h"
#include "host/value_info.h"

namespace vulkite::host {

using OwnedSession = OrtOwned<OrtSession, &OrtApi::ReleaseSession>;

// Runs a model that ONNX Runtime has loaded. This one does so on the CPU, and each route derives
// its own. It does not wait for submitted runs. Thread-safe.
class Runner : public std::enable_shared_from_this<Runner> {
 public:
  Runner(std::shared_ptr<Runtime> runtime, ListedDevice device, OwnedSession session);
  virtual ~Runner() = default;

  const ListedDevice& device() const { return device_; }
  const std::vector<ValueInfo>& inputs() const { return inputs_; }
  const std::vector<ValueInfo>& outputs() const { return outputs_; }
  OrtSession* session() const { return session_.get(); }

  // Both lists have an entry for each of the model's values.
  void check_arguments(const Inputs& inputs, const Outputs& outputs) const;

  // Returns `outputs` when they are complete, with a new host tensor in place of each null one.
  virtual Outputs run(const Inputs& inputs, Outputs outputs) const;
  // The same with new tensors on the device, which may still have the work that is added to `work`.
  virtual Outputs start(const Inputs& inputs, Outputs outputs, DeviceWork::List& work) const;

 protected:
  const std::shared_ptr<Runtime>& runtime() const { return runtime_; }

  enum class NewOutputs : uint8_t { kOnHost, kOnDevice };
  Outputs execute(const Inputs& inputs, Outputs outputs, NewOutputs place) const;

  // Where ONNX Runtime makes new outputs on the device, and how each becomes a tensor.
  virtual const OrtMemoryInfo* output_memory() const;
  virtual std::shared_ptr<Tensor> take_output(OwnedValue value) const;

 private:
  // The outputs that ONNX Runtime is asked for.
  struct Fetches {
    std::vector<size_t> indices;
    std::vector<const char*> names;
  };

  // An output that is an input, or an earlier output again. ONNX Runtime would not write it.
  struct Echo {
    size_t output;
    size_t source;
    bool is_of_input = false;
  };

  void run_to_host(const Inputs& inputs, Outputs& outputs) const;
  void run_to_device(const Inputs& inputs, Outputs& outputs) const;

  std::shared_ptr<Runtime> runtime_;  // outlives the session
  ListedDevice device_;
  OwnedSession session_;
  std::vector<ValueInfo> inputs_;
  std::vector<ValueInfo> outputs_;
  std::vector<const char*> input_names_;
  Fetches fetches_;
  std::vector<Echo> echoes_;
};

}  // namespace vulkite::host
