/** The CUDA driver API under its C names. The classes are generated, and may depend on any other package. */
@NullMarked
package org.ferrule.cuda;

import org.jspecify.annotations.NullMarked;
