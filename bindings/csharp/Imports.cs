using static Vulkite.Native;

namespace Vulkite;

/// <summary>
/// A handle comes from the same device and driver. It stays the app's, and may be closed once imported.
/// </summary>
public enum HandleType
{
    /// <summary>From vkGetMemoryFdKHR or vkGetSemaphoreFdKHR.</summary>
    OpaqueFd = 1,
    /// <summary>From ID3D12Device::CreateSharedHandle, of a committed buffer.</summary>
    D3D12Resource = 2,
    /// <summary>Likewise, of a fence.</summary>
    D3D12Fence = 3,
    /// <summary>Likewise, of a heap.</summary>
    D3D12Heap = 4,
    /// <summary>From vkGetMemoryWin32HandleKHR or vkGetSemaphoreWin32HandleKHR.</summary>
    OpaqueWin32 = 5,
    /// <summary>An ID3D12Resource of the device that DirectML runs on.</summary>
    D3D12ResourcePointer = 16,
    /// <summary>An ID3D12Fence of that device.</summary>
    D3D12FencePointer = 17,
}

/// <summary>An app's own allocation, for <see cref="Tensor.Import"/>.</summary>
/// <param name="HandleType">What <paramref name="Handle"/> is.</param>
/// <param name="Handle">If opaque, of an allocation that is not dedicated.</param>
/// <param name="SizeBytes">Of that whole allocation or heap; a D3D12 buffer's Width.</param>
/// <param name="OffsetBytes">Where the tensor starts in it.</param>
/// <param name="MemoryType">Its VkMemoryAllocateInfo::memoryTypeIndex; null is the first device-local one.</param>
public readonly record struct ExternalMemory(
    HandleType HandleType, long Handle, ulong SizeBytes, ulong OffsetBytes = 0, int? MemoryType = null);

/// <summary>An app's own timeline semaphore or D3D12 fence, for <see cref="Session.Submit"/>.</summary>
public sealed class ExternalSemaphore : IDisposable
{
    private readonly SemaphoreHandle imported;

    public ExternalSemaphore(Device device, HandleType type, long handle) =>
        vulkite_semaphore_import(device.Handle, type, handle, out imported).Check();

    public SemaphoreValue At(ulong value) => new(this, value);

    public void Dispose() => imported.Dispose();

    internal static SemaphoreAt Convert(SemaphoreValue? given) =>
        given is null ? default : new(given.Semaphore.imported.Value, given.Value);
}

public sealed record SemaphoreValue(ExternalSemaphore Semaphore, ulong Value);
