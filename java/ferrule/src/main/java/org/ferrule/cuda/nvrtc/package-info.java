/** NVRTC, the compiler for CUDA source, under its C names. Start at {@link org.ferrule.cuda.nvrtc.NVRTC}. */
@NullMarked
package org.ferrule.cuda.nvrtc;

import org.jspecify.annotations.NullMarked;
