/** JCuda's compiler: see {@link jcuda.nvrtc.JNvrtc}. */
@NullMarked
package jcuda.nvrtc;

import org.jspecify.annotations.NullMarked;
