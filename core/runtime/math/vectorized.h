// Lets the compiler turn plain loops into code for the widest vectors that the CPU has.
//
//   Vectorized([=] { for (size_t i = 0; i < size; ++i) out[i] = in[i] / scale; });
//
// The bits do not depend on the width, since the compiler may neither reorder nor fuse arithmetic.
#pragma once

namespace tabserve {

// Of the target that Highway has chosen for the hand-written kernels.
int VectorBits();

#ifdef __x86_64__
// Each takes its own copy of the loops, whose captures then stay in registers.
template <typename Loops>
[[gnu::flatten, gnu::target("avx2")]] void RunWithAvx2(const Loops loops) {
  loops();
}

template <typename Loops>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl")]] void RunWithAvx512(
    const Loops loops) {
  loops();
}
#endif

template <typename Loops>
void Vectorized(const Loops loops) {
#ifdef __x86_64__
  const int bits = VectorBits();
  if (bits == 512) return RunWithAvx512(loops);
  if (bits == 256) return RunWithAvx2(loops);
#endif
  loops();
}

}  // namespace tabserve
