/**
 * What the generated classes of the C API run on: the arguments of one checked call, what a driver keeps beyond it,
 * and the way back for callbacks. It knows nothing of any one library.
 *
 * <p>It may depend on {@code memory} and what is beneath that.
 */
@NullMarked
package org.ferrule.internal.call;

import org.jspecify.annotations.NullMarked;
