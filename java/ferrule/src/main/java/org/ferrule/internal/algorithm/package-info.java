/**
 * The algorithms of {@code Parallel}: reductions, scans, selections, sorts and their like.
 *
 * <p>Their kernels are resources of this package, in a text that is CUDA C and OpenCL C at once. Start with {@code groups.h}. A
 * {@link org.ferrule.internal.algorithm.Text} puts a program together from those files, a {@link
 * org.ferrule.internal.algorithm.Tuning} has the numbers that differ between devices, and a {@link
 * org.ferrule.internal.algorithm.Job} collects the launches of one call.
 *
 * <p>It may depend on {@code internal.kernel} and what is beneath that.
 */
@NullMarked
package org.ferrule.internal.algorithm;

import org.jspecify.annotations.NullMarked;
