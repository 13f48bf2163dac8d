/** JCuda's API over Ferrule, for programs that were compiled against JCuda 12.6: what its libraries share. */
@NullMarked
package jcuda;

import org.jspecify.annotations.NullMarked;
