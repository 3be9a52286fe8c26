//! Kernels that are written once for any width of register: pulp's, and AVX-512.

use pulp::bytemuck::Pod;
use pulp::{Simd, WithSimd};

use crate::simd::ARCH;

/// Arithmetic on a register of `N` numbers.
pub(crate) trait Lanes: Copy {
    type V: Pod;
    const N: usize = size_of::<Self::V>() / 4;

    fn splat(self, value: f32) -> Self::V;
    /// `a · b + c`, fused where the processor can.
    fn mul_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V;
    /// `a · b + c`, rounded twice, as every processor can.
    fn mul_then_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V;
    fn sum(self, a: Self::V) -> f32;
}

pub(crate) trait Kernel: Sized {
    /// Must be `#[inline(always)]`.
    fn with<L: Lanes>(self, lanes: L);

    /// Runs the kernel on the widest registers there are.
    #[inline]
    fn dispatch(self) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512f") {
            // SAFETY: the processor has the feature.
            return unsafe { avx512::run(self) };
        }
        ARCH.dispatch(Portable(self));
    }
}

/// A kernel or an instruction set, as the other side takes it.
#[derive(Clone, Copy)]
pub(crate) struct Portable<T>(pub T);

impl<K: Kernel> WithSimd for Portable<K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        self.0.with(Portable(simd));
    }
}

impl<S: Simd> Lanes for Portable<S> {
    type V = S::f32s;

    #[inline(always)]
    fn splat(self, value: f32) -> Self::V {
        self.0.splat_f32s(value)
    }

    #[inline(always)]
    fn mul_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V {
        self.0.mul_add_e_f32s(a, b, c)
    }

    #[inline(always)]
    fn mul_then_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V {
        self.0.add_f32s(self.0.mul_f32s(a, b), c)
    }

    #[inline(always)]
    fn sum(self, a: Self::V) -> f32 {
        self.0.reduce_sum_f32s(a)
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Kernel, Lanes};

    /// Only [`run`] makes one, so where there is one, the processor has AVX-512.
    #[derive(Clone, Copy)]
    struct Avx512;

    #[target_feature(enable = "avx512f")]
    pub fn run(kernel: impl Kernel) {
        kernel.with(Avx512);
    }

    macro_rules! call {
        ($function:ident($($vector:expr),*)) => {
            $function($(transmute::<[f32; 16], __m512>($vector)),*)
        };
    }

    impl Lanes for Avx512 {
        type V = [f32; 16];

        #[inline(always)]
        fn splat(self, value: f32) -> Self::V {
            // SAFETY: see `Avx512`. Both types are any 16 numbers.
            unsafe { transmute(_mm512_set1_ps(value)) }
        }

        #[inline(always)]
        fn mul_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V {
            // SAFETY: as above.
            unsafe { transmute(call!(_mm512_fmadd_ps(a, b, c))) }
        }

        #[inline(always)]
        fn mul_then_add(self, a: Self::V, b: Self::V, c: Self::V) -> Self::V {
            // SAFETY: as above.
            unsafe {
                let product = transmute::<__m512, Self::V>(call!(_mm512_mul_ps(a, b)));
                transmute(call!(_mm512_add_ps(product, c)))
            }
        }

        #[inline(always)]
        fn sum(self, a: Self::V) -> f32 {
            // SAFETY: as above.
            unsafe { call!(_mm512_reduce_add_ps(a)) }
        }
    }
}
