#pragma once

#include <functional>

#include "host/language_model.h"
#include "vulkite/vulkite.h"

namespace vulkite::host {

// A conversation with a language model. See vulkite_chat.
class Chat {
 public:
  Chat(const std::filesystem::path& folder, const SessionOptions& options,
       const vulkite_chat_options& chat_options);

  const LanguageModel& model() const { return model_; }

  // Returns false to cancel.
  using Listener = std::function<bool(const char* text)>;
  vulkite_reply reply(const std::string& message, const Listener& listener);
  void clear();

 private:
  struct Message {
    std::string role;
    std::string content;
  };

  std::string prompt_for(std::span<const Message> messages) const;
  std::span<const int32_t> sequence() const;
  void start_generator(size_t tokens);
  size_t keep_start_of(std::span<const int32_t> prompt);
  bool read(std::span<const int32_t> tokens, const Listener& listener, vulkite_reply& reply);
  std::string write(const Listener& listener, vulkite_reply& reply);

  vulkite_chat_options options_;
  std::string system_prompt_;
  LanguageModel model_;
  const GenAi& genai_ = genai();
  std::vector<Message> messages_;
  GenAi::Owned<GenAi::Generator> generator_{nullptr, genai_.destroy_generator};
  size_t capacity_ = 0;  // of the generator, in tokens
};

}  // namespace vulkite::host
