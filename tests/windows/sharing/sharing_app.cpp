// SharingApp on Windows, where it has a D3D12 buffer and fence.

#include "sharing_app.h"

#include <algorithm>

#include "shared_object.h"

struct SharingApp::State {
  SharedHandle buffer{VULKITE_HANDLE_D3D12_RESOURCE};
  SharedHandle fence{VULKITE_HANDLE_D3D12_FENCE};
};

SharingApp::SharingApp() : state_(std::make_unique<State>()) {}

SharingApp::~SharingApp() = default;

int SharingApp::memory_descriptor() const { return static_cast<int>(state_->buffer.number()); }

int SharingApp::semaphore_descriptor() const { return static_cast<int>(state_->fence.number()); }

void SharingApp::write(std::span<const float> values) {
  std::ranges::copy(values, state_->buffer->floats.begin());
}

std::vector<float> SharingApp::read() { return {std::from_range, state_->buffer->floats}; }

void SharingApp::signal(uint64_t value) { state_->fence->count = value; }

bool SharingApp::wait(uint64_t value, int milliseconds) {
  return state_->fence->reaches(value, milliseconds);
}
