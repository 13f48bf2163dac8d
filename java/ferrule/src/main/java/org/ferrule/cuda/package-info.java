/**
 * The CUDA driver API under its C names. Start at {@link org.ferrule.cuda.CU}. It may depend on any other package of
 * Ferrule.
 */
@NullMarked
package org.ferrule.cuda;

import org.jspecify.annotations.NullMarked;
