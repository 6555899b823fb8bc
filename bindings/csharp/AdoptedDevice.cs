using static Vulkite.Native;

namespace Vulkite;

/// <summary>DirectML on an app's own D3D12 device. Dispose of it after its sessions and tensors.</summary>
public sealed class AdoptedDevice : IDisposable
{
    /// <param name="d3d12Device">An ID3D12Device, which gains a reference.</param>
    /// <param name="d3d12Queue">Its direct or compute ID3D12CommandQueue, or 0 for one of vulkite's.</param>
    public AdoptedDevice(nint d3d12Device, nint d3d12Queue = 0)
    {
        vulkite_device_list_adopt_d3d12(d3d12Device, d3d12Queue, out var list).Check();
        using (list) Device = Device.Of(vulkite_device_list_get(list, 0));
    }

    /// <summary>Its id is the request for <see cref="SessionOptions.Device"/>.</summary>
    public Device Device { get; }

    public void Dispose() => Device.Forget();
}
