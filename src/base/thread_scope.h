#pragma once

#include <utility>

namespace vulkite {

// While it lives, code further down this thread's stack can reach `value`, also through calls that
// have no parameter for it.
template <class T>
class ThreadScope {
 public:
  explicit ThreadScope(T& value) : outer_(std::exchange(slot(), &value)) {}
  ~ThreadScope() { slot() = outer_; }
  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

  // Null outside any scope.
  static T* current() { return slot(); }

 private:
  static T*& slot() {
    thread_local T* value = nullptr;
    return value;
  }

  T* outer_;
};

}  // namespace vulkite
