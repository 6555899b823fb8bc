#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/route.h"
#include "host/run_queue.h"
#include "host/trace.h"

namespace vulkite::host {

// A model's file or, if there are any, its bytes.
struct ModelSource {
  std::filesystem::path file;
  std::span<const std::byte> bytes;
  std::string data_folder;  // of the external weights that those bytes name
};

struct SessionOptions {
  std::string device = "auto";
  PowerPreference power = PowerPreference::kHighPerformance;
  bool strict = false;  // nothing falls back to the CPU
  bool tracing = false;
  std::map<std::string, std::string> provider_options;
};

// One model on one device. Its const methods are thread-safe.
class Session {
 public:
  Session(const ModelSource& model, const SessionOptions& options);

  const ListedDevice& device() const { return runner_->device(); }
  const std::vector<std::string>& skipped() const { return skipped_; }
  const Placement& placement() const { return placement_; }
  const std::vector<ValueInfo>& inputs() const { return runner_->inputs(); }
  const std::vector<ValueInfo>& outputs() const { return runner_->outputs(); }

  // Returns `outputs`, with a new host tensor in place of each null one.
  Outputs run(const Inputs& inputs, Outputs outputs) const;
  std::shared_ptr<Fence> submit(RunRequest request) const;

  void save_trace(const std::filesystem::path& path);

 private:
  std::optional<Error> try_device(const std::shared_ptr<Runtime>& runtime,
                                  const ListedDevice& device, const ModelSource& model,
                                  const SessionOptions& options);
  void load(const std::shared_ptr<Runtime>& runtime, const ListedDevice& device,
            const ModelSource& model, const SessionOptions& options);

  std::optional<Trace> trace_;
  std::vector<std::string> skipped_;
  Placement placement_;
  std::shared_ptr<const Runner> runner_;
  std::unique_ptr<RunQueue> queue_;
};

}  // namespace vulkite::host
