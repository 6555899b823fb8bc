using System.Runtime.InteropServices;
using Vulkite;

/// <summary>Another Vulkan device, with an allocation and a semaphore to share: ../exporter.</summary>
internal sealed partial class Exporter : IDisposable
{
    public const int Floats = 1024;
    private const string Library = "exporter";

    private readonly nint app = exporter_create();

    static Exporter() => NativeLibrary.SetDllImportResolver(
        typeof(Exporter).Assembly, (_, _, _) => NativeLibrary.Load(Environment.GetEnvironmentVariable("EXPORTER")!));

    public static HandleType MemoryType => OperatingSystem.IsWindows() ? HandleType.D3D12Resource : HandleType.OpaqueFd;
    public static HandleType SemaphoreType => OperatingSystem.IsWindows() ? HandleType.D3D12Fence : HandleType.OpaqueFd;

    public int Memory => exporter_memory(app);
    public int Semaphore => exporter_semaphore(app);

    public void Write(float[] all) => exporter_write(app, all);
    public void Signal(ulong value) => exporter_signal(app, value);
    public bool Reaches(ulong value) => exporter_wait(app, value, 60_000) != 0;
    public void Dispose() => exporter_destroy(app);

    public float[] Read()
    {
        var all = new float[Floats];
        exporter_read(app, all);
        return all;
    }

    [LibraryImport(Library)] private static partial nint exporter_create();
    [LibraryImport(Library)] private static partial void exporter_destroy(nint app);
    [LibraryImport(Library)] private static partial int exporter_memory(nint app);
    [LibraryImport(Library)] private static partial int exporter_semaphore(nint app);
    [LibraryImport(Library)] private static partial void exporter_write(nint app, ReadOnlySpan<float> all);
    [LibraryImport(Library)] private static partial void exporter_read(nint app, Span<float> all);
    [LibraryImport(Library)] private static partial void exporter_signal(nint app, ulong value);
    [LibraryImport(Library)] private static partial int exporter_wait(nint app, ulong value, int milliseconds);
}
