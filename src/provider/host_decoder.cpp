// A decoder whose tensors are in the host's memory, as ONNX Runtime GenAI keeps them. It runs on
// mirrors of the caches, and only their new rows come back.

#include "provider/cache_mirrors.h"
#include "provider/decoder_node.h"
#include "provider/host_transfers.h"

namespace vulkite::provider {
namespace {

class HostDecoder : public DecoderNode {
 public:
  HostDecoder(const NodeSetting& setting, Decoder decoder)
      : DecoderNode(setting, std::move(decoder)),
        logger_(setting.logger),
        transfers_(device()),
        mirrors_(device()) {}

 protected:
  std::unique_ptr<Tensors> open(const Run& run) override {
    return std::make_unique<OnHost>(*this, run);
  }

 private:
  class OnHost : public Tensors {
   public:
    OnHost(HostDecoder& node, const Run& run)
        : node_(node),
          run_(run),
          caches_(node.describe_caches(run)),
          mirror_(node.mirrors_.open(caches_, run.step)) {
      node.transfers_.start_outputs();
    }

    bool open_caches(std::span<DeviceTensor> inputs) override {
      for (size_t index = 0; index < caches_.size(); ++index) {
        DeviceTensor& input = inputs[node_.decoder().caches[index].past];
        input = {{.buffer = mirror_.copies[index].buffer.get()}, run_.step.present_shape(index)};
        input.shape[2] = mirror_.copies[index].rows;
      }
      return true;
    }

    BufferPlace input(size_t index) override {
      return node_.transfers_.send(index, host_bytes(node_.ort(), run_.inputs[index]));
    }

    BufferPlace output(size_t /*index*/, OrtValue* tensor, uint64_t offset_bytes,
                       uint64_t size_bytes) override {
      const BufferPlace place = node_.transfers_.reserve(size_bytes);
      node_.transfers_.expect(
          place, writable_host_bytes(node_.ort(), tensor).subspan(offset_bytes, size_bytes));
      return place;
    }

    BufferPlace new_rows(size_t layer, const Slice& slice) override {
      const uint64_t plane_bytes = slice.tokens * caches_[2 * layer].row_bytes();
      const BufferPlace start =
          node_.transfers_.reserve(2 * caches_[2 * layer].planes() * plane_bytes);
      BufferPlace place = start;
      for (const HostCache& cache : std::span(caches_).subspan(2 * layer, 2)) {
        for (int64_t plane = 0; plane < cache.planes(); ++plane) {
          expect_rows(place, cache, plane, slice);
          place.offset_bytes += plane_bytes;
        }
      }
      return start;
    }

    void finish_slice(PendingRun& run, const Slice& slice) override {
      for (const HostCache& cache : caches_) {
        if (slice.first > 0 || !cache.moves_rows(run_.step)) continue;
        if (cache.is_shared()) run.finish();  // a run that fails must leave the past as it was
        cache.carry_over(run_.step);
      }
      node_.transfers_.receive(run);
      node_.transfers_.start_outputs();
    }

    void finish() override {
      CacheMirrors::close(mirror_, caches_, run_.step);
      node_.transfers_.trim();
      node_.log_copies();
    }

   private:
    // Leaves out the rows that are evicted before the run ends.
    void expect_rows(BufferPlace source, const HostCache& cache, int64_t plane,
                     const Slice& slice) const {
      const int64_t past = run_.step.past(cache.sequence_of(plane));
      const int64_t row = past + slice.first - cache.size().evicted(past + run_.step.tokens());
      const int64_t lost = std::max<int64_t>(-row, 0);
      if (lost >= slice.tokens) return;
      source.offset_bytes += lost * cache.row_bytes();
      node_.transfers_.expect(
          source, cache.present_plane(plane).subspan((row + lost) * cache.row_bytes(),
                                                     (slice.tokens - lost) * cache.row_bytes()));
    }

    HostDecoder& node_;
    const Run& run_;
    std::vector<HostCache> caches_;
    CacheMirrors::Mirror& mirror_;
  };

  std::vector<HostCache> describe_caches(const Run& run) const {
    std::vector<HostCache> caches;
    caches.reserve(run.presents.size());
    for (const Decoder::Cache& cache : decoder().caches) {
      const size_t index = caches.size();
      caches.emplace_back(host_bytes(ort(), run.inputs[cache.past]),
                          writable_host_bytes(ort(), run.presents[index]),
                          run.step.present_shape(index), cache.evicting_window);
    }
    return caches;
  }

  void log_copies() {
    const uint64_t past_bytes = mirrors_.take_uploaded_bytes();
    ort().log(logger_, ORT_LOGGING_LEVEL_VERBOSE,
              fmt::format("vulkite copied {} bytes of tensors, and {} of the past",
                          transfers_.take_copied_bytes(), past_bytes));
  }

  const OrtLogger* logger_;
  HostTransfers transfers_;
  CacheMirrors mirrors_;
};

}  // namespace

std::unique_ptr<FusedNode> make_host_decoder(const NodeSetting& setting, Decoder decoder) {
  return std::make_unique<HostDecoder>(setting, std::move(decoder));
}

}  // namespace vulkite::provider
