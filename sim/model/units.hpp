// Physical quantities as types. A value is held in its SI unit: seconds, joules, bytes, flops.
#pragma once

#include <compare>
#include <limits>

namespace joulecast {

/// A number with a dimension, given as the exponents of time, energy, data and arithmetic.
template <int Time, int Energy, int Data, int Arithmetic>
struct Quantity {
  double value = 0;

  constexpr Quantity() = default;
  constexpr explicit Quantity(double si) : value(si) {}

  friend constexpr auto operator<=>(Quantity, Quantity) = default;
  friend constexpr Quantity operator+(Quantity a, Quantity b) { return Quantity(a.value + b.value); }
  friend constexpr Quantity operator-(Quantity a, Quantity b) { return Quantity(a.value - b.value); }
  friend constexpr Quantity operator*(Quantity a, double b) { return Quantity(a.value * b); }
  friend constexpr Quantity operator*(double a, Quantity b) { return Quantity(a * b.value); }
  friend constexpr Quantity operator/(Quantity a, double b) { return Quantity(a.value / b); }
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
};

/// A plain double where the dimensions cancel, a Quantity otherwise.
template <int T, int E, int D, int A>
constexpr auto with_dimension(double si) {
  if constexpr (T == 0 && E == 0 && D == 0 && A == 0) {
    return si;
  } else {
    return Quantity<T, E, D, A>(si);
  }
}

template <int T1, int E1, int D1, int A1, int T2, int E2, int D2, int A2>
constexpr auto operator*(Quantity<T1, E1, D1, A1> a, Quantity<T2, E2, D2, A2> b) {
  return with_dimension<T1 + T2, E1 + E2, D1 + D2, A1 + A2>(a.value * b.value);
}

template <int T1, int E1, int D1, int A1, int T2, int E2, int D2, int A2>
constexpr auto operator/(Quantity<T1, E1, D1, A1> a, Quantity<T2, E2, D2, A2> b) {
  return with_dimension<T1 - T2, E1 - E2, D1 - D2, A1 - A2>(a.value / b.value);
}

using Seconds = Quantity<1, 0, 0, 0>;
using Hertz = Quantity<-1, 0, 0, 0>;
using Joules = Quantity<0, 1, 0, 0>;
using Watts = Quantity<-1, 1, 0, 0>;
using Bytes = Quantity<0, 0, 1, 0>;
using Flops = Quantity<0, 0, 0, 1>;
using BytesPerSecond = Quantity<-1, 0, 1, 0>;
using FlopsPerSecond = Quantity<-1, 0, 0, 1>;
using JoulesPerByte = Quantity<0, 1, -1, 0>;
using JoulesPerFlop = Quantity<0, 1, 0, -1>;

inline constexpr Seconds minute(60), hour(3600), day(86400), never(std::numeric_limits<double>::infinity());
inline constexpr Joules kilowatt_hour(3.6e6);

}  // namespace joulecast
