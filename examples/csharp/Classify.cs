// Usage: Classify MODEL IMAGE. Prints the likeliest class and the device that found it.
using Vulkite;

if (args is not [var model, var photo])
{
    Console.Error.WriteLine("usage: Classify MODEL IMAGE");
    return 1;
}
try
{
    using var session = new Session(model);
    foreach (var cause in session.Skipped) Console.Error.WriteLine($"skipped: {cause}");
    using var image = session.ReadImage(photo);
    using var outputs = await session.RunAsync([image]);
    var best = outputs[0].ToArray<float>().Index().MaxBy(score => score.Item).Index;
    Console.WriteLine($"class {best} on {session.Device}");
    return 0;
}
catch (VulkiteException error)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}
