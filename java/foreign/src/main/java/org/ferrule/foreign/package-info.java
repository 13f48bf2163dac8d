/** Memory segments in and out of Ferrule. It depends on {@code ferrule} of exactly its own version. */
@NullMarked
package org.ferrule.foreign;

import org.jspecify.annotations.NullMarked;
