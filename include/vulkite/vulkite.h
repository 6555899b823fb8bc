/* vulkite's C API: runs ONNX models on a GPU through Vulkan, on an NPU or a GPU through DirectML,
 * or on the CPU.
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
 * Stale handles: a handle is never reused. One that was released, or is of another type, is an
 *   error that names the argument, and is like NULL to a function that cannot fail.
 * Threads: any thread may call any function. Many may pass one object as const at once; while an
 *   object is passed as non-const, no other call may use it. A session starts a thread of its own
 *   at its first vulkite_session_submit(), and ends it when released.
 * Growth: later versions add functions and enumerators. Expect values that are not listed here. */
#ifndef VULKITE_VULKITE_H
#define VULKITE_VULKITE_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C */
#include <stddef.h>
#include <stdint.h>

#ifndef _WIN32
#define VULKITE_API __attribute__((visibility("default")))
#else
#ifdef VULKITE_BUILDING_LIBRARY
#define VULKITE_API __declspec(dllexport)
#else
#define VULKITE_API __declspec(dllimport)
#endif
#endif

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

/* ---- ONNX Runtime ---- */

/* ONNX Runtime 1.24 or later is loaded by full path, once, when the first session or tensor is
 * made. It is the first of these that exists and is new enough:
 *   1. the file or folder given here, or else in VULKITE_ONNXRUNTIME; nothing else is then tried;
 *   2. libonnxruntime.so* or onnxruntime.dll in the folder of vulkite's own library;
 *   3. the installed package: the onnxruntime wheel beside vulkite's, then Linux's own.
 * An error names each file tried and why it was refused.
 *
 * This loads it now. `path` is a full path. It fails if another file is loaded already. */
VULKITE_API vulkite_error* vulkite_load_onnxruntime(const char* path);

/* The path of vulkite's own library, for ONNX Runtime's RegisterExecutionProviderLibrary(). Static.
 * On Windows it has short names if the long ones are outside the code page, as that call needs. */
VULKITE_API const char* vulkite_library_path(void);

/* ---- Devices ---- */

typedef struct vulkite_device vulkite_device;
typedef struct vulkite_device_list vulkite_device_list;

typedef int32_t vulkite_device_kind;
enum {
  VULKITE_DEVICE_CPU = 1, /* ONNX Runtime's own CPU provider */
  VULKITE_DEVICE_DISCRETE_GPU = 2,
  VULKITE_DEVICE_INTEGRATED_GPU = 3,
  VULKITE_DEVICE_OTHER_GPU = 4,
  VULKITE_DEVICE_SOFTWARE_GPU = 5, /* listed only with VULKITE_ALLOW_SOFTWARE=1 */
  VULKITE_DEVICE_NPU = 6
};

/* What drives a device. */
typedef int32_t vulkite_device_api;
enum {
  VULKITE_API_NONE = 0, /* the CPU */
  VULKITE_API_VULKAN = 1,
  VULKITE_API_DIRECTML = 2 /* on Windows */
};

typedef int32_t vulkite_power_preference;
enum {
  VULKITE_POWER_HIGH_PERFORMANCE = 0, /* discrete GPUs before integrated ones; the default */
  VULKITE_POWER_LOW = 1               /* integrated GPUs before discrete ones */
};

/* Lists the usable devices, best first and the CPU last. A GPU that both APIs drive is listed once,
 * by Vulkan. Needs no ONNX Runtime, and succeeds without Vulkan. The first call that starts Vulkan
 * can take a third of a second. */
VULKITE_API vulkite_error* vulkite_device_list_create(vulkite_device_list** out_list);
/* Lists the devices that answer `request`, in the order that a session would try them, or fails
 * with the causes if none does. A request is "auto" (all), "gpu", "npu", "cpu", a device's id, or a
 * part of its name. After "directml:", it chooses among all the devices that DirectML drives, and
 * "directml" alone is "directml:auto". Case does not matter. */
VULKITE_API vulkite_error* vulkite_device_list_select(const char* request,
                                                      vulkite_power_preference power,
                                                      vulkite_device_list** out_list);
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
VULKITE_API vulkite_device_api vulkite_device_get_api(const vulkite_device* device);
/* The same hardware as DirectML drives it, which has an id and tensors of its own. It is `device`
 * itself if that is DirectML's, and NULL if there is none. */
