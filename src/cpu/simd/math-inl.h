// Highway's functions of f32 and f64, made to hold over the whole range of their arguments.
#if defined(LESTO_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef LESTO_MATH_INL
#undef LESTO_MATH_INL
#else
#define LESTO_MATH_INL
#endif

#include <hwy/contrib/math/math-inl.h>

#include "cpu/simd/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lesto::cpu::HWY_NAMESPACE {

// For any x but NaN. Clamped, it overflows to infinity where Highway's would wrap.
template <class V>
HWY_INLINE V exp_of(V x) {
  return hn::Exp(hn::DFromV<V>(), Min(x, like(x, sizeof(hn::TFromV<V>) == 4 ? 100 : 720)));
}

// For x from 0 to infinity.
template <class V>
HWY_INLINE V log_of(V x) {
  const V infinity = like(x, kInfinity);
  return IfThenElse(x == like(x, 0), Neg(infinity),
                    IfThenElse(x == infinity, x, hn::Log(hn::DFromV<V>(), x)));
}

template <class V>
HWY_INLINE V log1p_of(V x) {
  return IfThenElse(x == like(x, kInfinity), x, hn::Log1p(hn::DFromV<V>(), x));
}

template <class V>
HWY_INLINE V tanh_of(V x) {
  return IfThenElse(IsNaN(x), x, hn::Tanh(hn::DFromV<V>(), x));
}

// For finite x of 0 or more.
template <class V>
HWY_INLINE V sin_of(V x) {
  constexpr double kMostReduced = 30000;  // Highway's reduction loses digits from about here
  const hn::DFromV<V> tag;
  const V sine = hn::Sin(tag, Min(x, like(x, kMostReduced)));
  if (HWY_LIKELY(AllFalse(tag, x > like(x, kMostReduced)))) return sine;
  hn::TFromV<V> lanes[hn::MaxLanes(tag)];
  StoreU(x, tag, lanes);
  for (auto& lane : lanes) lane = std::sin(lane);
  return IfThenElse(x > like(x, kMostReduced), LoadU(tag, lanes), sine);
}

}  // namespace lesto::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
