using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

[assembly: DisableRuntimeMarshalling]

namespace Vulkite;

/// <summary>vulkite.h, in its order. A plain <c>nint</c> is a borrowed handle.</summary>
internal static unsafe partial class Native
{
    private const string Library = "vulkite";
    private const StringMarshalling Utf8 = StringMarshalling.Utf8;

    /// <summary>A borrowed <c>const char*</c>, which the usual marshaller would free.</summary>
    internal readonly struct Text(nint pointer)
    {
        public static implicit operator string(Text text) => text.ToString();
        public static string Decode(Text text) => text;
        public override string ToString() => Marshal.PtrToStringUTF8(pointer) ?? "";
    }

    /// <summary>A <c>vulkite_error*</c>.</summary>
    internal readonly struct Status(nint error)
    {
        /// <summary>Frees the error, if there is one, and throws it.</summary>
        public void Check()
        {
            if (error == 0) return;
            var exception = new VulkiteException(vulkite_error_get_code(error), vulkite_error_message(error));
            vulkite_error_release(error);
            throw exception;
        }
    }

    internal readonly record struct Memory(
        HandleType HandleType, int MemoryType, long Handle, ulong SizeBytes, ulong OffsetBytes);

    internal readonly record struct SemaphoreAt(nint Semaphore, ulong Value);

    internal readonly record struct Image(
        nint Mean, nuint MeanCount, nint Deviation, nuint DeviationCount, double Crop, nint Shape, nuint Rank);

    internal readonly record struct Writing(
        nint SystemPrompt, int Raw, int MaxTokens, double Temperature, double TopP, double RepetitionPenalty,
        int TopK, int Seed);

    internal readonly record struct ReplyCounts(
        ReplyEnd End, nuint PromptTokens, double PromptSeconds, nuint ReplyTokens, double ReplySeconds);

    /// <summary>Reads a list that the C API offers as a count and an index.</summary>
    internal static T[] Collect<TOwner, TItem, T>(
        TOwner owner, Func<TOwner, nuint> count, Func<TOwner, nuint, TItem> item, Func<TItem, T> convert) =>
        Collect(count(owner), index => convert(item(owner, index)));

    internal static T[] Collect<T>(nuint count, Func<nuint, T> read) =>
        [.. Enumerable.Range(0, (int)count).Select(index => read((nuint)index))];

    [LibraryImport(Library)]
    internal static partial Text vulkite_version();

    [LibraryImport(Library)]
    internal static partial ErrorCode vulkite_error_get_code(nint error);
    [LibraryImport(Library)]
    internal static partial Text vulkite_error_message(nint error);
    [LibraryImport(Library)]
    internal static partial void vulkite_error_release(nint error);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_load_onnxruntime(string path);
    [LibraryImport(Library)]
    internal static partial Text vulkite_library_path();

    [LibraryImport(Library)]
    internal static partial Status vulkite_device_list_create(out DeviceListHandle list);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_device_list_select(
        string request, PowerPreference power, out DeviceListHandle list);
    [LibraryImport(Library)]
    internal static partial void vulkite_device_list_release(nint list);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_device_list_count(DeviceListHandle list);
    [LibraryImport(Library)]
    internal static partial nint vulkite_device_list_get(DeviceListHandle list, nuint index);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_device_list_skipped_count(DeviceListHandle list);
    [LibraryImport(Library)]
    internal static partial Text vulkite_device_list_skipped(DeviceListHandle list, nuint index);
    [LibraryImport(Library)]
    internal static partial Text vulkite_device_id(nint device);
    [LibraryImport(Library)]
    internal static partial Text vulkite_device_name(nint device);
    [LibraryImport(Library)]
    internal static partial Text vulkite_device_driver(nint device);
    [LibraryImport(Library)]
    internal static partial DeviceKind vulkite_device_get_kind(nint device);
    [LibraryImport(Library)]
    internal static partial DeviceApi vulkite_device_get_api(nint device);
    [LibraryImport(Library)]
    internal static partial nint vulkite_device_through_directml(nint device);
    [LibraryImport(Library)]
    internal static partial ulong vulkite_device_memory_bytes(nint device);
    [LibraryImport(Library)]
    internal static partial ulong vulkite_device_luid(nint device);
    [LibraryImport(Library)]
    internal static partial Status vulkite_device_open(nint device);
    [LibraryImport(Library)]
    internal static partial ulong vulkite_device_held_bytes(nint device);

