#include "host/chat.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/deadline.h"

namespace vulkite::host {
namespace {

constexpr size_t kUsualReplyTokens = 1024;
// A conversation that outgrows its generator is read again by a larger one.
constexpr size_t kLeastCapacityTokens = 4096;
// Between two pieces a prompt can be cancelled. A model may also give logits for all of one.
constexpr size_t kPromptPieceTokens = 1024;

vulkite_chat_options checked_options(const vulkite_chat_options& options) {
  const auto require_range = [](const char* name, double value, double greatest) {
    if (value >= 0 && value <= greatest) return;
    fail(ErrorCode::kInvalidArgument, "{} is {}; expected 0 to {}", name, value, greatest);
  };
  require_range("temperature", options.temperature, 100);
  require_range("top_k", options.top_k, INT32_MAX);
  require_range("top_p", options.top_p, 1);
  require_range("repetition_penalty", options.repetition_penalty, 100);
  require_range("seed", options.seed, INT32_MAX);
  require_range("max_tokens", options.max_tokens, INT32_MAX);
  return options;
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

Chat::Chat(const std::filesystem::path& folder, const SessionOptions& options,
           const vulkite_chat_options& chat_options)
    : options_(checked_options(chat_options)),
      system_prompt_(options_.system_prompt != nullptr ? options_.system_prompt : ""),
      model_(folder, options) {
  options_.system_prompt = nullptr;  // it was only borrowed
  if (options_.max_tokens == 0) options_.max_tokens = kUsualReplyTokens;
  clear();
}

void Chat::clear() {
  messages_.clear();
  if (!system_prompt_.empty()) messages_.push_back({"system", system_prompt_});
}

vulkite_reply Chat::reply(const std::string& message, const Listener& listener) {
  std::vector<Message> messages = messages_;
  messages.push_back({"user", message});
  const std::vector<int32_t> prompt = model_.encode(prompt_for(messages));
  if (prompt.empty()) fail(ErrorCode::kInvalidArgument, "the prompt has no tokens");
  if (prompt.size() >= model_.context_tokens()) {
    fail(ErrorCode::kInvalidArgument,
         "the conversation has {} tokens, which leave no room in the model's context of {}",
         prompt.size(), model_.context_tokens());
  }

  vulkite_reply reply{.end = VULKITE_REPLY_CANCELLED};
  try {
    if (!read(std::span(prompt).subspan(keep_start_of(prompt)), listener, reply)) return reply;
    messages.push_back({"assistant", write(listener, reply)});
  } catch (...) {
    generator_.reset();
    throw;
  }
  messages_ = std::move(messages);
  return reply;
}

std::string Chat::prompt_for(std::span<const Message> messages) const {
  auto list = nlohmann::json::array();
  std::string joined;
  for (const auto& [role, content] : messages) {
    list.push_back({{"role", role}, {"content", content}});
    joined += content;
  }
  std::string json;
  try {
    json = list.dump();
  } catch (const nlohmann::json::exception&) {
    fail(ErrorCode::kInvalidArgument, "the text is not UTF-8");
  }
  if (options_.raw != 0) return joined;
  const char* text = nullptr;
  genai_.check(
      genai_.apply_template(model_.tokenizer(), nullptr, json.c_str(), nullptr, true, &text),
      "cannot apply the model's chat template; one that has none takes raw text",
      ErrorCode::kInvalidArgument);
  return GenAi::Owned<const char>(text, genai_.destroy_text).get();
}

std::span<const int32_t> Chat::sequence() const {
  return {genai_.generated(generator_.get(), 0), genai_.generated_length(generator_.get(), 0)};
}

// GenAI fills a cache of the whole capacity with zeros, so that grows only with the conversation.
void Chat::start_generator(size_t tokens) {
  generator_.reset();
  capacity_ =
      std::min(std::bit_ceil(std::max(tokens, kLeastCapacityTokens)), model_.context_tokens());
  const auto parameters =
      genai_.make(genai_.destroy_parameters, genai_.create_parameters, model_.model());
  const auto set = [&](const char* name, double value) {
    if (value > 0) genai_.check(genai_.set_number(parameters.get(), name, value));
  };
  set("max_length", static_cast<double>(capacity_));
  set("num_beams", 1);
  set("temperature", options_.temperature);
  set("top_k", options_.top_k);
  set("top_p", options_.top_p);
  set("repetition_penalty", options_.repetition_penalty);
  set("random_seed", options_.seed);
  genai_.check(genai_.set_flag(parameters.get(), "do_sample", options_.temperature > 0));
  generator_ = genai_.make(genai_.destroy_generator, genai_.create_generator, model_.model(),
                           parameters.get());
}

// Leaves the generator with as much of the prompt as it has read already, and returns that count.
// A template may change earlier turns, and a reply may be tokenised otherwise than it was made.
size_t Chat::keep_start_of(std::span<const int32_t> prompt) {
  const size_t needed = std::min(prompt.size() + options_.max_tokens, model_.context_tokens());
  if (generator_ && needed <= capacity_ && !sequence().empty()) {
    const auto known = sequence().first(sequence().size() - 1);  // the last may not have been read
    const size_t kept =
        std::ranges::mismatch(known, prompt.first(prompt.size() - 1)).in1 - known.begin();
    // A cache that has evicted rows cannot go back.
    const GenAi::Owned<GenAi::Result> refusal(genai_.rewind(generator_.get(), kept),
                                              genai_.destroy_result);
    if (!refusal) return kept;
  }
  start_generator(needed);
  return 0;
}

bool Chat::read(std::span<const int32_t> tokens, const Listener& listener, vulkite_reply& reply) {
  const Clock::time_point start = Clock::now();
  while (reply.prompt_tokens < tokens.size()) {
    if (!listener("")) return false;
    const size_t count = std::min(kPromptPieceTokens, tokens.size() - reply.prompt_tokens);
    genai_.check(genai_.append_tokens(generator_.get(), &tokens[reply.prompt_tokens], count));
    reply.prompt_tokens += count;
    reply.prompt_seconds = seconds_since(start);
  }
  return true;
}

std::string Chat::write(const Listener& listener, vulkite_reply& reply) {
  const auto stream = genai_.make(genai_.destroy_stream, genai_.create_stream, model_.tokenizer());
  std::string text;
  for (bool goes_on = true; goes_on;) {
    const size_t length = sequence().size();
    const Clock::time_point start = Clock::now();
    genai_.check(genai_.generate_token(generator_.get()));
    reply.reply_seconds += seconds_since(start);
    const bool is_full = sequence().size() >= capacity_;
    // The token that ends a reply is no part of its text.
    if (sequence().size() == length || (genai_.is_done(generator_.get()) && !is_full)) {
      reply.end = VULKITE_REPLY_COMPLETE;
      break;
    }
    const char* piece = nullptr;
    genai_.check(genai_.decode(stream.get(), sequence().back(), &piece));
    text += piece;
    const bool is_last = std::cmp_equal(++reply.reply_tokens, options_.max_tokens) || is_full;
    if (is_last) reply.end = VULKITE_REPLY_TOO_LONG;
    goes_on = listener(piece) && !is_last;
  }
  return text;
}

}  // namespace vulkite::host
