// Usage: Checks NAME. Runs that method of Checks, in a folder that clean_room.py has furnished.
try
{
    if (typeof(Checks).GetMethod(args[0])!.Invoke(null, null) is Task task) await task;
    Console.WriteLine($"{args[0]} passed");
}
catch (Exception error) // left unhandled, it hangs under Wine
{
    Console.WriteLine(error);
}
