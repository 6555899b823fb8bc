using static Vulkite.Native;

namespace Vulkite;

/// <summary>A submitted run. Every wait throws the run's error, if it failed.</summary>
public sealed class Fence : IDisposable
{
    private readonly FenceHandle handle;
    private readonly FenceWatcher watcher;
    private readonly int outputCount;
    private readonly Lazy<Task> completion;

    internal Fence(FenceHandle handle, int outputCount, FenceWatcher watcher)
    {
        this.handle = handle;
        this.watcher = watcher;
        this.outputCount = outputCount;
        long place = watcher.NextPlace();
        completion = new(() => watcher.Watch(handle, place));
    }

    /// <summary>Blocks until the run is done, or returns false after <paramref name="timeout"/>. Zero polls.</summary>
    public bool Wait(TimeSpan? timeout = null)
    {
        bool done = Wait(handle.Value, timeout ?? Timeout.InfiniteTimeSpan);
        GC.KeepAlive(handle);
        GC.KeepAlive(watcher);
        return done;
    }

    /// <summary>
    /// Waits without holding a thread of the pool. A timeout or a cancellation ends the wait, not the run.
    /// </summary>
    /// <exception cref="TimeoutException">The run is not done after <paramref name="timeout"/>.</exception>
    public Task WaitAsync(TimeSpan? timeout = null, CancellationToken cancellation = default) =>
        completion.Value.WaitAsync(timeout ?? Timeout.InfiniteTimeSpan, cancellation);

    /// <summary>
    /// New references to the run's outputs, which other runs may take at once. If the run makes
    /// them, this blocks until their shapes are known.
    /// </summary>
    public TensorList GetOutputs() => new(Collect((nuint)outputCount, index =>
    {
        vulkite_fence_output(handle, index, out var tensor).Check();
        return new Tensor(tensor);
    }));

    /// <summary>The run goes on, and so does an awaited wait.</summary>
    public void Dispose() => handle.Dispose();

    internal static bool Wait(nint fence, TimeSpan timeout)
    {
        ulong nanoseconds = timeout == Timeout.InfiniteTimeSpan
            ? ulong.MaxValue
            : ulong.CreateSaturating(timeout.TotalNanoseconds);
        vulkite_fence_wait(fence, nanoseconds, out int done).Check();
        return done != 0;
    }
}
