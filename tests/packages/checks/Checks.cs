using System.Runtime.InteropServices;
using Vulkite;
using static Expect;

/// <summary>Each public method is a test of test_nuget.py, in a process of its own.</summary>
internal static class Checks
{
    private static readonly TimeSpan AWhile = TimeSpan.FromMilliseconds(50);

    private static Session Negation() => new("negation.onnx", new() { Strict = true });

    private static Tensor Floats(params float[] values) => Tensor.From<float>(values, [values.Length]);

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    private static Fence SubmitOnASessionOfItsOwn(SemaphoreValue wait) => Negation().Submit([Floats(1)], wait: wait);

    private static void Fails(ErrorCode code, string text, Action action) =>
        That(Throws<VulkiteException>(action, text).Code == code);

    public static void DevicesAndModelsAreDescribed()
    {
        var devices = DeviceList.All();
        var gpu = devices[0];
        That(gpu.Name == Environment.GetEnvironmentVariable("EXPECTED_DEVICE"));
        That(gpu.Driver != "" && gpu.MemoryBytes > 0);
        That(devices[^1] is { Kind: DeviceKind.Cpu, Id: "cpu", Luid: 0 });
        Same(DeviceList.Matching(gpu.Id, PowerPreference.Low), gpu);
        That(Version.Parse(Runtime.Version).ToString() == typeof(Session).Assembly.GetName().Version!.ToString(3));
        var native = Path.Join(AppContext.BaseDirectory, "runtimes", OperatingSystem.IsWindows() ? "win-x64" : "linux-x64", "native");
        var library = Path.Join(native, OperatingSystem.IsWindows() ? "vulkite.dll" : "libvulkite.so");
        var given = Runtime.GetLibraryPath(); // on Windows, with short names
        That(OperatingSystem.IsWindows() ? NativeLibrary.Load(given) == NativeLibrary.Load(library) : given == library);
        Runtime.LoadOnnxRuntime(native);

        using var session = Session.FromMemory(File.ReadAllBytes("declined.onnx"), new() { Tracing = true });
        That(session.Device == gpu && session.ClaimedNodeCount == 1);
        That(session.DeclinedNodes is [{ OpType: "Det", Reason.Length: > 0 }]);
        That(session.Inputs is [{ Name: "x", Type: ElementType.Float32, Shape: [-1, 2], SizeNames: ["n", ""] }]);
        That(session.Outputs is [{ Name: "y" }]);
        Same(session.Run(Tensor.From<float>([2, -1, -1, 3], [2, 2]))[0].ToArray<float>(), 6);
        session.SaveTrace("träce.json");
        That(File.ReadAllText("träce.json").Contains(Runtime.GetEpNames().Single()));
    }

    public static void ChatsStreamAndAreCancelled()
    {
        Runtime.LoadGenAI(Environment.GetEnvironmentVariable("GENAI")!);
        using var chat = new Chat("chat", new() { Strict = true }, new() { SystemPrompt = "brief", MaxTokens = 5 });
        That(chat.Device == DeviceList.All()[0] && chat.Warnings.Count == 0);
        var pieces = new List<string>();
        var whole = chat.Send("hello", pieces.Add);
        That(whole is { End: ReplyEnd.TooLong, PromptTokens: 34, ReplyTokens: 5 } && whole.Text == string.Concat(pieces));

        chat.Clear();
        That(chat.Send("unheard", cancellation: new(canceled: true)) is { End: ReplyEnd.Cancelled, Text: "" });
        using var cancellation = new CancellationTokenSource();
        var cut = chat.Send("hello", _ => cancellation.Cancel(), cancellation.Token);
        That(cut.End == ReplyEnd.Cancelled && cut.Text == pieces[0]);
        Throws<InvalidOperationException>(() => chat.Send("more", _ => throw new InvalidOperationException("deaf")), "deaf");
    }

    public static void DiagnosisFindsTheOnnxRuntimeBesideTheLibrary()
    {
        var report = Runtime.Diagnose();
        That(report.GetProperty("ok").GetBoolean());
        That(report.GetProperty("onnxruntime").GetProperty("path").GetString()!.StartsWith(AppContext.BaseDirectory));
    }

