/* vulkite's C API: runs ONNX models on a GPU through Vulkan, or on the CPU.
 *
 * These rules hold for every function, unless its own comment says otherwise.
 *
 * Text: UTF-8, ending in a zero byte.
 * Ownership: arguments are borrowed for the call only. The caller frees what it receives through
 *   an `out_` parameter with the matching _release(), which accepts NULL. Objects may be released
 *   in any order. A returned const pointer is borrowed from the object that was asked, and is valid
 *   until that is released.
 * Errors: a function that returns vulkite_error* returns NULL on success. Otherwise its `out_`
 *   parameter is set to NULL and the caller frees the error with vulkite_error_release(). The other
 *   functions cannot fail: given NULL or an index out of range, they return NULL or 0.
 * Threads: any thread may call any function. Many may pass one object as const at once; while an
 *   object is passed as non-const, no other call may use it.
 * Growth: later versions add functions and enumerators. Expect values that are not listed here. */
#ifndef VULKITE_VULKITE_H_
#define VULKITE_VULKITE_H_

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C */
#include <stddef.h>
#include <stdint.h>

#define VULKITE_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.1.0". Static. */
VULKITE_API const char* vulkite_version(void);

/* ---- Errors ---- */

typedef struct vulkite_error vulkite_error;

typedef int32_t vulkite_error_code;
enum {
  VULKITE_ERROR_INVALID_ARGUMENT = 1, /* an argument, option, input or model is wrong */
  VULKITE_ERROR_NOT_FOUND = 2,        /* a file, library, driver or device is missing */
  VULKITE_ERROR_UNSUPPORTED = 3,      /* valid, but beyond this version or this device */
  VULKITE_ERROR_OUT_OF_MEMORY = 4,
  VULKITE_ERROR_DEVICE_LOST = 5,
  VULKITE_ERROR_OTHER = 6 /* also what ONNX Runtime reports without a finer code */
};

VULKITE_API vulkite_error_code vulkite_error_get_code(const vulkite_error* error);
/* Names the cause, for people. The wording may change. */
VULKITE_API const char* vulkite_error_message(const vulkite_error* error);
VULKITE_API void vulkite_error_release(vulkite_error* error);

/* ---- Devices ---- */

typedef struct vulkite_device vulkite_device;
typedef struct vulkite_device_list vulkite_device_list;

typedef int32_t vulkite_device_kind;
enum {
  VULKITE_DEVICE_CPU = 1, /* ONNX Runtime's own CPU provider */
  VULKITE_DEVICE_DISCRETE_GPU = 2,
  VULKITE_DEVICE_INTEGRATED_GPU = 3,
  VULKITE_DEVICE_OTHER_GPU = 4,
  VULKITE_DEVICE_SOFTWARE_GPU = 5 /* listed only with VULKITE_ALLOW_SOFTWARE=1 */
};

/* Lists the usable devices, best first and the CPU last. Needs no ONNX Runtime, and succeeds
 * without Vulkan. Starting Vulkan can take a third of a second: keep the list until your session
 * is open, and they share that cost. */
VULKITE_API vulkite_error* vulkite_device_list_create(vulkite_device_list** out_list);
VULKITE_API void vulkite_device_list_release(vulkite_device_list* list);
VULKITE_API size_t vulkite_device_list_count(const vulkite_device_list* list);
VULKITE_API const vulkite_device* vulkite_device_list_get(const vulkite_device_list* list,
                                                          size_t index);
/* A sentence for each device or driver that was left out, with the cause. */
VULKITE_API size_t vulkite_device_list_skipped_count(const vulkite_device_list* list);
VULKITE_API const char* vulkite_device_list_skipped(const vulkite_device_list* list, size_t index);

/* The same in every process and after a reboot. The CPU's is "cpu". */
VULKITE_API const char* vulkite_device_id(const vulkite_device* device);
VULKITE_API const char* vulkite_device_name(const vulkite_device* device);
/* The driver's name and version. */
VULKITE_API const char* vulkite_device_driver(const vulkite_device* device);
VULKITE_API vulkite_device_kind vulkite_device_get_kind(const vulkite_device* device);
/* 0 for the CPU. */
VULKITE_API uint64_t vulkite_device_memory_bytes(const vulkite_device* device);

/* ---- Tensors: dense, row-major, in the host's byte order ---- */

typedef struct vulkite_tensor vulkite_tensor;

/* The numbers are those of ONNX's TensorProto.DataType. */
typedef int32_t vulkite_element_type;
enum {
  VULKITE_ELEMENT_UNDEFINED = 0,
  VULKITE_ELEMENT_FLOAT32 = 1,
  VULKITE_ELEMENT_UINT8 = 2,
  VULKITE_ELEMENT_INT8 = 3,
  VULKITE_ELEMENT_UINT16 = 4,
  VULKITE_ELEMENT_INT16 = 5,
  VULKITE_ELEMENT_INT32 = 6,
  VULKITE_ELEMENT_INT64 = 7,
  VULKITE_ELEMENT_BOOL = 9, /* one byte, 0 or 1 */
  VULKITE_ELEMENT_FLOAT16 = 10,
  VULKITE_ELEMENT_FLOAT64 = 11,
  VULKITE_ELEMENT_UINT32 = 12,
  VULKITE_ELEMENT_UINT64 = 13
};

/* Allocates a tensor in the memory of `device`, or of the host if that is NULL or the CPU. `shape`
 * holds `rank` sizes, and may be NULL for a scalar. The contents are unspecified until written.
 * Loads ONNX Runtime as vulkite_session_open() does. */
