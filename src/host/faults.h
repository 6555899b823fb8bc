#pragma once

#include <string>
#include <utility>
#include <vector>

namespace vulkite::host {

// What a diagnosis has found wrong.
struct Faults {
  struct Fault {
    bool stops_models = false;
    std::string problem;
    std::string remedy;
  };

  void warn(std::string problem, std::string remedy) {
    list.push_back({false, std::move(problem), std::move(remedy)});
  }
  void stop(std::string problem, std::string remedy) {
    list.push_back({true, std::move(problem), std::move(remedy)});
  }

  std::vector<Fault> list;
};

}  // namespace vulkite::host