    public static void TensorsHoldEveryTypeOnTheHostAndTheDevice()
    {
        var gpu = DeviceList.Matching("gpu")[0];
        RoundTrip(ElementType.Float32, 1.5f);
        RoundTrip(ElementType.Float16, (Half)1.5);
        RoundTrip(ElementType.Float64, 1e300);
        RoundTrip(ElementType.Bool, true);
        RoundTrip(ElementType.Int8, sbyte.MinValue);
        RoundTrip(ElementType.UInt8, byte.MaxValue);
        RoundTrip(ElementType.Int16, short.MinValue);
        RoundTrip(ElementType.UInt16, ushort.MaxValue);
        RoundTrip(ElementType.Int32, int.MinValue);
        RoundTrip(ElementType.UInt32, uint.MaxValue);
        RoundTrip(ElementType.Int64, long.MinValue);
        RoundTrip(ElementType.UInt64, ulong.MaxValue);
        That(Tensor.From<int>([7], []) is { Shape: [], SizeBytes: 4, Device.Kind: DeviceKind.Cpu });
        Same(Tensor.From<int>([], [0, 2], gpu).ToArray<int>());

        using var session = Negation();
        using var pinned = Tensor.Pinned(ElementType.Float32, [2], gpu);
        using var onDevice = new Tensor(ElementType.Float32, [2], gpu);
        pinned.DangerousGetSpan<float>().Fill(4);
        session.Run([pinned], [onDevice]);
        session.Run([onDevice], [pinned]);
        Same([.. onDevice.ToArray<float>(), .. pinned.DangerousGetSpan<float>()], -4f, -4, 4, 4);

        long before = gpu.HeldBytes;
        var large = new Tensor(ElementType.UInt8, [100_000_000], gpu);
        That(gpu.HeldBytes >= before + large.SizeBytes);
        large.Dispose();
        That(gpu.HeldBytes < before + 100_000_000);

        void RoundTrip<T>(ElementType type, T value) where T : unmanaged
        {
            using var tensor = Tensor.From<T>([default, value], [1, 2], gpu);
            That(tensor.Type == type && tensor.Device == gpu && tensor.Shape is [1, 2]);
            Same(tensor.ToArray<T>(), default, value);
        }
    }

    public static void MistakesAreExceptionsThatNameTheirCause()
    {
        Fails(ErrorCode.NotFound, "absént.onnx", () => new Session("absént.onnx"));
        Fails(ErrorCode.Unsupported, "Det", () => new Session("declined.onnx", new() { Strict = true }));
        var unknown = new SessionOptions { ProviderOptions = { ["turbo"] = "1" } };
        Throws<VulkiteException>(() => new Session("negation.onnx", unknown), "turbo");
        Throws<VulkiteException>(() => DeviceList.Matching("voodoo"), "voodoo");
        Throws<VulkiteException>(() => Session.FromMemory([]), "model is");
        Throws<ArgumentNullException>(() => new Session(null!), "path");
        Fails(ErrorCode.InvalidArgument, "size_bytes", () => Tensor.From<float>([1], [2]));
        Throws<ArgumentException>(() => Floats(1).ToArray<int>(), "holds Float32");
        Throws<ArgumentException>(() => Tensor.From<char>(['a'], [1]), "Char");

        var session = Negation();
        var onDevice = new Tensor(ElementType.Float32, [1], session.Device);
        Throws<InvalidOperationException>(() => onDevice.DangerousGetSpan<float>(), "use Read");
        Throws<VulkiteException>(() => session.Run(), "input_count");
        Throws<VulkiteException>(() => session.Run([null!]), "input 'x'");
        var input = Floats(1);
        Same(session.Run(input)[0].ToArray<float>(), -1);
        input.Dispose();
        Throws<ObjectDisposedException>(() => session.Run(input));
        session.Dispose();
        Throws<ObjectDisposedException>(() => session.Run(Floats(1)));
        That(session.Device.Name != "");
    }

    public static void ImagesBecomeInputs()
    {
        using var session = new Session("classifier.onnx");
        var options = new ImageOptions
        {
            Mean = [0],
            Deviation = [1 / 255.0, 2 / 255.0, 4 / 255.0],
            Crop = 0.5,
            Shape = [1, 3, 224, 224],
        };
        var file = File.ReadAllBytes("green.png");
        foreach (var image in new[] { session.ReadImage("green.png", options), session.ReadImage(file, options) })
        {
            Same(image.ToArray<float>().Select(value => MathF.Round(value)).Distinct(), 20, 115, 10);
        }
        Throws<VulkiteException>(() => session.ReadImage("green.png", new() { Crop = 2 }), "crop");
        Throws<VulkiteException>(() => session.ReadImage("green.png", input: 1), "index");
    }

