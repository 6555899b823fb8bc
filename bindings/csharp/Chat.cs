using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using static Vulkite.Native;

namespace Vulkite;

/// <summary>How a <see cref="Chat"/> writes. For a number, 0 is the model's own setting.</summary>
public sealed record ChatOptions
{
    public string? SystemPrompt { get; init; }
    /// <summary>Continues the text as it is, without the model's chat template.</summary>
    public bool Raw { get; init; }
    /// <summary>Of one reply. 0 is 1,024.</summary>
    public int MaxTokens { get; init; }
    /// <summary>0 takes the likeliest token each time.</summary>
    public double Temperature { get; init; }
    public double TopP { get; init; }
    public double RepetitionPenalty { get; init; }
    public int TopK { get; init; }
    /// <summary>0 is a new one each time.</summary>
    public int Seed { get; init; }
}

public enum ReplyEnd
{
    Complete = 1,
    /// <summary>It reached <see cref="ChatOptions.MaxTokens"/>, or the end of the model's context.</summary>
    TooLong = 2,
    Cancelled = 3,
}

/// <summary><paramref name="PromptTokens"/> leaves out those that were read for earlier replies.</summary>
public sealed record Reply(
    string Text, ReplyEnd End, int PromptTokens, TimeSpan PromptTime, int ReplyTokens, TimeSpan ReplyTime);

/// <summary>A conversation with a language model, through ONNX Runtime GenAI.</summary>
public sealed unsafe class Chat : IDisposable
{
    private readonly ChatHandle handle;
    private readonly Lock turn = new();

    /// <summary>Loads a folder that GenAI's model builder wrote.</summary>
    public Chat(string folder, SessionOptions? options = null, ChatOptions? chatOptions = null)
    {
        ArgumentNullException.ThrowIfNull(folder);
        var given = chatOptions ?? new();
        vulkite_session_options_create(out var settings).Check();
        var systemPrompt = Marshal.StringToCoTaskMemUTF8(given.SystemPrompt);
        try
        {
            options?.CopyTo(settings);
            var writing = new Writing(
                systemPrompt, given.Raw ? 1 : 0, given.MaxTokens, given.Temperature, given.TopP,
                given.RepetitionPenalty, given.TopK, given.Seed);
            vulkite_chat_open(folder, settings, writing, out handle).Check();
        }
        finally
        {
            Marshal.FreeCoTaskMem(systemPrompt);
            settings.Dispose();
        }
        Device = Device.Of(vulkite_chat_device(handle));
        Warnings = Collect(handle, vulkite_chat_warning_count, vulkite_chat_warning, Text.Decode);
    }

    public Device Device { get; }
    /// <summary>A sentence for each device passed over, and one if any node runs on the CPU.</summary>
    public IReadOnlyList<string> Warnings { get; }

    /// <summary>
    /// Answers a message, and gives <paramref name="onText"/> each piece as it is written. A reply that is
    /// cancelled returns what it has, which stays in the conversation.
    /// </summary>
    public Reply Send(string message, Action<string>? onText = null, CancellationToken cancellation = default)
    {
        ArgumentNullException.ThrowIfNull(message);
        var listener = new Listener(onText, cancellation);
        using var context = new GCHandle<Listener>(listener);
        ReplyCounts counts;
        lock (turn)
        {
            vulkite_chat_reply(handle, message, &Hear, GCHandle<Listener>.ToIntPtr(context), out counts).Check();
        }
        listener.Failure?.Throw();
        return new(
            listener.Heard.ToString(), counts.End, (int)counts.PromptTokens, TimeSpan.FromSeconds(counts.PromptSeconds),
            (int)counts.ReplyTokens, TimeSpan.FromSeconds(counts.ReplySeconds));
    }

    /// <summary>Forgets the conversation, apart from the system prompt.</summary>
    public void Clear()
    {
        lock (turn) vulkite_chat_clear(handle).Check();
    }

    public void Dispose() => handle.Dispose();

    [UnmanagedCallersOnly]
    private static int Hear(nint context, Text text) => GCHandle<Listener>.FromIntPtr(context).Target.Hear(text) ? 0 : 1;

    private sealed class Listener(Action<string>? onText, CancellationToken cancellation)
    {
        public System.Text.StringBuilder Heard { get; } = new();
        // An exception cannot pass through the library.
        public ExceptionDispatchInfo? Failure { get; private set; }

        public bool Hear(string text)
        {
            try
            {
                Heard.Append(text);
                if (text != "") onText?.Invoke(text);
            }
            catch (Exception exception)
            {
                Failure = ExceptionDispatchInfo.Capture(exception);
            }
            return Failure is null && !cancellation.IsCancellationRequested;
        }
    }
}
