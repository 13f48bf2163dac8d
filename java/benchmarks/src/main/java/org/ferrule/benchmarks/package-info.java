/** Ferrule beside its limits and the plain way, in one run. Start at {@link org.ferrule.benchmarks.Benchmarks}. */
@NullMarked
package org.ferrule.benchmarks;

import org.jspecify.annotations.NullMarked;
