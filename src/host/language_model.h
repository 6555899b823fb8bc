#pragma once

#include "host/genai_library.h"
#include "host/session.h"

namespace vulkite::host {

// A folder of GenAI's model builder, loaded on one device.
class LanguageModel {
 public:
  LanguageModel(const std::filesystem::path& folder, const SessionOptions& options);

  const ListedDevice& device() const { return device_; }
  // A sentence for each device passed over, and one if any node runs on the CPU.
  const std::vector<std::string>& warnings() const { return warnings_; }
  size_t context_tokens() const { return context_tokens_; }

  const GenAi::Model* model() const { return model_.get(); }
  const GenAi::Tokenizer* tokenizer() const { return tokenizer_.get(); }
  std::vector<int32_t> encode(const std::string& text) const;

 private:
  void choose_device(const SessionOptions& options);
  void load(const std::filesystem::path& folder, const SessionOptions& options);

  size_t context_tokens_;
  std::shared_ptr<Runtime> runtime_ = Runtime::shared();
  const GenAi& genai_ = genai();
  ListedDevice device_;
  std::vector<std::string> warnings_;
  GenAi::Owned<GenAi::Model> model_{nullptr, genai_.destroy_model};
  GenAi::Owned<GenAi::Tokenizer> tokenizer_{nullptr, genai_.destroy_tokenizer};
};

}  // namespace vulkite::host
