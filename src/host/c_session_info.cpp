// What a session tells of its model, and of where that runs.

#include "host/c_boundary.h"

using namespace vulkite::host;

size_t vulkite_session_input_count(const vulkite_session* session) {
  return ask(session, [](auto& self) { return self.inputs().size(); });
}

const vulkite_value_info* vulkite_session_input(const vulkite_session* session, size_t index) {
  return lend<vulkite_value_info>(session,
                                  [&](auto& self) { return item_at(self.inputs(), index); });
}

size_t vulkite_session_output_count(const vulkite_session* session) {
  return ask(session, [](auto& self) { return self.outputs().size(); });
}

const vulkite_value_info* vulkite_session_output(const vulkite_session* session, size_t index) {
  return lend<vulkite_value_info>(session,
                                  [&](auto& self) { return item_at(self.outputs(), index); });
}

const char* vulkite_value_info_name(const vulkite_value_info* info) {
  return ask(info, [](auto& self) { return self.name.c_str(); });
}

vulkite_element_type vulkite_value_info_type(const vulkite_value_info* info) {
  return ask(info, [](auto& self) { return static_cast<vulkite_element_type>(self.type); });
}

int64_t vulkite_value_info_rank(const vulkite_value_info* info) {
  return ask(info,
             [](auto& self) -> int64_t { return self.has_rank ? std::ssize(self.shape) : -1; });
}

int64_t vulkite_value_info_size(const vulkite_value_info* info, size_t axis) {
  return ask(info, [&](auto& self) { return axis < self.shape.size() ? self.shape[axis] : 0; });
}

const char* vulkite_value_info_size_name(const vulkite_value_info* info, size_t axis) {
  return ask(info, [&](auto& self) { return text_at(self.size_names, axis); });
}

const vulkite_device* vulkite_session_device(const vulkite_session* session) {
  return lend<vulkite_device>(session, [](auto& self) { return &self.device(); });
}

size_t vulkite_session_skipped_count(const vulkite_session* session) {
  return ask(session, [](auto& self) { return self.skipped().size(); });
}

const char* vulkite_session_skipped(const vulkite_session* session, size_t index) {
  return ask(session, [&](auto& self) { return text_at(self.skipped(), index); });
}

size_t vulkite_session_claimed_node_count(const vulkite_session* session) {
  return ask(session, [](auto& self) { return self.placement().claimed_nodes; });
}

size_t vulkite_session_declined_node_count(const vulkite_session* session) {
  return ask(session, [](auto& self) { return self.placement().declined.size(); });
}

const vulkite_node_info* vulkite_session_declined_node(const vulkite_session* session,
                                                       size_t index) {
  return lend<vulkite_node_info>(
      session, [&](auto& self) { return item_at(self.placement().declined, index); });
}

const char* vulkite_node_info_name(const vulkite_node_info* node) {
  return ask(node, [](auto& self) { return self.name.c_str(); });
}

const char* vulkite_node_info_op_type(const vulkite_node_info* node) {
  return ask(node, [](auto& self) { return self.op_type.c_str(); });
}

const char* vulkite_node_info_reason(const vulkite_node_info* node) {
  return ask(node, [](auto& self) { return self.reason.c_str(); });
}
