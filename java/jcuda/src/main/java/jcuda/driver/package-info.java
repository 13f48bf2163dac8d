/** JCuda's driver API: see {@link jcuda.driver.JCudaDriver}. */
@NullMarked
package jcuda.driver;

import org.jspecify.annotations.NullMarked;
