// The scope is spelled out, since the default, the device, needs a feature that may be off.
#extension GL_KHR_memory_scope_semantics : require

shared uint least_so_far;

// Every thread of the workgroup must call this together.
uint least_in_workgroup(uint own) {
  if (THREAD == 0) least_so_far = ~0u;
  barrier();
  atomicMin(least_so_far, own, gl_ScopeWorkgroup, gl_StorageSemanticsNone, gl_SemanticsRelaxed);
  barrier();
  const uint least = least_so_far;
  barrier();
  return least;
}
