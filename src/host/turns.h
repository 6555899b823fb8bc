#pragma once
// Makes the calls that use a tensor take effect in the order that they were made.
//
// It is enough for an earlier run to be issued: the host's memory is then done with, and a device
// does its work in order. Runs wait only for earlier ones, so none waits for ever.

#include "host/tensor.h"

namespace vulkite::host {

// The submitted runs that a call comes after.
struct Predecessors {
  void wait_until_issued() const;

  Outcome::List producers;  // of what it reads
  Outcome::List others;     // which use what it writes
};

// Notes that `run` will read and write these tensors. Null ones are ignored.
Predecessors book_turn(const Inputs& read, const Outputs& written,
                       const std::shared_ptr<Outcome>& run);

// For a call that does its work before it returns. Throws the error of a producer.
void wait_for_turn(const Inputs& read, const Outputs& written);

void write_in_turn(const std::shared_ptr<Tensor>& tensor, std::span<const std::byte> source);
void read_in_turn(const std::shared_ptr<const Tensor>& tensor, std::span<std::byte> destination);

}  // namespace vulkite::host
