// Runs fp32.onnx and fp16.onnx of the working directory through DirectML, on the bytes of fp32.in
// and fp16.in. It first tries a DLL that loads DirectML by name.
using System.Runtime.InteropServices;
using Vulkite;

Console.WriteLine($"by name: {open_directml_by_name():X8}");

var device = DeviceList.Matching("directml")[0];
Classify<float>("fp32", device);

var (d3d12, queue) = device.GetD3D12();
using (var adopted = new AdoptedDevice(d3d12, queue)) Classify<Half>("fp16", adopted.Device);
Marshal.Release(queue);
Marshal.Release(d3d12);

static void Classify<T>(string name, Device device) where T : unmanaged
{
    using var session = new Session($"{name}.onnx", new SessionOptions { Device = device.Id, Strict = true });
    var pixels = MemoryMarshal.Cast<byte, T>(File.ReadAllBytes($"{name}.in"));
    using var image = Tensor.From<T>(pixels, [.. session.Inputs[0].Shape!], device);
    using var scores = new Tensor(image.Type, [1, 1000], device);
    using var view = Tensor.Import(
        scores.Type, [1, 1000], device, new(HandleType.D3D12ResourcePointer, scores.D3D12Resource, SizeBytes: 0));
    using var fence = session.Submit([image], [view]);
    fence.Wait();
    File.WriteAllBytes($"{name}.out", MemoryMarshal.AsBytes<T>(scores.ToArray<T>()));
    Console.WriteLine($"{name}: {session.Device.ThroughDirectML!.Api}, {session.ClaimedNodeCount} nodes");
}

[DllImport("by_name")]
static extern int open_directml_by_name();