VULKITE_API const vulkite_device* vulkite_device_through_directml(const vulkite_device* device);
/* 0 for the CPU. */
VULKITE_API uint64_t vulkite_device_memory_bytes(const vulkite_device* device);
/* Windows' LUID of the adapter, with LowPart in the low half. It changes at a reboot. 0 for the
 * CPU, and on Linux. */
VULKITE_API uint64_t vulkite_device_luid(const vulkite_device* device);
/* Opens it now, as its first session or tensor would, or gives the cause. It then stays open. */
VULKITE_API vulkite_error* vulkite_device_open(const vulkite_device* device);
/* What vulkite now holds from the device's driver, in this process. 0 for the CPU. For an open
 * device of DirectML, it is all that the process holds there. */
VULKITE_API uint64_t vulkite_device_held_bytes(const vulkite_device* device);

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
 * holds `rank` sizes, and may be NULL for a scalar. The contents are unspecified until written. */
VULKITE_API vulkite_error* vulkite_tensor_create(const vulkite_device* device,
                                                 vulkite_element_type type, const int64_t* shape,
                                                 size_t rank, vulkite_tensor** out_tensor);
/* Allocates a host tensor that `device` can reach directly, so that a copy between the two is one
 * transfer at the speed of the bus. The system cannot page it out. For a device of DirectML it is
 * an ordinary host tensor. */
VULKITE_API vulkite_error* vulkite_tensor_create_pinned(const vulkite_device* device,
                                                        vulkite_element_type type,
                                                        const int64_t* shape, size_t rank,
                                                        vulkite_tensor** out_tensor);
/* Submitted runs keep the memory for as long as they need it. */
VULKITE_API void vulkite_tensor_release(vulkite_tensor* tensor);
/* The CPU for a host tensor. */
VULKITE_API const vulkite_device* vulkite_tensor_device(const vulkite_tensor* tensor);
VULKITE_API vulkite_element_type vulkite_tensor_type(const vulkite_tensor* tensor);
VULKITE_API size_t vulkite_tensor_rank(const vulkite_tensor* tensor);
VULKITE_API const int64_t* vulkite_tensor_shape(const vulkite_tensor* tensor);
VULKITE_API size_t vulkite_tensor_size_bytes(const vulkite_tensor* tensor);
/* The elements of a host tensor, to read or write in place; NULL on a device. This does not wait:
 * leave them alone while a submitted run uses the tensor. */
VULKITE_API void* vulkite_tensor_data(vulkite_tensor* tensor);
/* Both copy the whole tensor, wherever it lives, after the submitted runs that use it, and return
 * when that is done. `size_bytes` must be the tensor's own; if that is 0, `data` may be NULL.
 * The output of a submitted run that failed gives that run's error to whatever reads it, until a
 * run or vulkite_tensor_write() writes it again. */
VULKITE_API vulkite_error* vulkite_tensor_write(vulkite_tensor* tensor, const void* data,
                                                size_t size_bytes);
VULKITE_API vulkite_error* vulkite_tensor_read(const vulkite_tensor* tensor, void* data,
                                               size_t size_bytes);

/* ---- An app's own memory and semaphores ---- */

/* What is imported comes from the same device and driver. A Vulkan app finds its own device by the
 * id, which is VkPhysicalDeviceIDProperties::deviceUUID in hexadecimal, and a D3D12 app by the
 * LUID. Handles stay the app's, and may be closed as soon as the import returns. */
typedef int32_t vulkite_handle_type;
enum {
  VULKITE_HANDLE_OPAQUE_FD = 1, /* from vkGetMemoryFdKHR or vkGetSemaphoreFdKHR */
  /* From ID3D12Device::CreateSharedHandle: of a committed buffer, a fence and a heap. */
  VULKITE_HANDLE_D3D12_RESOURCE = 2,
  VULKITE_HANDLE_D3D12_FENCE = 3,
  VULKITE_HANDLE_D3D12_HEAP = 4,
  VULKITE_HANDLE_OPAQUE_WIN32 = 5, /* from vkGetMemoryWin32HandleKHR or its twin for semaphores */
  /* For a device of DirectML: pointers to objects of its own ID3D12Device. */
  VULKITE_HANDLE_D3D12_RESOURCE_POINTER = 16, /* ID3D12Resource* */
  VULKITE_HANDLE_D3D12_FENCE_POINTER = 17     /* ID3D12Fence* */
};

