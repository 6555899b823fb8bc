// Takes arguments of the form CHECK=REQUEST, and prints the outcome of each.

#include "checks.h"

#include <cstdio>
#include <map>
#include <span>

int main(int count, char** arguments) {
  using namespace checks;
  const std::map<std::string, void (*)(const Device&)> by_name{
      {"tensors", tensors_keep_their_bytes},
      {"runs", runs_take_tensors_from_anywhere},
      {"submits", submitted_runs_pass_tensors_on},
      {"writes", writes_wait_for_earlier_runs},
      {"failures", failed_runs_leave_the_session_usable},
      {"threads", threads_share_sessions},
      {"imports", the_apps_buffers_and_fences_are_used},
      {"adoption", the_apps_device_and_queue_are_used},
      {"refusals", unfit_objects_are_refused},
      {"memory", exhausted_memory_is_named},
      {"removal", removal_is_named_and_overcome},
      {"unplugging", an_unplugged_device_is_named},
      {"sdk", the_given_sdk_is_used}};
  for (const std::string argument : std::span(arguments, count).subspan(1)) {
    std::string outcome = "passed";
    try {
      const size_t equals = argument.find('=');
      const vulkite::DeviceList list(argument.substr(equals + 1));
      by_name.at(argument.substr(0, equals))(list.devices().front());
    } catch (const std::exception& error) {
      outcome = error.what();
    }
    std::printf("%s: %s\n", argument.c_str(), outcome.c_str());
    std::fflush(stdout);
  }
}
