namespace Vulkite;

/// <summary>
/// Completes the tasks of one session's fences, on one thread of its own. The session's runs end in
/// order, so it is enough to wait for the earliest.
/// </summary>
internal sealed class FenceWatcher(SessionHandle session)
{
    // How soon it notices that a still earlier run is now awaited.
    private static readonly TimeSpan Step = TimeSpan.FromMilliseconds(10);
    private static readonly TimeSpan IdleLife = TimeSpan.FromSeconds(1);

    private readonly PriorityQueue<(FenceHandle Fence, TaskCompletionSource Done), long> awaited = new();
    private long submitted;
    private bool hasThread;

    /// <summary>Not collected while a fence is held or awaited.</summary>
    public SessionHandle Session { get; } = session;

    /// <summary>The caller holds the lock under which it submitted the run.</summary>
    public long NextPlace() => ++submitted;

    public Task Watch(FenceHandle fence, long place)
    {
        bool added = false;
        fence.DangerousAddRef(ref added);
        var done = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        lock (awaited)
        {
            awaited.Enqueue((fence, done), place);
            if (!hasThread) new Thread(Work) { IsBackground = true, Name = "vulkite fences" }.UnsafeStart();
            hasThread = true;
            Monitor.Pulse(awaited);
        }
        return done.Task;
    }

    // False if the run is still under way.
    private static bool Settle(FenceHandle fence, TaskCompletionSource done)
    {
        try
        {
            if (!Fence.Wait(fence.DangerousGetHandle(), Step)) return false;
            fence.DangerousRelease();
            done.SetResult();
        }
        catch (VulkiteException error)
        {
            fence.DangerousRelease();
            done.SetException(error);
        }
        return true;
    }

    private void Work()
    {
        while (true)
        {
            (FenceHandle Fence, TaskCompletionSource Done) earliest;
            long place;
            lock (awaited)
            {
                if (awaited.Count == 0) Monitor.Wait(awaited, IdleLife);
                hasThread = awaited.TryDequeue(out earliest, out place);
                if (!hasThread) return;
            }
            if (Settle(earliest.Fence, earliest.Done)) continue;
            lock (awaited) awaited.Enqueue(earliest, place);
        }
    }
}
