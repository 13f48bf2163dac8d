/** JCuda's runtime API: see {@link jcuda.runtime.JCuda}. */
@NullMarked
package jcuda.runtime;

import org.jspecify.annotations.NullMarked;
