/**
 * The object API: the same code runs kernels on CUDA and on OpenCL. Start at {@link org.ferrule.Device}.
 *
 * <p>Every object works from any thread. A mistake in an argument throws {@link IllegalArgumentException},
 * {@link IndexOutOfBoundsException} or {@link NullPointerException}, and use after close throws
 * {@link IllegalStateException}.
 *
 * <p>It depends on {@code memory} and the internal packages beneath it, and not on the C API.
 */
@NullMarked
package org.ferrule;

import org.jspecify.annotations.NullMarked;
