using static Vulkite.Native;

namespace Vulkite;

/// <summary>
/// A dense, row-major array on the host or on a device. Calls that use it take effect in the order
/// that they were made, and submitted runs keep its memory after it is disposed of.
/// </summary>
public sealed unsafe class Tensor : IDisposable
{
    private readonly TensorHandle handle;

    internal Tensor(TensorHandle handle) => this.handle = handle;

    /// <summary>Allocates it on <paramref name="device"/>, or else on the host, with unspecified contents.</summary>
    public Tensor(ElementType type, ReadOnlySpan<long> shape, Device? device = null) =>
        vulkite_tensor_create(device?.Handle ?? 0, type, shape, (nuint)shape.Length, out handle).Check();

    /// <summary>The CPU for a host tensor.</summary>
    public Device Device => KeptAlive(Device.Of(vulkite_tensor_device(handle)));
    public ElementType Type => vulkite_tensor_type(handle);
    public IReadOnlyList<long> Shape =>
        KeptAlive(new ReadOnlySpan<long>(vulkite_tensor_shape(handle), (int)vulkite_tensor_rank(handle)).ToArray());
    public long SizeBytes => (long)vulkite_tensor_size_bytes(handle);
    /// <summary>
    /// The ID3D12Resource of a tensor on a device of DirectML, or else 0. It is borrowed until the tensor
    /// is disposed of or collected.
    /// </summary>
    public nint D3D12Resource => vulkite_tensor_d3d12_resource(handle);

    /// <summary>Allocates a tensor and copies <paramref name="values"/> into it.</summary>
    public static Tensor From<T>(ReadOnlySpan<T> values, ReadOnlySpan<long> shape, Device? device = null)
        where T : unmanaged
    {
        var tensor = new Tensor(Element<T>.Type, shape, device);
        try
        {
            tensor.Write(values);
            return tensor;
        }
        catch
        {
            tensor.Dispose();
            throw;
        }
    }

    /// <summary>Allocates a host tensor that <paramref name="device"/> reaches at the speed of the bus.</summary>
    public static Tensor Pinned(ElementType type, ReadOnlySpan<long> shape, Device device)
    {
        vulkite_tensor_create_pinned(device.Handle, type, shape, (nuint)shape.Length, out var made).Check();
        return new Tensor(made);
    }

    /// <summary>Makes a tensor that lies in the app's own memory on <paramref name="device"/>.</summary>
    public static Tensor Import(ElementType type, ReadOnlySpan<long> shape, Device device, ExternalMemory memory)
    {
        var given = new Memory(
            memory.HandleType, memory.MemoryType ?? -1, memory.Handle, memory.SizeBytes, memory.OffsetBytes);
        vulkite_tensor_import(device.Handle, given, type, shape, (nuint)shape.Length, out var made).Check();
        return new Tensor(made);
    }

    /// <summary>Replaces all the elements, after the submitted runs that use them.</summary>
    public void Write<T>(ReadOnlySpan<T> values) where T : unmanaged
    {
        RequireType<T>();
        fixed (T* data = values) vulkite_tensor_write(handle, data, SizeOf(values)).Check();
    }

    /// <summary>Copies all the elements out, after the submitted runs that write them.</summary>
    public void Read<T>(Span<T> values) where T : unmanaged
    {
        RequireType<T>();
        fixed (T* data = values) vulkite_tensor_read(handle, data, SizeOf<T>(values)).Check();
    }

    /// <inheritdoc cref="Read"/>
    public T[] ToArray<T>() where T : unmanaged
    {
        var values = GC.AllocateUninitializedArray<T>(LengthIn<T>());
        Read<T>(values);
        return values;
    }

    /// <summary>
    /// The elements of a host tensor, in place. The span is valid until the tensor is disposed of or
    /// collected, so hold the tensor with <c>using</c>. It does not wait for submitted runs.
    /// </summary>
    public Span<T> DangerousGetSpan<T>() where T : unmanaged
    {
        RequireType<T>();
        if (Device.Kind != DeviceKind.Cpu)
        {
            throw new InvalidOperationException($"the tensor is on '{Device}'; use Read or Write");
        }
        return new Span<T>(vulkite_tensor_data(handle), LengthIn<T>());
    }

    public void Dispose() => handle.Dispose();

    /// <summary>Fills and returns <paramref name="handles"/>. The caller keeps the tensors alive.</summary>
    internal static Span<nint> Handles(ReadOnlySpan<Tensor?> tensors, Span<nint> handles)
    {
        for (int index = 0; index < tensors.Length; ++index) handles[index] = tensors[index]?.handle.Value ?? 0;
        return handles;
    }

    private static nuint SizeOf<T>(ReadOnlySpan<T> values) where T : unmanaged =>
        (nuint)values.Length * (nuint)sizeof(T);

    private int LengthIn<T>() where T : unmanaged => checked((int)(SizeBytes / sizeof(T)));

    private void RequireType<T>() where T : unmanaged
    {
        if (Type != Element<T>.Type) throw new ArgumentException($"the tensor holds {Type}, not {Element<T>.Type}");
    }

    // For a value that was read through a pointer borrowed from the handle.
    private T KeptAlive<T>(T value)
    {
        GC.KeepAlive(handle);
        return value;
    }
}
