/**
 * cuRAND: {@link org.ferrule.cuda.curand.CurandGenerator} on arrays and queues, and {@link
 * org.ferrule.cuda.curand.CURAND} as in C.
 */
@NullMarked
package org.ferrule.cuda.curand;

import org.jspecify.annotations.NullMarked;
