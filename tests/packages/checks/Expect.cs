using System.Runtime.CompilerServices;

internal static class Expect
{
    public static void That(bool holds, [CallerArgumentExpression(nameof(holds))] string text = "")
    {
        if (!holds) throw new InvalidDataException($"expected {text}");
    }

    public static void Same<T>(IEnumerable<T> actual, params T[] expected) =>
        That(actual.SequenceEqual(expected), $"[{string.Join(", ", expected)}], found [{string.Join(", ", actual)}]");

    public static T Throws<T>(Action action, string text = "") where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            That(error.Message.Contains(text), $"'{text}' in '{error.Message}'");
            return error;
        }
        throw new InvalidDataException($"expected {typeof(T)} with '{text}'");
    }

    public static T Throws<T>(Task task, string text = "") where T : Exception =>
        Throws<T>(task.GetAwaiter().GetResult, text);
}
