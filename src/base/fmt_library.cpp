// fmt's own code, compiled once. Its header-only form is compiled again for every source, and the
// packaged library is a shared one, which vulkite may not need.

#include <fmt/format-inl.h>

// What <fmt/format.h> declares and leaves to the library.
template std::locale fmt::locale_ref::get<std::locale>() const;
template char fmt::detail::decimal_point_impl<char>(locale_ref);
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
