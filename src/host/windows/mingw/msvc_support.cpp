// The image decoders come compiled by MSVC. This is what its code expects of its own static
// runtime, and mingw-w64 lacks.

#include <cstdint>

#include "base/windows/win32.h"

// MSVC sets these names, and reading the clock does not throw.
// NOLINTBEGIN(*-reserved-identifier,*-identifier-naming,*-throwing-static-initialization)
extern "C" {

int _fltused = 0;
int __isa_available = 0;  // so their loops take the code for any processor

// Guards return addresses. As with MSVC, it comes of the clock and of where the DLL was loaded.
uintptr_t __security_cookie = (__builtin_ia32_rdtsc() * 0x9E3779B97F4A7C15U ^
                               reinterpret_cast<uintptr_t>(&__isa_available)) >>
                              16U;

[[noreturn]] void __report_rangecheckfailure() { __fastfail(FAST_FAIL_RANGE_CHECK_FAILURE); }

// Its callers keep their results in registers across the call.
[[gnu::no_caller_saved_registers, gnu::target("general-regs-only")]] void __security_check_cookie(
    uintptr_t found) {
  if (found != __security_cookie) {
    asm volatile("int $0x29" : : "c"(FAST_FAIL_STACK_COOKIE_CHECK_FAILURE));  // __fastfail()
  }
}

// Lets an exception pass through a guarded frame.
EXCEPTION_DISPOSITION __GSHandlerCheck() { return ExceptionContinueSearch; }

}  // extern "C"
// NOLINTEND(*-reserved-identifier,*-identifier-naming,*-throwing-static-initialization)
