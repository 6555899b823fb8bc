#include "host/language_model.h"

#include <fmt/ranges.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "base/paths.h"
#include "host/route.h"

namespace vulkite::host {
namespace {

// Asked first, so that a mistyped path does not wait for Vulkan to start.
size_t read_context_tokens(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / "genai_config.json";
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) {
    fail(ErrorCode::kNotFound,
         "'{}' has no genai_config.json; expected a folder from GenAI's model builder",
         to_text(folder));
  }
  try {
    const auto config = nlohmann::json::parse(std::ifstream(path));
    return std::max(config.at("model").at("context_length").get<int>(), 0);
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::kInvalidArgument, "cannot read '{}': {}", to_text(path), error.what());
  }
}

}  // namespace

LanguageModel::LanguageModel(const std::filesystem::path& folder, const SessionOptions& options)
    : context_tokens_(read_context_tokens(folder)) {
  if (options.tracing) fail(ErrorCode::kUnsupported, "a chat cannot be traced");
  choose_device(options);
  Placement placement;
  {
    const PlacementWatch watch(placement);
    load(folder, options);
  }
  if (!placement.declined.empty()) {
    const DeclinedNode& first = placement.declined.front();
    warnings_.push_back(
        fmt::format("{} of the model's nodes run on the CPU. The first is {} '{}': {}",
                    placement.declined.size(), first.op_type, first.name, first.reason));
    if (options.strict)
      fail(ErrorCode::kUnsupported, "the chat is strict, and {}", warnings_.back());
  }
  GenAi::Tokenizer* tokenizer = nullptr;
  genai_.check(genai_.create_tokenizer(model(), &tokenizer), "cannot load the model's tokenizer",
               ErrorCode::kInvalidArgument);
  tokenizer_.reset(tokenizer);
}

void LanguageModel::choose_device(const SessionOptions& options) {
  DeviceList candidates = find_devices(options.device, options.power);
  warnings_ = std::move(candidates.skipped);
  for (const ListedDevice& device : candidates.devices) {
    if (device.is_cpu() && options.strict && !warnings_.empty()) continue;
    if (device.facts().api == VULKITE_API_DIRECTML) {
      warnings_.push_back(fmt::format("a chat cannot run on '{}' through DirectML", device.name()));
      continue;
    }
    try {
      if (!device.is_cpu()) device.route->open();
      device_ = device;
      return;
    } catch (const Error& cause) {
      warnings_.emplace_back(cause.what());
    }
  }
  fail(ErrorCode::kNotFound, "no Vulkan GPU opens: {}", fmt::join(warnings_, "; "));
}

void LanguageModel::load(const std::filesystem::path& folder, const SessionOptions& options) {
  const std::string context = fmt::format("cannot load the model '{}'", to_text(folder));
  GenAi::Config* config = nullptr;
  genai_.check(genai_.create_config(to_text(folder).c_str(), &config), context,
               ErrorCode::kInvalidArgument);
  const GenAi::Owned<GenAi::Config> owned(config, genai_.destroy_config);
  genai_.check(genai_.clear_providers(config));
  if (!device_.is_cpu()) {
    runtime_->register_for_genai();
    genai_.check(genai_.append_provider(config, kGenAiProviderName));
    auto settings = options.provider_options;
    settings["device_id"] = device_.id();
    for (const auto& [key, value] : settings) {
      genai_.check(
          genai_.set_provider_option(config, kGenAiProviderName, key.c_str(), value.c_str()));
    }
  }
  GenAi::Model* model = nullptr;
  genai_.check(genai_.create_model(config, &model), context);
  model_.reset(model);
}

std::vector<int32_t> LanguageModel::encode(const std::string& text) const {
  const auto sequences = genai_.make(genai_.destroy_sequences, genai_.create_sequences);
  genai_.check(genai_.encode(tokenizer(), text.c_str(), sequences.get()));
  const std::span tokens(genai_.sequence(sequences.get(), 0),
                         genai_.sequence_length(sequences.get(), 0));
  return {tokens.begin(), tokens.end()};
}

}  // namespace vulkite::host
