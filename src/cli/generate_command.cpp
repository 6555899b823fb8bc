#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <iostream>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/files.h"
#include "cli/report.h"

namespace vulkite::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

// While it lives, the first Ctrl-C sets `interrupted`, and a second ends the process.
class InterruptWatch {
 public:
  InterruptWatch() {
    interrupted = 0;
    previous_ = std::signal(SIGINT, [](int) {
      interrupted = 1;
      std::signal(SIGINT, SIG_DFL);
    });
  }
  ~InterruptWatch() { std::signal(SIGINT, previous_); }
  InterruptWatch(const InterruptWatch&) = delete;
  InterruptWatch& operator=(const InterruptWatch&) = delete;

 private:
  void (*previous_)(int);
};

void print_at_once(std::string_view text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) fail(ErrorCode::kInternal, "cannot print: {}", system_reason());
}

double rate_of(size_t tokens, double seconds) {
  return seconds > 0 ? static_cast<double>(tokens) / seconds : 0;
}

Json take_turn(Chat& chat, const std::string& message, bool json) {
  const InterruptWatch watch;
  std::string text;
  const vulkite_reply reply = chat.reply(message, [&](std::string_view piece) {
    text += piece;
    if (!json) print_at_once(piece);
    return interrupted == 0;
  });
  const char* end = reply.end == VULKITE_REPLY_COMPLETE   ? "complete"
                    : reply.end == VULKITE_REPLY_TOO_LONG ? "too long"
                                                          : "cancelled";
  const double prompt_rate = rate_of(reply.prompt_tokens, reply.prompt_seconds);
  // The prompt gave the logits of the first, and a complete reply took a step more to end.
  const size_t steps =
      reply.reply_tokens - (reply.end != VULKITE_REPLY_COMPLETE && reply.reply_tokens > 0 ? 1 : 0);
  const double reply_rate = rate_of(steps, reply.reply_seconds);
  if (!json) {
    print_at_once("\n");
    fmt::print(stderr, "[{}; prompt: {} tokens at {:.1f} a second; reply: {} at {:.1f}]\n", end,
               reply.prompt_tokens, prompt_rate, reply.reply_tokens, reply_rate);
  }
  return {{"text", text},
          {"end", end},
          {"prompt_tokens", reply.prompt_tokens},
          {"prompt_tokens_per_second", prompt_rate},
          {"reply_tokens", reply.reply_tokens},
          {"reply_tokens_per_second", reply_rate}};
}

Json converse(Chat& chat, bool json) {
  Json turns = Json::array();
  const auto ask = [&](std::string& line) {
    if (!json) fmt::print(stderr, "> ");
    return static_cast<bool>(std::getline(std::cin, line));
  };
  for (std::string line; ask(line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line == "/clear") {
      chat.clear();
    } else if (!line.empty()) {
      turns.push_back(take_turn(chat, line, json));
    }
  }
  if (!json) fmt::print(stderr, "\n");
  return turns;
}

}  // namespace

void generate_command(const ModelOptions& model_options, const GenerateOptions& options,
                      bool json) {
  vulkite_chat_options settings = options.chat;
  settings.system_prompt = options.system_prompt.c_str();
  Chat chat(model_options.path, session_options(model_options), settings);
  for (const std::string& warning : chat.warnings()) fmt::print(stderr, "vulkite: {}\n", warning);
  if (!json) fmt::print(stderr, "Device: {}\n", chat.device().name());
  const Json turns =
      options.prompt ? Json::array({take_turn(chat, *options.prompt, json)}) : converse(chat, json);
  if (json) print_json({{"device", device_json(chat.device())}, {"turns", turns}});
}

}  // namespace vulkite::cli
