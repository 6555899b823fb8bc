#include "provider/placement.h"

#include <utility>

namespace vulkite {
namespace {

Placement*& watched_placement() {
  thread_local Placement* placement = nullptr;
  return placement;
}

}  // namespace

PlacementWatch::PlacementWatch() : outer_(std::exchange(watched_placement(), &placement_)) {}

PlacementWatch::~PlacementWatch() { watched_placement() = outer_; }

Placement* PlacementWatch::current() { return watched_placement(); }

}  // namespace vulkite