VULKITE_API vulkite_error* vulkite_tensor_create(const vulkite_device* device,
                                                 vulkite_element_type type, const int64_t* shape,
                                                 size_t rank, vulkite_tensor** out_tensor);
VULKITE_API void vulkite_tensor_release(vulkite_tensor* tensor);
VULKITE_API vulkite_element_type vulkite_tensor_type(const vulkite_tensor* tensor);
VULKITE_API size_t vulkite_tensor_rank(const vulkite_tensor* tensor);
VULKITE_API const int64_t* vulkite_tensor_shape(const vulkite_tensor* tensor);
VULKITE_API size_t vulkite_tensor_size_bytes(const vulkite_tensor* tensor);
/* Both copy the whole tensor, wherever it lives, and return when that is done. `size_bytes` must be
 * the tensor's own; if that is 0, `data` may be NULL. */
VULKITE_API vulkite_error* vulkite_tensor_write(vulkite_tensor* tensor, const void* data,
                                                size_t size_bytes);
VULKITE_API vulkite_error* vulkite_tensor_read(const vulkite_tensor* tensor, void* data,
                                               size_t size_bytes);

/* ---- Sessions: one model on one device ---- */

typedef struct vulkite_session vulkite_session;
typedef struct vulkite_session_options vulkite_session_options;

VULKITE_API vulkite_error* vulkite_session_options_create(vulkite_session_options** out_options);
VULKITE_API void vulkite_session_options_release(vulkite_session_options* options);
/* "auto", the default, takes the first device of the list that opens. "gpu", "npu", "cpu" and a
 * device's id are orders: vulkite_session_open() meets them or fails. */
VULKITE_API vulkite_error* vulkite_session_options_set_device(vulkite_session_options* options,
                                                              const char* device);
/* Sets an option of VulkiteExecutionProvider. It is checked when a session opens on a GPU, and has
 * no effect on the CPU. */
VULKITE_API vulkite_error* vulkite_session_options_set_provider_option(
    vulkite_session_options* options, const char* key, const char* value);

/* Loads the ONNX model at `path`. NULL `options` means defaults.
 *
 * ONNX Runtime is loaded on first use: from the full path in VULKITE_ONNXRUNTIME if that is set,
 * and otherwise from the folder of vulkite's own library. */
VULKITE_API vulkite_error* vulkite_session_open(const char* path,
                                                const vulkite_session_options* options,
                                                vulkite_session** out_session);
VULKITE_API void vulkite_session_release(vulkite_session* session);

/* Runs the model and returns when the outputs are complete. Many threads may run one session.
 *
 * `inputs` and `outputs` have an entry for each of the model's, in its order. Tensors may be on the
 * host or on the session's device; those on the device are used without a copy.
 * An entry of `outputs` that is NULL receives a new host tensor, which the caller releases. Any
 * other is written in place: it has the result's type and shape, and is passed only once.
 * On failure the NULL entries stay NULL, the others hold unspecified values, and the session can
 * run again unless its device was lost. */
VULKITE_API vulkite_error* vulkite_session_run(const vulkite_session* session,
                                               const vulkite_tensor* const* inputs,
                                               size_t input_count, vulkite_tensor** outputs,
                                               size_t output_count);

/* ---- What a model takes and gives ---- */

typedef struct vulkite_value_info vulkite_value_info;

VULKITE_API size_t vulkite_session_input_count(const vulkite_session* session);
VULKITE_API const vulkite_value_info* vulkite_session_input(const vulkite_session* session,
                                                            size_t index);
VULKITE_API size_t vulkite_session_output_count(const vulkite_session* session);
VULKITE_API const vulkite_value_info* vulkite_session_output(const vulkite_session* session,
                                                             size_t index);

VULKITE_API const char* vulkite_value_info_name(const vulkite_value_info* info);
/* VULKITE_ELEMENT_UNDEFINED if the value is not a tensor. A model runs only if all of its inputs
 * and outputs have one of the other types listed above. */
VULKITE_API vulkite_element_type vulkite_value_info_type(const vulkite_value_info* info);
/* -1 if the model does not say. */
VULKITE_API int64_t vulkite_value_info_rank(const vulkite_value_info* info);
/* -1 where each run may have its own. */
VULKITE_API int64_t vulkite_value_info_size(const vulkite_value_info* info, size_t axis);
/* The model's name for such a size, like "batch", or "". */
VULKITE_API const char* vulkite_value_info_size_name(const vulkite_value_info* info, size_t axis);

/* ---- What runs where ---- */

typedef struct vulkite_node_info vulkite_node_info;

VULKITE_API const vulkite_device* vulkite_session_device(const vulkite_session* session);
/* A sentence for each device or driver passed over on the way to that one, with the cause. */
VULKITE_API size_t vulkite_session_skipped_count(const vulkite_session* session);
VULKITE_API const char* vulkite_session_skipped(const vulkite_session* session, size_t index);
/* The nodes that the session's device took, and those that it left to the CPU, of the model as
 * ONNX Runtime's optimisers left it. Both counts are 0 when that device is the CPU. */
VULKITE_API size_t vulkite_session_claimed_node_count(const vulkite_session* session);
VULKITE_API size_t vulkite_session_declined_node_count(const vulkite_session* session);
VULKITE_API const vulkite_node_info* vulkite_session_declined_node(const vulkite_session* session,
                                                                   size_t index);

VULKITE_API const char* vulkite_node_info_name(const vulkite_node_info* node);
VULKITE_API const char* vulkite_node_info_op_type(const vulkite_node_info* node);
/* Why the device declined it. */
VULKITE_API const char* vulkite_node_info_reason(const vulkite_node_info* node);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif /* VULKITE_VULKITE_H_ */
