using static Vulkite.Native;

namespace Vulkite;

public sealed record SessionOptions
{
    /// <summary>A request, as for <see cref="DeviceList.Matching"/>. Only "auto" falls back to the CPU.</summary>
    public string Device { get; init; } = "auto";
    public PowerPreference Power { get; init; }
    /// <summary>The session opens only if its device takes every node, and "auto" does not fall back.</summary>
    public bool Strict { get; init; }
    /// <summary>
    /// Times each node and dispatch until <see cref="Session.SaveTrace"/>. Runs are slower meanwhile.
    /// </summary>
    public bool Tracing { get; init; }
    /// <summary>Options of VulkiteExecutionProvider. They have no effect on DirectML or the CPU.</summary>
    public Dictionary<string, string> ProviderOptions { get; init; } = [];

    internal void CopyTo(OptionsHandle options)
    {
        vulkite_session_options_set_device(options, Device).Check();
        vulkite_session_options_set_power_preference(options, Power).Check();
        vulkite_session_options_set_strict(options, Strict ? 1 : 0).Check();
        vulkite_session_options_set_tracing(options, Tracing ? 1 : 0).Check();
        foreach (var (key, value) in ProviderOptions)
        {
            vulkite_session_options_set_provider_option(options, key, value).Check();
        }
    }
}
