// Usage: App OLD_ONNXRUNTIME PLUGIN MODEL
using System.Runtime.InteropServices;

internal static unsafe class App
{
    private static int Main(string[] args)
    {
        NativeLibrary.Load(args[0]);
        PrintOwnOnnxRuntime();
        var run = (delegate* unmanaged<nint, float*, int, delegate* unmanaged<nint, int, void>, int>)
            NativeLibrary.GetExport(NativeLibrary.Load(args[1]), "plugin_run");
        float[] values = [-1, 2, 3];
        fixed (float* data = values)
        {
            if (run(Marshal.StringToCoTaskMemUTF8(args[2]), data, values.Length, &Report) != 0) return 1;
        }
        Console.WriteLine(string.Join(' ', values));
        PrintOwnOnnxRuntime();
        return 0;
    }

    [UnmanagedCallersOnly]
    private static void Report(nint device, int nodes) =>
        Console.Write($"{nodes} node on {Marshal.PtrToStringUTF8(device)}: ");

    // By its bare name, as the rest of an app would reach it.
    private static void PrintOwnOnnxRuntime()
    {
        var library = NativeLibrary.Load("libonnxruntime.so.1");
        var getApiBase = (delegate* unmanaged<nint*>)NativeLibrary.GetExport(library, "OrtGetApiBase");
        var getVersion = (delegate* unmanaged<nint>)getApiBase()[1];
        Console.WriteLine($"the app has ONNX Runtime {Marshal.PtrToStringUTF8(getVersion())}");
    }
}
