#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

namespace vulkite {

// The variants that a model's plans have chosen on one device. Ranking them would be nearly all
// the time that a plan takes, and layers and sizes repeat. Thread-safe.
class Choices {
 public:
  struct Key {
    std::string_view kind;       // a literal, one for each function that chooses
    std::vector<int64_t> facts;  // all that the choice depends on

    auto operator<=>(const Key&) const = default;
  };

  template <class Choose>
  auto recall(Key key, const Choose& choose) {
    const std::scoped_lock lock(mutex_);
    std::any& choice = known_[std::move(key)];
    if (!choice.has_value()) choice = choose();
    return std::any_cast<decltype(choose())>(choice);
  }

 private:
  std::recursive_mutex mutex_;  // a block's choice rests on those of its stages
  std::map<Key, std::any> known_;
};

}  // namespace vulkite
