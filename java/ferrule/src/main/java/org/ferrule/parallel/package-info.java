/**
 * Runs Java lambdas and methods on a device. Start at {@link org.ferrule.parallel.Parallel}.
 *
 * <p>A kernel gives the JVM's result or throws the JVM's exception. Code that cannot run on a device is refused before anything
 * runs, with its file and line. Nothing falls back to the processor.
 */
@NullMarked
package org.ferrule.parallel;

import org.jspecify.annotations.NullMarked;
