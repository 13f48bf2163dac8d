/** JCuda's cuRAND: see {@link jcuda.jcurand.JCurand}. */
@NullMarked
package jcuda.jcurand;

import org.jspecify.annotations.NullMarked;
