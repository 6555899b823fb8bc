// The functions of single elements. Both C++ and GLSL read this list.

// Of any numbers. Comparisons give truth values.
kAdd = 0, kMultiply = 1, kMax = 2, kMin = 3, kReplace = 4, kSubtract = 5, kDivide = 6,
kRemainder = 7,  // with the dividend's sign
kModulo = 8,     // with the divisor's sign
kPower = 9, kAbs = 10, kSign = 11, kEqual = 12, kLess = 13, kLessOrEqual = 14,

// Of integers and truth values.
kAnd = 15, kOr = 16, kXor = 17, kShiftLeft = 18, kShiftRight = 19,

// Of floats.
kFloor = 20, kCeil = 21, kRound = 22, kSqrt = 23, kExp = 24, kExpm1 = 25, kLog = 26,
kSin = 27, kCos = 28, kTan = 29, kAsin = 30, kAcos = 31, kAtan = 32,
kSinh = 33, kCosh = 34, kTanh = 35, kAsinh = 36, kAcosh = 37, kAtanh = 38,
kErf = 39, kSigmoid = 40, kSoftplus = 41, kMish = 42,
kLeak = 43,      // a, or a * b below zero
kElu = 44,       // a, or (exp(a) - 1) * b below zero
kQuantize = 45,  // round(a / b) + c, kept within the output's type

// Of any type.
kConvert = 46,
kSelect = 47,  // a ? b : c
kPlace = 48,   // where the element is, and not what it is
kDequantize = 49  // (a - c) * b, of integers a and c
