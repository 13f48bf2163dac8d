/**
 * The Java side of translating methods into kernels: it answers the translator's questions, keeps the translations, and turns
 * what a lambda has captured into a launch's arguments.
 *
 * <p>It may depend on {@code internal.interop} and what is beneath that.
 */
@NullMarked
package org.ferrule.internal.kernel;

import org.jspecify.annotations.NullMarked;