    public static async Task AwaitedRunsChainAndFail()
    {
        using var session = Negation();
        var collecting = new Timer(_ => GC.Collect(), null, 0, 5);
        await Task.WhenAll(Enumerable.Range(0, 100).Select(value => Task.Run(async () =>
        {
            using var first = session.Submit([Floats(value, 1)]);
            using var outputs = await session.RunAsync([first.GetOutputs()[0]]);
            That(outputs[0].Device == session.Device && first.Wait());
            Same(outputs[0].ToArray<float>(), value, 1);
        })));
        await collecting.DisposeAsync();

        using var failing = session.Submit([Floats(1)], [Floats(1, 2)]);
        var error = Throws<VulkiteException>(failing.WaitAsync());
        Throws<VulkiteException>(() => failing.Wait(), error.Message);
        Throws<OperationCanceledException>(session.RunAsync([Floats(1)], cancellation: new(canceled: true)));
    }

    public static async Task ImportedSemaphoresHoldRunsBackButNoThreadOfThePool()
    {
        using var app = new Exporter();
        using var session = Negation();
        using var semaphore = new ExternalSemaphore(session.Device, Exporter.SemaphoreType, app.Semaphore);
        var memory = new ExternalMemory(Exporter.MemoryType, app.Memory, Exporter.Floats * sizeof(float));
        using var input = Tensor.Import(ElementType.Float32, [64], session.Device, memory);
        using var output = Tensor.Import(ElementType.Float32, [64], session.Device, memory with { OffsetBytes = 256 });
        That(ThreadPool.SetMinThreads(1, 1) && ThreadPool.SetMaxThreads(1, 1));

        using var earlier = session.Submit([Floats(1)]);
        var held = session.Submit([input], [output], semaphore.At(1), semaphore.At(2));
        var behind = Enumerable.Range(0, 20).Select(value => session.RunAsync([Floats(value)])).ToArray();
        That(!held.Wait(TimeSpan.Zero) && !held.Wait(AWhile));
        Throws<TimeoutException>(held.WaitAsync(AWhile));
        Throws<TimeoutException>(session.RunAsync([Floats(1)], AWhile));
        using var soon = new CancellationTokenSource(AWhile);
        Throws<OperationCanceledException>(session.RunAsync([Floats(1)], cancellation: soon.Token));
        await earlier.WaitAsync();
        var waiting = held.WaitAsync();
        held.Dispose();
        That(await Task.Run(() => !waiting.IsCompleted));

        app.Write([.. Enumerable.Repeat(5f, Exporter.Floats)]);
        app.Signal(1);
        await waiting;
        That(app.Reaches(2));
        Same(app.Read()[63..129], [5, .. Enumerable.Repeat(-5f, 64), 5]);
        var results = await Task.WhenAll(behind);
        Same(results.Select(outputs => -(int)outputs[0].ToArray<float>()[0]), [.. Enumerable.Range(0, 20)]);

        var unowned = SubmitOnASessionOfItsOwn(semaphore.At(3)).WaitAsync();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        await Task.Delay(4 * AWhile);
        That(!unowned.IsCompleted);
        app.Signal(3);
        await unowned;

        var abandoned = session.Submit([input], wait: semaphore.At(4)).WaitAsync();
        session.Dispose();
        That(await Task.WhenAny(abandoned) == abandoned);
        Throws<VulkiteException>(abandoned, "was released");
    }

    public static void WithoutADriverAutoSaysWhyItTookTheCpu()
    {
        using var session = new Session("negation.onnx");
        That(session.Device.Kind == DeviceKind.Cpu && session.Skipped[0].Contains("Vulkan"));
        Same(DeviceList.All().Skipped, [.. session.Skipped]);
        Same(session.Run(Floats(2))[0].ToArray<float>(), -2);
        Throws<VulkiteException>(() => new Session("negation.onnx", new() { Device = "gpu" }), "Vulkan");
    }
}
