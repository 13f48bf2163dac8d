/**
 * Writes the grid and the arguments of a launch where the engine reads them.
 *
 * <p>It may depend on {@code internal.layout} and what is beneath that.
 */
@NullMarked
package org.ferrule.internal.launch;

import org.jspecify.annotations.NullMarked;