typedef struct vulkite_external_memory {
  vulkite_handle_type handle_type;
  int32_t memory_type;   /* its VkMemoryAllocateInfo::memoryTypeIndex; -1: the first device-local */
  int64_t handle;        /* if opaque, of an allocation that is not dedicated */
  uint64_t size_bytes;   /* of that whole allocation or heap; a D3D12 buffer's Width */
  uint64_t offset_bytes; /* where the tensor starts in it */
} vulkite_external_memory;

/* Makes a tensor on `device` that lies in the app's memory. No byte outside the tensor is written.
 * Runs use it without a copy if its offset and size are multiples of 256 bytes. Each use acquires
 * the memory from VK_QUEUE_FAMILY_EXTERNAL and releases it again.
 *
 * For DirectML, the tensor takes the whole of a buffer that allows unordered access and holds its
 * bytes, rounded up to a multiple of 4. `offset_bytes` is 0, and the other sizes are not read. */
VULKITE_API vulkite_error* vulkite_tensor_import(const vulkite_device* device,
                                                 const vulkite_external_memory* memory,
                                                 vulkite_element_type type, const int64_t* shape,
                                                 size_t rank, vulkite_tensor** out_tensor);

typedef struct vulkite_semaphore vulkite_semaphore;

/* Imports a timeline semaphore or a D3D12 fence, for vulkite_session_submit(). */
VULKITE_API vulkite_error* vulkite_semaphore_import(const vulkite_device* device,
                                                    vulkite_handle_type handle_type, int64_t handle,
                                                    vulkite_semaphore** out_semaphore);
VULKITE_API void vulkite_semaphore_release(vulkite_semaphore* semaphore);

typedef struct vulkite_semaphore_value {
  const vulkite_semaphore* semaphore;
  uint64_t value;
} vulkite_semaphore_value;

/* ---- D3D12's own objects, on Windows ---- */

/* Names the folder of the Agility SDK's D3D12Core.dll, by its full path, for the devices that
 * DirectML opens from now on. It takes the place of VULKITE_D3D12. */
VULKITE_API vulkite_error* vulkite_set_d3d12_folder(const char* path);

/* Makes a list of one device: DirectML on the app's own ID3D12Device*. Work goes to `d3d12_queue`,
 * a direct or compute ID3D12CommandQueue* of that device, or if that is NULL to a queue of
 * vulkite's. Pass the device's id to vulkite_session_options_set_device(). The id is good, and both
 * objects are referenced, until the list and all that was made on the device are released. */
VULKITE_API vulkite_error* vulkite_device_list_adopt_d3d12(void* d3d12_device, void* d3d12_queue,
                                                           vulkite_device_list** out_list);

/* Opens a device of DirectML, and gives its ID3D12Device* and ID3D12CommandQueue*. The caller
 * calls Release() on both. */
VULKITE_API vulkite_error* vulkite_device_get_d3d12(const vulkite_device* device,
                                                    void** out_d3d12_device,
                                                    void** out_d3d12_queue);

/* The ID3D12Resource* of a tensor on a device of DirectML, or else NULL. It is borrowed, and is a
 * buffer that starts with the elements and may be longer. This does not wait: order the app's own
 * commands with the fences of vulkite_session_submit(). */
VULKITE_API void* vulkite_tensor_d3d12_resource(const vulkite_tensor* tensor);

/* ---- Sessions: one model on one device ---- */

typedef struct vulkite_session vulkite_session;
typedef struct vulkite_session_options vulkite_session_options;

VULKITE_API vulkite_error* vulkite_session_options_create(vulkite_session_options** out_options);
VULKITE_API void vulkite_session_options_release(vulkite_session_options* options);
/* `device` is a request, as for vulkite_device_list_select(). The session takes the first device of
 * that list that opens, so only "auto", the default, falls back to the CPU. */
VULKITE_API vulkite_error* vulkite_session_options_set_device(vulkite_session_options* options,
                                                              const char* device);
VULKITE_API vulkite_error* vulkite_session_options_set_power_preference(
    vulkite_session_options* options, vulkite_power_preference power);
/* If `strict` is not 0, a session opens only if its device takes every node, and "auto" does not
 * fall back to the CPU. */
VULKITE_API vulkite_error* vulkite_session_options_set_strict(vulkite_session_options* options,
                                                              int32_t strict);
/* If `tracing` is not 0, the session times each node and dispatch until
 * vulkite_session_save_trace(). Runs are slower meanwhile. */
VULKITE_API vulkite_error* vulkite_session_options_set_tracing(vulkite_session_options* options,
                                                               int32_t tracing);
