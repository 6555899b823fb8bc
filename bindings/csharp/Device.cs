using System.Collections.Concurrent;
using static Vulkite.Native;

namespace Vulkite;

public enum DeviceKind
{
    /// <summary>ONNX Runtime's own CPU provider.</summary>
    Cpu = 1,
    DiscreteGpu = 2,
    IntegratedGpu = 3,
    OtherGpu = 4,
    /// <summary>Listed only with VULKITE_ALLOW_SOFTWARE=1.</summary>
    SoftwareGpu = 5,
    Npu = 6,
}

/// <summary>What drives a device.</summary>
public enum DeviceApi
{
    /// <summary>The CPU.</summary>
    None = 0,
    Vulkan = 1,
    DirectML = 2,
}

/// <summary>
/// A GPU, an NPU or the CPU. Each has one object, which lasts as long as the process or as its
/// <see cref="AdoptedDevice"/>.
/// </summary>
public sealed class Device
{
    private static readonly ConcurrentDictionary<string, Device> ById = new();

    // The owner of the handle, so that a device outlives the session or tensor that named it.
    private readonly DeviceListHandle list;

    private Device(string id)
    {
        vulkite_device_list_select(id, PowerPreference.HighPerformance, out list).Check();
        Handle = vulkite_device_list_get(list, 0);
    }

    /// <summary>The same in every process and after a reboot. It is also a request for this device.</summary>
    public string Id => vulkite_device_id(Handle);
    public string Name => vulkite_device_name(Handle);
    /// <summary>The driver's name and version.</summary>
    public string Driver => vulkite_device_driver(Handle);
    public DeviceKind Kind => vulkite_device_get_kind(Handle);
    public DeviceApi Api => vulkite_device_get_api(Handle);
    /// <summary>The same hardware as DirectML drives it, which has an id and tensors of its own.</summary>
    public Device? ThroughDirectML => vulkite_device_through_directml(Handle) is not 0 and var other ? Of(other) : null;
    /// <summary>0 for the CPU.</summary>
    public long MemoryBytes => (long)vulkite_device_memory_bytes(Handle);
    /// <summary>Windows' LUID of the adapter, with LowPart in the low half. 0 for the CPU, and on Linux.</summary>
    public ulong Luid => vulkite_device_luid(Handle);
    /// <summary>What vulkite now holds from the device's driver, in this process.</summary>
    public long HeldBytes => (long)vulkite_device_held_bytes(Handle);

    internal nint Handle { get; }

    /// <summary>Opens it now, as its first session or tensor would, or throws the cause.</summary>
    public void Open() => vulkite_device_open(Handle).Check();

    /// <summary>
    /// Opens a device of DirectML, and gives its ID3D12Device and ID3D12CommandQueue. The caller
    /// releases both, as with <c>Marshal.Release</c>.
    /// </summary>
    public (nint Device, nint Queue) GetD3D12()
    {
        vulkite_device_get_d3d12(Handle, out var device, out var queue).Check();
        return (device, queue);
    }

    public override string ToString() => Name;

    internal void Forget()
    {
        ById.TryRemove(Id, out _);
        list.Dispose();
    }

    internal static Device Of(nint borrowed) => ById.GetOrAdd(vulkite_device_id(borrowed), id => new Device(id));
}
