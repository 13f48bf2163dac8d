/**
 * cuFFT: {@link org.ferrule.cuda.cufft.CufftPlan} on arrays and queues, and {@link org.ferrule.cuda.cufft.CUFFT} as
 * in C.
 */
@NullMarked
package org.ferrule.cuda.cufft;

import org.jspecify.annotations.NullMarked;
