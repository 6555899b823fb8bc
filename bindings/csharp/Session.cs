using static Vulkite.Native;

namespace Vulkite;

/// <summary>One model on one device. Many threads may run it at once.</summary>
public sealed class Session : IDisposable
{
    private const int MostHandlesOnStack = 256;

    private readonly SessionHandle handle;
    private readonly FenceWatcher watcher;
    private readonly Lock submitting = new();

    /// <summary>Loads the ONNX model at <paramref name="path"/>.</summary>
    public Session(string path, SessionOptions? options = null)
        : this(Open(path ?? throw new ArgumentNullException(nameof(path)), default, null, options)) { }

    private Session(SessionHandle opened)
    {
        handle = opened;
        watcher = new(handle);
        Inputs = Collect(handle, vulkite_session_input_count, vulkite_session_input, ValueInfo.Of);
        Outputs = Collect(handle, vulkite_session_output_count, vulkite_session_output, ValueInfo.Of);
        Device = Device.Of(vulkite_session_device(handle));
        Skipped = Collect(handle, vulkite_session_skipped_count, vulkite_session_skipped, Text.Decode);
        DeclinedNodes = Collect(
            handle, vulkite_session_declined_node_count, vulkite_session_declined_node, DeclinedNode.Of);
        ClaimedNodeCount = (int)vulkite_session_claimed_node_count(handle);
    }

    public IReadOnlyList<ValueInfo> Inputs { get; }
    public IReadOnlyList<ValueInfo> Outputs { get; }
    public Device Device { get; }
    /// <summary>A sentence for each device or driver passed over on the way to that one, with the cause.</summary>
    public IReadOnlyList<string> Skipped { get; }
    /// <summary>How many nodes run on the GPU.</summary>
    public int ClaimedNodeCount { get; }
    public IReadOnlyList<DeclinedNode> DeclinedNodes { get; }

    /// <summary>
    /// Loads a model from memory. <paramref name="dataFolder"/> holds the files of its external weights.
    /// </summary>
    public static Session FromMemory(
        ReadOnlySpan<byte> model, SessionOptions? options = null, string? dataFolder = null) =>
        new(Open(null, model, dataFolder, options));

    /// <summary>
    /// Makes a host tensor for an input from a JPEG or PNG file: upright, cropped, resized and normalised.
    /// </summary>
    public Tensor ReadImage(string path, ImageOptions? options = null, int input = 0) =>
        (options ?? new()).Read(default, (_, in given, out tensor) =>
            vulkite_session_read_image(handle, (nuint)input, path, given, out tensor));

    /// <summary>Makes a host tensor for an input from the bytes of a JPEG or PNG file.</summary>
    public Tensor ReadImage(ReadOnlySpan<byte> file, ImageOptions? options = null, int input = 0) =>
        (options ?? new()).Read(file, (bytes, in given, out tensor) =>
            vulkite_session_read_image_memory(handle, (nuint)input, bytes, (nuint)bytes.Length, given, out tensor));

    /// <summary>Runs the model on its inputs, in its order, and returns new host tensors.</summary>
    public TensorList Run(params ReadOnlySpan<Tensor> inputs)
    {
        var outputs = new Tensor?[Outputs.Count];
        Run(inputs, outputs);
        return new TensorList(outputs!);
    }

    /// <summary>
    /// Runs the model into <paramref name="outputs"/>, where a null entry receives a new host tensor.
    /// Tensors on the session's device are used without a copy.
    /// </summary>
    public void Run(ReadOnlySpan<Tensor> inputs, Span<Tensor?> outputs)
    {
        int count = inputs.Length + outputs.Length;
        Span<nint> room = count <= MostHandlesOnStack ? stackalloc nint[count] : new nint[count];
        var feeds = Tensor.Handles(inputs, room[..inputs.Length]);
        var fetches = Tensor.Handles(outputs, room[inputs.Length..]);
        vulkite_session_run(handle, feeds, (nuint)feeds.Length, fetches, (nuint)fetches.Length).Check();
        KeepAlive(inputs);
        for (int index = 0; index < outputs.Length; ++index)
        {
            outputs[index] ??= new Tensor(new TensorHandle(fetches[index]));
        }
    }

    /// <summary>Queues a run and returns. A session does its queued runs in order.</summary>
    /// <param name="inputs">In the model's order.</param>
    /// <param name="outputs">For each that is null, or all if left out, the run makes one on the device.</param>
    /// <param name="wait">Holds the run back until it is reached.</param>
    /// <param name="signal">Is reached when the run is done or has failed.</param>
    public unsafe Fence Submit(
        ReadOnlySpan<Tensor> inputs, ReadOnlySpan<Tensor?> outputs = default,
        SemaphoreValue? wait = null, SemaphoreValue? signal = null)
    {
        var feeds = Tensor.Handles(inputs, new nint[inputs.Length]);
        var fetches = Tensor.Handles(outputs, new nint[outputs.IsEmpty ? Outputs.Count : outputs.Length]);
        var (before, after) = (ExternalSemaphore.Convert(wait), ExternalSemaphore.Convert(signal));
        lock (submitting)
        {
            vulkite_session_submit(
                handle, feeds, (nuint)feeds.Length, fetches, (nuint)fetches.Length,
                wait is null ? null : &before, signal is null ? null : &after, out var fence).Check();
            KeepAlive(inputs);
            KeepAlive(outputs);
            KeepAlive([wait, signal]);
            return new Fence(fence, Outputs.Count, watcher);
        }
    }

    /// <summary>
    /// Queues a run and gives its outputs, on the device, when it is done. A timeout or a
    /// cancellation ends the wait, not the run.
    /// </summary>
    public Task<TensorList> RunAsync(
        ReadOnlySpan<Tensor> inputs, TimeSpan? timeout = null, CancellationToken cancellation = default)
    {
        if (cancellation.IsCancellationRequested) return Task.FromCanceled<TensorList>(cancellation);
        return Finish(Submit(inputs));

        async Task<TensorList> Finish(Fence fence)
        {
            using (fence)
            {
                await fence.WaitAsync(timeout, cancellation).ConfigureAwait(false);
                return fence.GetOutputs();
            }
        }
    }

    /// <summary>Ends tracing, and writes JSON that Perfetto opens. No run may be under way.</summary>
    public void SaveTrace(string path) => vulkite_session_save_trace(handle, path).Check();

    /// <summary>Waits for the submitted runs. Those that still wait for a semaphore fail instead.</summary>
    public void Dispose() => handle.Dispose();

    private static SessionHandle Open(
        string? path, ReadOnlySpan<byte> model, string? dataFolder, SessionOptions? options)
    {
        vulkite_session_options_create(out var given).Check();
        using (given)
        {
            options?.CopyTo(given);
            var status = path is null
                ? vulkite_session_open_memory(model, (nuint)model.Length, dataFolder, given, out var session)
                : vulkite_session_open(path, given, out session);
            status.Check();
            return session;
        }
    }

    private static void KeepAlive(ReadOnlySpan<object?> owners)
    {
        foreach (var owner in owners) GC.KeepAlive(owner);
    }
}
