using System.Text.Json;
using static Vulkite.Native;

namespace Vulkite;

/// <summary>The native library as a whole.</summary>
public static class Runtime
{
    /// <summary>Such as "0.1.0".</summary>
    public static string Version => vulkite_version();

    /// <summary>
    /// Loads ONNX Runtime from a file or folder, given by its full path. Without this, it is looked
    /// for beside vulkite's native library and then in the system's folders.
    /// </summary>
    public static void LoadOnnxRuntime(string path) => vulkite_load_onnxruntime(path).Check();

    /// <summary>Loads ONNX Runtime GenAI likewise. Without this, it is looked for beside ONNX Runtime.</summary>
    public static void LoadGenAI(string path) => vulkite_load_genai(path).Check();

    /// <summary>Names the folder of the Agility SDK's D3D12Core.dll, for devices that DirectML opens later.</summary>
    public static void SetD3D12Folder(string path) => vulkite_set_d3d12_folder(path).Check();

    /// <summary>
    /// The report of <c>vulkite doctor --json</c>, for this process. It checks a computation on each
    /// device, which can take seconds.
    /// </summary>
    public static JsonElement Diagnose()
    {
        vulkite_diagnose(out var diagnosis).Check();
        using (diagnosis) return JsonElement.Parse(vulkite_diagnosis_json(diagnosis).ToString());
    }

    /// <summary>The file to pass to <c>OrtEnv.RegisterExecutionProviderLibrary</c>.</summary>
    public static string GetLibraryPath() => vulkite_library_path();

    /// <summary>The names of that library's providers in ONNX Runtime.</summary>
    public static string[] GetEpNames() => ["VulkiteExecutionProvider"];
}