    [LibraryImport(Library)]
    internal static partial Status vulkite_tensor_create(
        nint device, ElementType type, ReadOnlySpan<long> shape, nuint rank, out TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial Status vulkite_tensor_create_pinned(
        nint device, ElementType type, ReadOnlySpan<long> shape, nuint rank, out TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial void vulkite_tensor_release(nint tensor);
    [LibraryImport(Library)]
    internal static partial nint vulkite_tensor_device(TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial ElementType vulkite_tensor_type(TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_tensor_rank(TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial long* vulkite_tensor_shape(TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_tensor_size_bytes(TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial void* vulkite_tensor_data(TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial Status vulkite_tensor_write(TensorHandle tensor, void* data, nuint sizeBytes);
    [LibraryImport(Library)]
    internal static partial Status vulkite_tensor_read(TensorHandle tensor, void* data, nuint sizeBytes);

    [LibraryImport(Library)]
    internal static partial Status vulkite_tensor_import(
        nint device, in Memory memory, ElementType type, ReadOnlySpan<long> shape, nuint rank, out TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial Status vulkite_semaphore_import(
        nint device, HandleType type, long handle, out SemaphoreHandle semaphore);
    [LibraryImport(Library)]
    internal static partial void vulkite_semaphore_release(nint semaphore);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_set_d3d12_folder(string path);
    [LibraryImport(Library)]
    internal static partial Status vulkite_device_list_adopt_d3d12(nint device, nint queue, out DeviceListHandle list);
    [LibraryImport(Library)]
    internal static partial Status vulkite_device_get_d3d12(nint device, out nint d3d12Device, out nint d3d12Queue);
    [LibraryImport(Library)]
    internal static partial nint vulkite_tensor_d3d12_resource(TensorHandle tensor);

    [LibraryImport(Library)]
    internal static partial Status vulkite_session_options_create(out OptionsHandle options);
    [LibraryImport(Library)]
    internal static partial void vulkite_session_options_release(nint options);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_session_options_set_device(OptionsHandle options, string device);
    [LibraryImport(Library)]
    internal static partial Status vulkite_session_options_set_power_preference(
        OptionsHandle options, PowerPreference power);
    [LibraryImport(Library)]
    internal static partial Status vulkite_session_options_set_strict(OptionsHandle options, int strict);
    [LibraryImport(Library)]
    internal static partial Status vulkite_session_options_set_tracing(OptionsHandle options, int tracing);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_session_options_set_provider_option(
        OptionsHandle options, string key, string value);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_session_open(string path, OptionsHandle options, out SessionHandle session);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_session_open_memory(
        ReadOnlySpan<byte> model, nuint sizeBytes, string? dataFolder, OptionsHandle options,
        out SessionHandle session);
    [LibraryImport(Library)]
    internal static partial void vulkite_session_release(nint session);
    [LibraryImport(Library)]
    internal static partial Status vulkite_session_run(
        SessionHandle session, ReadOnlySpan<nint> inputs, nuint inputCount, Span<nint> outputs, nuint outputCount);
    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_session_save_trace(SessionHandle session, string path);

    [LibraryImport(Library, StringMarshalling = Utf8)] internal static partial Status vulkite_load_genai(string path);
    [LibraryImport(Library, StringMarshalling = Utf8)] internal static partial Status vulkite_chat_open(
        string path, OptionsHandle options, in Writing chatOptions, out ChatHandle chat);
    [LibraryImport(Library)] internal static partial void vulkite_chat_release(nint chat);
    [LibraryImport(Library)] internal static partial nint vulkite_chat_device(ChatHandle chat);
    [LibraryImport(Library)] internal static partial nuint vulkite_chat_warning_count(ChatHandle chat);
    [LibraryImport(Library)] internal static partial Text vulkite_chat_warning(ChatHandle chat, nuint index);
    [LibraryImport(Library, StringMarshalling = Utf8)] internal static partial Status vulkite_chat_reply(
        ChatHandle chat, string message, delegate* unmanaged<nint, Text, int> callback, nint context,
        out ReplyCounts reply);
    [LibraryImport(Library)] internal static partial Status vulkite_chat_clear(ChatHandle chat);

    [LibraryImport(Library)]
    internal static partial Status vulkite_session_submit(
        SessionHandle session, ReadOnlySpan<nint> inputs, nuint inputCount, ReadOnlySpan<nint> outputs,
        nuint outputCount, SemaphoreAt* wait, SemaphoreAt* signal, out FenceHandle fence);
    [LibraryImport(Library)]
    internal static partial Status vulkite_fence_wait(nint fence, ulong timeoutNanoseconds, out int done);
    [LibraryImport(Library)]
    internal static partial Status vulkite_fence_output(FenceHandle fence, nuint index, out TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial void vulkite_fence_release(nint fence);

    [LibraryImport(Library)]
    internal static partial nuint vulkite_session_input_count(SessionHandle session);
    [LibraryImport(Library)]
    internal static partial nint vulkite_session_input(SessionHandle session, nuint index);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_session_output_count(SessionHandle session);
    [LibraryImport(Library)]
    internal static partial nint vulkite_session_output(SessionHandle session, nuint index);
    [LibraryImport(Library)]
    internal static partial Text vulkite_value_info_name(nint info);
    [LibraryImport(Library)]
    internal static partial ElementType vulkite_value_info_type(nint info);
    [LibraryImport(Library)]
    internal static partial long vulkite_value_info_rank(nint info);
    [LibraryImport(Library)]
    internal static partial long vulkite_value_info_size(nint info, nuint axis);
    [LibraryImport(Library)]
    internal static partial Text vulkite_value_info_size_name(nint info, nuint axis);

    [LibraryImport(Library, StringMarshalling = Utf8)]
    internal static partial Status vulkite_session_read_image(
        SessionHandle session, nuint index, string path, in Image options, out TensorHandle tensor);
    [LibraryImport(Library)]
    internal static partial Status vulkite_session_read_image_memory(
        SessionHandle session, nuint index, ReadOnlySpan<byte> image, nuint sizeBytes, in Image options,
        out TensorHandle tensor);

    [LibraryImport(Library)]
    internal static partial nint vulkite_session_device(SessionHandle session);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_session_skipped_count(SessionHandle session);
    [LibraryImport(Library)]
    internal static partial Text vulkite_session_skipped(SessionHandle session, nuint index);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_session_claimed_node_count(SessionHandle session);
    [LibraryImport(Library)]
    internal static partial nuint vulkite_session_declined_node_count(SessionHandle session);
    [LibraryImport(Library)]
    internal static partial nint vulkite_session_declined_node(SessionHandle session, nuint index);
    [LibraryImport(Library)]
    internal static partial Text vulkite_node_info_name(nint node);
    [LibraryImport(Library)]
    internal static partial Text vulkite_node_info_op_type(nint node);
    [LibraryImport(Library)]
    internal static partial Text vulkite_node_info_reason(nint node);

    [LibraryImport(Library)]
    internal static partial Status vulkite_diagnose(out DiagnosisHandle diagnosis);
    [LibraryImport(Library)]
    internal static partial Text vulkite_diagnosis_json(DiagnosisHandle diagnosis);
    [LibraryImport(Library)]
    internal static partial void vulkite_diagnosis_release(nint diagnosis);
}