/* Sets an option of VulkiteExecutionProvider. It is checked when a session opens through Vulkan,
 * and has no effect otherwise. */
VULKITE_API vulkite_error* vulkite_session_options_set_provider_option(
    vulkite_session_options* options, const char* key, const char* value);

/* Loads the ONNX model at `path`. NULL `options` means defaults. */
VULKITE_API vulkite_error* vulkite_session_open(const char* path,
                                                const vulkite_session_options* options,
                                                vulkite_session** out_session);
/* Loads it from memory. `data_folder` holds the files of its external weights, and may be NULL for
 * a model that has none. */
VULKITE_API vulkite_error* vulkite_session_open_memory(const void* model, size_t size_bytes,
                                                       const char* data_folder,
                                                       const vulkite_session_options* options,
                                                       vulkite_session** out_session);
/* Waits for its submitted runs, and so for the runs of other sessions that they come after. If one
 * of its own still waits for a semaphore, that run and the later ones fail and signal nothing. */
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

/* Ends tracing, and writes ONNX Runtime's profile to `path`: JSON that Perfetto opens. No run may
 * be under way. */
VULKITE_API vulkite_error* vulkite_session_save_trace(vulkite_session* session, const char* path);

/* ---- Chats: a conversation with a language model ---- */

typedef struct vulkite_chat vulkite_chat;

/* Chats need ONNX Runtime GenAI 0.20 or later, which is loaded when the first one opens. It is the
 * first of these that exists:
 *   1. the file or folder given here, or else in VULKITE_GENAI; nothing else is then tried;
 *   2. its library in the folder of vulkite's own, or of ONNX Runtime's;
 *   3. the onnxruntime-genai wheel, beside ONNX Runtime's.
 *
 * This loads it now, and ONNX Runtime before it. It fails if another file is loaded already. */
VULKITE_API vulkite_error* vulkite_load_genai(const char* path);

/* Zeros are the defaults. For top_p, repetition_penalty and top_k, that is the model's own. */
typedef struct vulkite_chat_options {
  const char* system_prompt;
  int32_t raw;        /* if not 0, the texts are joined without the model's chat template */
  int32_t max_tokens; /* of one reply; the default is 1024 */
  double temperature; /* the default takes the likeliest token each time */
  double top_p;
  double repetition_penalty;
  int32_t top_k;
  int32_t seed; /* the default is a new one each time */
} vulkite_chat_options;

typedef int32_t vulkite_reply_end;
enum {
  VULKITE_REPLY_COMPLETE = 1,
  VULKITE_REPLY_TOO_LONG = 2, /* it reached max_tokens, or the end of the model's context */
  VULKITE_REPLY_CANCELLED = 3
};

typedef struct vulkite_reply {
  vulkite_reply_end end;
  size_t prompt_tokens; /* without those that were read for earlier replies */
  double prompt_seconds;
  size_t reply_tokens;
  double reply_seconds; /* without the time in the callback */
} vulkite_reply;

/* Receives the next piece of a reply, on the calling thread. `text` is borrowed, and is empty for
 * a token that is only part of a character, and before each 1024 tokens of the prompt. It returns 0
 * to go on, and anything else to cancel. It must not use the chat. */
typedef int32_t (*vulkite_text_callback)(void* context, const char* text);

/* Loads the folder at `path`, which GenAI's model builder wrote. The device is chosen as for a
 * session. NULL options mean defaults. */
VULKITE_API vulkite_error* vulkite_chat_open(const char* path,
                                             const vulkite_session_options* options,
                                             const vulkite_chat_options* chat_options,
                                             vulkite_chat** out_chat);
VULKITE_API void vulkite_chat_release(vulkite_chat* chat);
VULKITE_API const vulkite_device* vulkite_chat_device(const vulkite_chat* chat);
/* A sentence for each device or driver passed over, and one if any node runs on the CPU. */
VULKITE_API size_t vulkite_chat_warning_count(const vulkite_chat* chat);
VULKITE_API const char* vulkite_chat_warning(const vulkite_chat* chat, size_t index);

/* Adds the user's message to the conversation, and then the model's reply. `reply` may be NULL.
 * What a cancelled reply had written stays. After a failure, or if it is cancelled before its first
 * token, the conversation is as it was. */
VULKITE_API vulkite_error* vulkite_chat_reply(vulkite_chat* chat, const char* message,
                                              vulkite_text_callback callback, void* context,
                                              vulkite_reply* reply);
