using System.Collections.ObjectModel;
using static Vulkite.Native;

namespace Vulkite;

public enum PowerPreference
{
    /// <summary>Discrete GPUs before integrated ones.</summary>
    HighPerformance = 0,
    /// <summary>Integrated GPUs before discrete ones.</summary>
    Low = 1,
}

/// <summary>Devices, best first. Listing them needs no ONNX Runtime.</summary>
public sealed class DeviceList : ReadOnlyCollection<Device>
{
    private DeviceList(DeviceListHandle list)
        : base(Collect(list, vulkite_device_list_count, vulkite_device_list_get, Device.Of))
    {
        Skipped = Collect(list, vulkite_device_list_skipped_count, vulkite_device_list_skipped, Text.Decode);
        list.Dispose();
    }

    /// <summary>A sentence for each device or driver that was left out, with the cause.</summary>
    public IReadOnlyList<string> Skipped { get; }

    /// <summary>All usable devices, with the CPU last. It succeeds without Vulkan.</summary>
    public static DeviceList All()
    {
        vulkite_device_list_create(out var list).Check();
        return new DeviceList(list);
    }

    /// <summary>
    /// The devices that answer a request: "auto", "gpu", "npu", "cpu", a device's id, or a part of
    /// its name. After "directml:", it chooses among DirectML's. If none answers, it throws with the causes.
    /// </summary>
    public static DeviceList Matching(string request, PowerPreference power = PowerPreference.HighPerformance)
    {
        vulkite_device_list_select(request, power, out var list).Check();
        return new DeviceList(list);
    }
}
