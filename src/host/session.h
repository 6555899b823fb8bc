#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/tensor.h"
#include "host/value_info.h"
#include "provider/placement.h"

namespace vulkite::host {

struct SessionOptions {
  std::string device = "auto";
  std::map<std::string, std::string> provider_options;
};

// One model on one device.
class Session {
 public:
  Session(const std::filesystem::path& model, const SessionOptions& options);

  const ListedDevice& device() const { return device_; }
  const std::vector<std::string>& skipped() const { return skipped_; }
  const Placement& placement() const { return placement_; }
  const std::vector<ValueInfo>& inputs() const { return inputs_; }
  const std::vector<ValueInfo>& outputs() const { return outputs_; }

  // Writes to the outputs given, and returns a new host tensor at the index of each that is null.
  // Thread-safe.
  std::vector<std::unique_ptr<Tensor>> run(std::span<const Tensor* const> inputs,
                                           std::span<Tensor* const> outputs) const;

 private:
  bool try_gpu(const ListedDevice& gpu, const std::filesystem::path& model,
               const SessionOptions& options);
  void load(const ListedDevice& device, const std::filesystem::path& model,
            const SessionOptions& options);
  void check_arguments(std::span<const Tensor* const> inputs,
                       std::span<Tensor* const> outputs) const;

  std::shared_ptr<Runtime> runtime_;  // outlives the session
  ListedDevice device_;
  OrtOwned<OrtSession, &OrtApi::ReleaseSession> session_;
  std::vector<std::string> skipped_;
  Placement placement_;
  std::vector<ValueInfo> inputs_;
  std::vector<ValueInfo> outputs_;
};

}  // namespace vulkite::host