/* Forgets the conversation, apart from the system prompt. */
VULKITE_API vulkite_error* vulkite_chat_clear(vulkite_chat* chat);

/* ---- Runs that do not wait ---- */

typedef struct vulkite_fence vulkite_fence;

/* Checks its arguments, queues a run and returns. A session does its queued runs in order.
 *
 * Tensors are as for vulkite_session_run(), but `outputs` is only read, and may be NULL if all its
 * entries would be. For a NULL entry the run makes a tensor on the session's device.
 * Calls that use a tensor take effect in the order that they were made, across sessions too: pass
 * an output on, or write the next input, without waiting for the fence. A run whose input comes
 * from a failed run fails with the same error.
 * Unless NULL, `wait` holds the run back until it is reached, and `signal` is reached when the run
 * is done or has failed. Both are on the session's device. */
VULKITE_API vulkite_error* vulkite_session_submit(
    const vulkite_session* session, const vulkite_tensor* const* inputs, size_t input_count,
    vulkite_tensor* const* outputs, size_t output_count, const vulkite_semaphore_value* wait,
    const vulkite_semaphore_value* signal, vulkite_fence** out_fence);

#define VULKITE_NO_TIMEOUT UINT64_MAX

/* Waits until the run is done or the timeout has passed, and sets *out_done to 1 or 0. A timeout of
 * 0 polls. If the run failed, this and every later call returns its error. */
VULKITE_API vulkite_error* vulkite_fence_wait(const vulkite_fence* fence, uint64_t timeout_ns,
                                              int32_t* out_done);
/* Gives a new handle to an output of the run. If the run makes that tensor, this waits until its
 * shape is known, which is usually before the device has done the work; the tensor then keeps the
 * session's memory in use until it is released. */
VULKITE_API vulkite_error* vulkite_fence_output(const vulkite_fence* fence, size_t index,
                                                vulkite_tensor** out_tensor);
/* The run goes on. */
VULKITE_API void vulkite_fence_release(vulkite_fence* fence);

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

/* ---- Images as inputs ---- */

/* All zeros means the defaults. */
typedef struct vulkite_image_options {
  /* Floats are (sample / 255 - mean) / deviation. Each list has one value, one a channel, or none
   * for ImageNet's. uint8 keeps 0 to 255, and takes neither. */
  const double* mean;
  size_t mean_count;
  const double* deviation;
  size_t deviation_count;
  double crop; /* the fraction of the centre to keep, up to 1; 0 keeps all */
  /* Unless `rank` is 0, it stands in for the input's shape, to set sizes that the model leaves
   * open. */
  const int64_t* shape;
  size_t rank;
} vulkite_image_options;

/* Makes a host tensor for the session's input `index` from a JPEG or PNG file: turned upright,
 * cropped round its centre to the input's proportions, resized and normalised. The input holds
 * floats or uint8, as NCHW or NHWC with 1 or 3 channels, with or without N. Where a size is -1, the
 * batch is 1 and the rest follow the image. NULL `options` means defaults. */
VULKITE_API vulkite_error* vulkite_session_read_image(const vulkite_session* session, size_t index,
                                                      const char* path,
                                                      const vulkite_image_options* options,
                                                      vulkite_tensor** out_tensor);
/* The same from the file's bytes. */
VULKITE_API vulkite_error* vulkite_session_read_image_memory(const vulkite_session* session,
                                                             size_t index, const void* image,
                                                             size_t size_bytes,
                                                             const vulkite_image_options* options,
                                                             vulkite_tensor** out_tensor);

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

/* ---- Diagnosis ---- */

typedef struct vulkite_diagnosis vulkite_diagnosis;

/* Examines the libraries, devices, environment and pipeline cache, and checks a small computation
 * on each device, which can take seconds. It loads ONNX Runtime as a session would. What is missing
 * or broken is a finding, not an error. */
VULKITE_API vulkite_error* vulkite_diagnose(vulkite_diagnosis** out_diagnosis);
/* A JSON object. "faults" lists each problem with its remedy, and "ok" is false if one of them
 * stops models from running. Later versions add keys. */
VULKITE_API const char* vulkite_diagnosis_json(const vulkite_diagnosis* diagnosis);
VULKITE_API void vulkite_diagnosis_release(vulkite_diagnosis* diagnosis);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif /* VULKITE_VULKITE_H */
