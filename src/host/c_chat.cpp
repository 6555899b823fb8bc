#include "host/c_boundary.h"

using namespace vulkite::host;

vulkite_error* vulkite_load_genai(const char* path) {
  return guarded([&] { load_genai(path_argument(path)); });
}

vulkite_error* vulkite_chat_open(const char* path, const vulkite_session_options* options,
                                 const vulkite_chat_options* chat_options,
                                 vulkite_chat** out_chat) {
  return create(out_chat, "out_chat", [&] {
    const auto given = optional_argument(options, "options");
    return std::make_shared<Chat>(path_argument(path), given ? *given : SessionOptions{},
                                  chat_options != nullptr ? *chat_options : vulkite_chat_options{});
  });
}

void vulkite_chat_release(vulkite_chat* chat) { release(chat); }

const vulkite_device* vulkite_chat_device(const vulkite_chat* chat) {
  return lend<vulkite_device>(chat, [](auto& self) { return &self.model().device(); });
}

size_t vulkite_chat_warning_count(const vulkite_chat* chat) {
  return ask(chat, [](auto& self) { return self.model().warnings().size(); });
}

const char* vulkite_chat_warning(const vulkite_chat* chat, size_t index) {
  return ask(chat, [&](auto& self) { return text_at(self.model().warnings(), index); });
}

vulkite_error* vulkite_chat_reply(vulkite_chat* chat, const char* message,
                                  vulkite_text_callback callback, void* context,
                                  vulkite_reply* reply) {
  return guarded([&] {
    if (reply != nullptr) *reply = {};
    not_null(callback, "callback");
    const vulkite_reply result =
        argument(chat, "chat")->reply(not_null(message, "message"), [&](const char* text) {
          return callback(context, text) == 0;
        });
    if (reply != nullptr) *reply = result;
  });
}

vulkite_error* vulkite_chat_clear(vulkite_chat* chat) {
  return guarded([&] { argument(chat, "chat")->clear(); });
}
