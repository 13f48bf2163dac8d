/**
 * The CUDA runtime API, as CUDA 13 has it: see {@link org.ferrule.cuda.runtime.CUDART}. A runtime of CUDA 12 is
 * adapted to that. Streams, events, graphs and device pointers are those of {@link org.ferrule.cuda}.
 */
@NullMarked
package org.ferrule.cuda.runtime;

import org.jspecify.annotations.NullMarked;
