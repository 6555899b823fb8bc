#include "host/genai_library.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <mutex>

#include "base/environment.h"
#include "base/paths.h"
#include "base/shared_library.h"
#include "host/library_search.h"
#include "host/onnxruntime_library.h"
#include "provider/runtime_version.h"

namespace vulkite::host {
namespace {

constexpr std::string_view kGenAiFile =
    kIsWindows ? "onnxruntime-genai.dll" : "libonnxruntime-genai.so";
// What GenAI 0.20 asks for.
constexpr int kOldestVersionForGenAi = 32;

std::vector<std::filesystem::path> genai_files(const std::filesystem::path& given) {
  std::error_code ignored;
  if (!given.empty()) {
    return {std::filesystem::is_directory(given, ignored) ? given / kGenAiFile : given};
  }
  const std::filesystem::path runtime = onnxruntime_library().file.parent_path();
  std::vector files{own_library_path().parent_path() / kGenAiFile, runtime / kGenAiFile};
  if (runtime.filename() == "capi") {
    files.push_back(runtime.parent_path().parent_path() / "onnxruntime_genai" / kGenAiFile);
  }
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

GenAi find_genai(const std::filesystem::path& given) {
  const LoadedLibrary& runtime = onnxruntime_library();
  if (provider::minor_version(runtime.version) < kOldestVersionForGenAi) {
    fail(ErrorCode::kNotFound, "ONNX Runtime GenAI needs ONNX Runtime 1.{} or later; {} is {}",
         kOldestVersionForGenAi, to_text(runtime.file), runtime.version);
  }
  std::vector<std::string> refusals;
  for (const std::filesystem::path& file : genai_files(given)) {
    try {
      std::error_code ignored;
      if (!is_full_path(file)) fail(ErrorCode::kNotFound, "it is not a full path");
      if (!std::filesystem::exists(file, ignored)) fail(ErrorCode::kNotFound, "it does not exist");
      return GenAi(file);
    } catch (const Error& error) {
      refusals.push_back(fmt::format("{}: {}", to_text(file), error.what()));
    }
  }
  fail(ErrorCode::kNotFound,
       "cannot load ONNX Runtime GenAI; install the package onnxruntime-genai, put its library "
       "beside vulkite's, or set VULKITE_GENAI to its full path\n  tried {}",
       fmt::join(refusals, "\n  tried "));
}

// After a throw, the next call tries again.
const GenAi& load_genai_once(const std::filesystem::path& given) {
  static std::mutex mutex;
  static const GenAi* loaded = nullptr;  // never destroyed, like the library
  const std::scoped_lock lock(mutex);
  if (loaded == nullptr) loaded = new GenAi(find_genai(given));
  return *loaded;
}

}  // namespace

GenAi::GenAi(const std::filesystem::path& file) : file(file) {
  const SharedLibrary library(file);
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = library.function<Function>(name);
  };
  find(error_of, "OgaResultGetError");
  find(destroy_result, "OgaDestroyResult");
  find(destroy_text, "OgaDestroyString");
  find(create_config, "OgaCreateConfig");
  find(clear_providers, "OgaConfigClearProviders");
  find(append_provider, "OgaConfigAppendProvider");
  find(set_provider_option, "OgaConfigSetProviderOption");
  find(destroy_config, "OgaDestroyConfig");
  find(create_model, "OgaCreateModelFromConfig");
  find(destroy_model, "OgaDestroyModel");
  find(create_tokenizer, "OgaCreateTokenizer");
  find(apply_template, "OgaTokenizerApplyChatTemplate");
  find(encode, "OgaTokenizerEncode");
  find(destroy_tokenizer, "OgaDestroyTokenizer");
  find(create_stream, "OgaCreateTokenizerStream");
  find(decode, "OgaTokenizerStreamDecode");
  find(destroy_stream, "OgaDestroyTokenizerStream");
  find(create_sequences, "OgaCreateSequences");
  find(sequence_length, "OgaSequencesGetSequenceCount");
  find(sequence, "OgaSequencesGetSequenceData");
  find(destroy_sequences, "OgaDestroySequences");
  find(create_parameters, "OgaCreateGeneratorParams");
  find(set_number, "OgaGeneratorParamsSetSearchNumber");
  find(set_flag, "OgaGeneratorParamsSetSearchBool");
  find(destroy_parameters, "OgaDestroyGeneratorParams");
  find(create_generator, "OgaCreateGenerator");
  find(append_tokens, "OgaGenerator_AppendTokens");
  find(generate_token, "OgaGenerator_GenerateNextToken");
  find(rewind, "OgaGenerator_RewindTo");
  find(is_done, "OgaGenerator_IsDone");
  find(generated_length, "OgaGenerator_GetSequenceCount");
  find(generated, "OgaGenerator_GetSequenceData");
  find(destroy_generator, "OgaDestroyGenerator");
  library.function<void (*)(bool)>("OgaSetTelemetryEnabled")(false);
}

void GenAi::check(Result* result, std::string_view context, ErrorCode code) const {
  if (result == nullptr) return;
  const Owned<Result> owned(result, destroy_result);
  fail(code, "{}: {}", context, error_of(result));
}

const GenAi& genai() { return load_genai_once(to_path(environment_variable("VULKITE_GENAI"))); }

void load_genai(const std::filesystem::path& path) {
  if (path.empty()) fail(ErrorCode::kInvalidArgument, "path is empty");
  const std::filesystem::path& file = load_genai_once(path).file;
  std::error_code ignored;
  if (!std::filesystem::equivalent(genai_files(path)[0], file, ignored)) {
    fail(ErrorCode::kInvalidArgument, "path is '{}', but GenAI is loaded already, from '{}'",
         to_text(path), to_text(file));
  }
}

}  // namespace vulkite::host
