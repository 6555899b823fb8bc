#pragma once
// Finds ONNX Runtime GenAI, and calls it without linking to it. Its wheel has no header, so the
// functions are declared here.

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "base/error.h"

namespace vulkite::host {

struct GenAi {
  struct Result;
  struct Config;
  struct Model;
  struct Tokenizer;
  struct TextStream;
  struct Sequences;
  struct Parameters;
  struct Generator;

  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  explicit GenAi(const std::filesystem::path& file);

  // Frees a failed result and throws its message, after `context` and a colon.
  void check(Result* result, std::string_view context = "ONNX Runtime GenAI failed",
             ErrorCode code = ErrorCode::kInternal) const;

  // Calls a function whose last parameter receives an object.
  template <class T, class Function, class... Args>
  Owned<T> make(void (*destroy)(T*), Function function, Args... args) const {
    T* object = nullptr;
    check(function(args..., &object));
    return {object, destroy};
  }

  std::filesystem::path file;

  const char* (*error_of)(const Result*) = nullptr;
  void (*destroy_result)(Result*) = nullptr;
  void (*destroy_text)(const char*) = nullptr;

  Result* (*create_config)(const char* folder, Config**) = nullptr;
  Result* (*clear_providers)(Config*) = nullptr;
  Result* (*append_provider)(Config*, const char* name) = nullptr;
  Result* (*set_provider_option)(Config*, const char* name, const char* key,
                                 const char* value) = nullptr;
  void (*destroy_config)(Config*) = nullptr;
  Result* (*create_model)(const Config*, Model**) = nullptr;
  void (*destroy_model)(Model*) = nullptr;

  Result* (*create_tokenizer)(const Model*, Tokenizer**) = nullptr;
  Result* (*apply_template)(const Tokenizer*, const char* own_template, const char* messages,
                            const char* tools, bool starts_reply, const char** text) = nullptr;
  Result* (*encode)(const Tokenizer*, const char* text, Sequences*) = nullptr;
  void (*destroy_tokenizer)(Tokenizer*) = nullptr;
  Result* (*create_stream)(const Tokenizer*, TextStream**) = nullptr;
  Result* (*decode)(TextStream*, int32_t token, const char** text) = nullptr;
  void (*destroy_stream)(TextStream*) = nullptr;
  Result* (*create_sequences)(Sequences**) = nullptr;
  size_t (*sequence_length)(const Sequences*, size_t index) = nullptr;
  const int32_t* (*sequence)(const Sequences*, size_t index) = nullptr;
  void (*destroy_sequences)(Sequences*) = nullptr;

  Result* (*create_parameters)(const Model*, Parameters**) = nullptr;
  Result* (*set_number)(Parameters*, const char* name, double value) = nullptr;
  Result* (*set_flag)(Parameters*, const char* name, bool value) = nullptr;
  void (*destroy_parameters)(Parameters*) = nullptr;
  Result* (*create_generator)(const Model*, const Parameters*, Generator**) = nullptr;
  Result* (*append_tokens)(Generator*, const int32_t* tokens, size_t count) = nullptr;
  Result* (*generate_token)(Generator*) = nullptr;
  Result* (*rewind)(Generator*, size_t length) = nullptr;
  bool (*is_done)(Generator*) = nullptr;
  size_t (*generated_length)(const Generator*, size_t index) = nullptr;
  const int32_t* (*generated)(const Generator*, size_t index) = nullptr;
  void (*destroy_generator)(Generator*) = nullptr;
};

// Loads it on first use, after ONNX Runtime. Throws kNotFound, naming each file tried.
const GenAi& genai();

// Loads it from this file or folder, or throws.
void load_genai(const std::filesystem::path& path);

}  // namespace vulkite::host
