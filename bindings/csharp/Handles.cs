using System.Runtime.InteropServices;
using static Vulkite.Native;

namespace Vulkite;

internal abstract class Handle(Action<nint> release) : SafeHandle(0, ownsHandle: true)
{
    public override bool IsInvalid => handle == 0;

    /// <summary>
    /// For arrays and structures, which the marshaller cannot guard. The library never reuses a
    /// handle, so a release that races with the call is an error and not a crash.
    /// </summary>
    public nint Value => IsClosed ? throw new ObjectDisposedException(GetType().Name) : handle;

    protected override bool ReleaseHandle()
    {
        release(handle);
        return true;
    }
}

internal sealed class ChatHandle() : Handle(vulkite_chat_release);

internal sealed class DeviceListHandle() : Handle(vulkite_device_list_release);

internal sealed class DiagnosisHandle() : Handle(vulkite_diagnosis_release);

internal sealed class FenceHandle() : Handle(vulkite_fence_release);

internal sealed class OptionsHandle() : Handle(vulkite_session_options_release);

internal sealed class SemaphoreHandle() : Handle(vulkite_semaphore_release);

internal sealed class SessionHandle() : Handle(vulkite_session_release)
{
    // Releasing waits for the session's runs, and the finaliser's thread serves the whole process.
    protected override void Dispose(bool disposing)
    {
        if (disposing) base.Dispose(true);
        else new Thread(() => base.Dispose(true)) { IsBackground = true }.UnsafeStart();
    }
}

internal sealed class TensorHandle() : Handle(vulkite_tensor_release)
{
    public TensorHandle(nint owned) : this() => SetHandle(owned);
}
