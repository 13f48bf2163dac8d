/**
 * Carries a failed check from a kernel to the host, although the launch has long returned by then.
 *
 * <p>A kernel with checks writes its first failure to a {@link org.ferrule.internal.failure.FailureLog} in device memory. Each
 * launch leaves {@link org.ferrule.internal.failure.Marks} on the memory that it could write, and a {@link
 * org.ferrule.internal.failure.Flow} passes those on to what later work computes from it. Reading marked memory first asks
 * the log whether those launches have failed.
 *
 * <p>It may depend on {@code internal.jni} and what is beneath that.
 */
@NullMarked
package org.ferrule.internal.failure;

import org.jspecify.annotations.NullMarked;
