#include "provider/stream.h"

namespace vulkite::provider {
namespace {

constexpr auto kSucceed = [](auto*...) noexcept -> OrtStatus* { return nullptr; };

OrtSyncNotificationImpl* make_notification() {
  return new OrtSyncNotificationImpl{
      .ort_version_supported = kApiVersion,
      .Release = [](OrtSyncNotificationImpl* self) noexcept { delete self; },
      .Activate = kSucceed,
      .WaitOnDevice = kSucceed,
      .WaitOnHost = kSucceed};
}

class Stream : public OrtSyncStreamImpl {
 public:
  explicit Stream(const Runtime& ort) : OrtSyncStreamImpl{}, ort_(ort) {
    ort_version_supported = kApiVersion;
    Release = [](OrtSyncStreamImpl* self) noexcept { delete static_cast<Stream*>(self); };
    GetHandle = [](OrtSyncStreamImpl* self) noexcept -> void* { return self; };
    CreateNotification = [](OrtSyncStreamImpl* self, OrtSyncNotificationImpl** made) noexcept {
      return static_cast<Stream*>(self)->ort_.guard([&] { *made = make_notification(); });
    };
    Flush = kSucceed;
    OnSessionRunEnd = kSucceed;
  }

 private:
  Runtime ort_;
};

}  // namespace

OrtSyncStreamImpl* make_stream(const Runtime& ort) { return new Stream(ort); }

}  // namespace vulkite::provider
